import { z } from "zod";
import type { Message, Request, ToolCall } from "../conversation/messages.ts";
import { parseJson } from "../core/parse-json.ts";

export interface ChatRequest extends Request {
  readonly model: string;
  readonly maxOutputTokens: number;
  readonly temperature: number | undefined;
  readonly seed: number | undefined;
  /** For Chat Completions, where newer models take the cap under another name. */
  readonly capField?: "max_completion_tokens";
  /** For a request that is passed on and sets no limit: `--max-output-tokens`, if that was given. */
  readonly programOutputTokens?: number | undefined;
}

const JsonObject = z.record(z.string(), z.unknown());

export const objectIn = (json: string | undefined): Record<string, unknown> | undefined =>
  JsonObject.safeParse(parseJson(json ?? null)).data;

/** Servers refuse a conversation that holds arguments which are no JSON object, even their own model's. */
export const argumentsObject = ({ arguments: written }: ToolCall): Record<string, unknown> =>
  objectIn(written) ?? (written.trim() === "" ? {} : { unparsed: written });

/** Arguments come as JSON text from some servers, and as an object from others. */
export const argumentsText = (value: unknown): string =>
  typeof value === "string" ? value : (JSON.stringify(value ?? undefined) ?? "");

/** The fields that are set, as a message's or a call's `echo`. */
export function echoOf(fields: Readonly<Record<string, unknown>>): string | undefined {
  const set = Object.entries(fields).filter(([, value]) => value !== undefined && value !== null);
  return set.length > 0 ? JSON.stringify(Object.fromEntries(set)) : undefined;
}

/** Each message, with the call that it answers if it is a result. Ids are unique only within one reply. */
export function withAnsweredCalls(messages: readonly Message[]): [Message, ToolCall | undefined][] {
  let open: readonly ToolCall[] = [];
  return messages.map((message) => {
    open = message.calls ?? open;
    return [message, message.role === "tool" ? open.find(({ id }) => id === message.callId) : undefined];
  });
}
