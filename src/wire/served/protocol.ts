import { z } from "zod";
import type { Reply } from "../../conversation/exchange.ts";
import type { Breakpoint, Message, Request } from "../../conversation/messages.ts";
import type { Body } from "../verbatim.ts";

/** What goes back to a program. */
export interface Served {
  readonly id: string;
  readonly message: Message;
  readonly finish: Reply["finish"];
  readonly inputTokens: number;
  readonly outputTokens: number;
  /** Where the client is to send thinking back. A program is given none. */
  readonly thinking?: string | undefined;
  /** Parts of the input, where a cache is simulated. */
  readonly cacheReadTokens?: number;
  readonly cacheWriteTokens?: number;
}

/** A server-sent event. Text is sent as it is, and anything else as JSON. */
export type StreamEvent = { readonly name?: string; readonly data: unknown };

export interface Decoded {
  readonly request: Request;
  readonly streams: boolean;
  /** The body as it came, but with these messages. Only the makers' protocols are passed on, and so have it. */
  withMessages?(messages: readonly Message[]): Body;
  /** Hears of a reply that the provider gave under this id. */
  remember?(id: string, message: Message): void;
  encode(served: Served): { readonly body: object; readonly events: readonly StreamEvent[] };
}

export interface Problem {
  readonly status: number;
  readonly message: string;
  readonly isOverflow?: boolean;
}

/** The server's side of one provider's API. */
export interface Protocol {
  /** Throws a `ZodError` for a body that is no such request. */
  decode(body: unknown): Decoded;
  refuse(problem: Problem): { readonly body: object; readonly event: StreamEvent };
}

export const thinkingBlock = (thinking: string) =>
  ({ type: "thinking", thinking, signature: "stand-in" }) as const;

export const reasoningItem = (thinking: string) =>
  ({ type: "reasoning", summary: [], encrypted_content: thinking }) as const;

export const CacheControl = z.object({ ttl: z.string().nullish() }).nullish();

const Part = z.object({
  type: z.string().nullish(),
  text: z.string().nullish(),
  tool_name: z.string().nullish(),
  cache_control: CacheControl,
});

/** A string or a list of parts, as a list of parts. */
export const Parts = z
  .union([z.string().transform((text): z.infer<typeof Part>[] => [{ text }]), z.array(Part)])
  .nullish()
  .transform((parts) => parts ?? []);

/** The backends take text alone, so an image or a file is only named. */
export const textOfParts = (parts: z.infer<typeof Parts>): string =>
  parts.map(({ type, text }) => text ?? `[${type}]`).join("\n");

export const Schema = z
  .record(z.string(), z.unknown())
  .nullish()
  .transform((schema) => schema ?? { type: "object", properties: {} });

export const Description = z
  .string()
  .nullish()
  .transform((text) => text ?? "");

/** Clients wrap what they add to the user's side in a tag of their own. */
const CLIENT_NOTE = /^\s*<[a-z]+[-_][\w -]+>/;

/** Collects a request's messages, and the breakpoints after them. */
export function requestBuilder() {
  const messages: Message[] = [];
  const breakpoints: Breakpoint[] = [];
  return {
    messages,
    breakpoints,
    /** Most backends take system text only at the start, so any that comes later is a note on the user's side. */
    say(role: string, content: string): void {
      const isSystem = role === "system" || role === "developer";
      if (content === "") return;
      if (isSystem && (messages.at(-1)?.role ?? "system") === "system")
        messages.push({ role: "system", content });
      else if (isSystem || CLIENT_NOTE.test(content)) messages.push({ role: "user", content, isNote: true });
      else messages.push({ role: "user", content });
    },
    /** The text and calls of one reply may come as several items. */
    reply(content: string, calls: NonNullable<Message["calls"]> = []): void {
      const begun = messages.at(-1)?.role === "assistant" ? messages.pop() : undefined;
      const all = [...(begun?.calls ?? []), ...calls];
      const text = [begun?.content, content].filter(Boolean).join("\n");
      messages.push({ role: "assistant", content: text, ...(all.length > 0 && { calls: all }) });
    },
    mark(control: z.infer<typeof CacheControl>): void {
      if (control) breakpoints.push({ messages: messages.length, lastsAnHour: control.ttl === "1h" });
    },
  };
}

export function refuseAsOpenAi({ status, message, isOverflow }: Problem): { error: object } {
  const code = isOverflow ? "context_length_exceeded" : status === 401 ? "invalid_api_key" : null;
  const text = isOverflow ? `This model's maximum context length is exceeded: ${message}` : message;
  return { error: { message: text, type: "invalid_request_error", param: null, code } };
}
