import { parseJson } from "../core/parse-json.ts";

interface Event {
  readonly type?: string;
  readonly index?: number;
  readonly output_index?: number;
  delta?: string | Record<string, unknown>;
}

/** Where an event holds its piece of text: in `delta` for Responses, and in a field of that for Messages. */
function pieceOf(event: Event): { holder: Record<string, unknown>; field: string; of: string } | undefined {
  const { type, index, output_index, delta } = event;
  const holder = (typeof delta === "string" ? event : (delta ?? {})) as Record<string, unknown>;
  const field = ["delta", "text", "thinking", "partial_json"].find(
    (name) => typeof holder[name] === "string",
  );
  return field ? { holder, field, of: `${type} ${index ?? output_index} ${field}` } : undefined;
}

/**
 * A reply, streamed or not, with `change` applied to its texts. A word may be split over several events, so each text
 * comes whole in the first of its events. Arguments that are JSON are handed to `change` under the key `arguments`.
 */
export function withTextsChanged(reply: string, change: <T>(data: T) => T): string {
  const whole = parseJson(reply);
  if (whole !== undefined) return JSON.stringify(change(whole));
  const firsts = new Map<string, NonNullable<ReturnType<typeof pieceOf>>>();
  const lines = reply.split("\n").map((line) => {
    const event = (line.startsWith("data:") && (parseJson(line.slice(5)) as Event | null)) || undefined;
    const piece = event && pieceOf(event);
    const first = piece && firsts.get(piece.of);
    if (first) {
      first.holder[first.field] = `${first.holder[first.field]}${piece.holder[piece.field]}`;
      piece.holder[piece.field] = "";
    } else if (piece) firsts.set(piece.of, piece);
    return event ?? line;
  });
  for (const { holder, field, of } of firsts.values())
    if (/partial_json|arguments/.test(of)) holder[field] = change({ arguments: holder[field] }).arguments;
  return lines
    .map((line) => (typeof line === "string" ? line : `data: ${JSON.stringify(change(line))}`))
    .join("\n");
}
