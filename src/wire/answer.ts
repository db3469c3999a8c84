import { z } from "zod";
import { parseJson } from "../core/parse-json.ts";
import { Fault } from "./fault.ts";

/** A response body. Only programs ask for a stream, but some servers and proxies send one anyway. */
export interface Answer {
  /** The one JSON document, or each event of a stream. */
  readonly events: readonly unknown[];
  readonly streamed: boolean;
  /** The stream ended with `[DONE]`. */
  readonly closed: boolean;
}

/** A usage figure. A missing or senseless one is no figure, and no reason to lose the reply. */
export const TokenCount = z.int().nonnegative().optional().catch(undefined);

export const cutShort = (): Fault => new Fault("outage", "the reply was cut off");

const unreadable = (): Fault =>
  new Fault("outage", "the reply is incomplete or not in this provider's format");

/** Reads plain JSON, JSON Lines or server-sent events. */
export function parseAnswer(body: string, contentType: string): Answer {
  const whole = parseJson(body);
  if (Array.isArray(whole)) return { events: whole, streamed: true, closed: false };
  if (whole !== undefined)
    return { events: [whole], streamed: contentType.includes("ndjson"), closed: false };
  const lines = body
    .split("\n")
    .filter((line) => !/^(event|id|retry)?:/.test(line))
    .map((line) => line.replace(/^data:/, "").trim())
    .filter((line) => line !== "");
  const closed = lines.at(-1) === "[DONE]";
  const events = (closed ? lines.slice(0, -1) : lines).map((line) => {
    const event = parseJson(line);
    if (event === undefined) throw unreadable();
    return event;
  });
  if (lines.length === 0) throw cutShort();
  return { events, streamed: true, closed };
}

/** The event that reports an error, if there is one. Responses has two forms of its own. */
export function failureIn({ events }: Answer): unknown {
  const all = events as readonly ({ type?: unknown; error?: unknown; response?: unknown } | null)[];
  const failed = all.find(
    (event) => event?.error || event?.type === "error" || event?.type === "response.failed",
  );
  const { error = "the response failed" } = (failed?.response ?? {}) as { error?: unknown };
  return failed?.response ? { error } : failed;
}

export function eventsOf<T>({ events }: Answer, schema: z.ZodType<T>): T[] {
  const parsed = z.array(schema).safeParse(events);
  if (!parsed.success) throw unreadable();
  return parsed.data;
}

/** The last value that any event gives: a stream repeats its running totals. */
export function lastOf<T, V>(events: readonly T[], pick: (event: T) => V | null | undefined): V | undefined {
  return events.map(pick).findLast((value) => value !== undefined && value !== null) ?? undefined;
}
