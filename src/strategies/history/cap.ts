import { CUT_NOTICE } from "../../conversation/messages.ts";
import type { Entry } from "../../conversation/transcript.ts";
import { formatCount } from "../../core/format.ts";
import type { Helpers, HistoryPart } from "../types.ts";

/** The head and the tail, in whole lines where there are any, with a notice between them. */
export function cutEnds(text: string, half: number, notice: string): string {
  const [head, tail] = [text.slice(0, half), text.slice(-half)];
  const [headEnd, tailStart] = [head.lastIndexOf("\n"), tail.indexOf("\n")];
  return [
    headEnd > half / 2 ? head.slice(0, headEnd) : head.replace(/[\ud800-\udbff]$/, ""),
    notice,
    tailStart >= 0 && tailStart < half / 2 ? tail.slice(tailStart + 1) : tail.replace(/^[\udc00-\udfff]/, ""),
  ].join("\n");
}

function capText(text: string, maxTokens: number, { count }: Helpers): string {
  // A token is at least one byte, so most results need no counting.
  const tokens = Buffer.byteLength(text) <= maxTokens ? 0 : count(text);
  if (tokens <= maxTokens) return text;
  const notice = `${CUT_NOTICE} ${formatCount(tokens)} tokens ...]`;
  for (
    let half = Math.floor((text.length * maxTokens) / tokens / 2);
    half > 0;
    half = Math.floor(half * 0.9)
  ) {
    const cut = cutEnds(text, half, notice);
    if (count(cut) <= maxTokens) return cut;
  }
  return count(notice) < tokens ? notice : text;
}

/** Cuts each tool result as it arrives. The past is never rewritten, so the cache is never broken. */
export function capResults(
  cut: (entry: Extract<Entry, { kind: "tool" }>, helpers: Helpers) => string,
): HistoryPart {
  return ({ history, turn }, helpers) => {
    const newest = history.at(-1);
    if (newest?.index !== turn - 1) return history;
    const entries = newest.entries.map((entry): Entry => {
      if (entry.kind !== "tool") return entry;
      const result = cut(entry, helpers);
      return result === entry.result ? entry : { ...entry, result };
    });
    const isWhole = entries.every((entry, at) => entry === newest.entries[at]);
    return isWhole ? history : history.with(-1, { index: newest.index, entries });
  };
}

export const capHistory = (maxTokens: number): HistoryPart =>
  capResults(
    ({ result }, helpers) => helpers.cutResult?.(result, maxTokens) ?? capText(result, maxTokens, helpers),
  );
