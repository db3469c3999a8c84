import type { Entry, Turn } from "../../conversation/transcript.ts";
import type { Helpers, HistoryPart } from "../types.ts";
import { entryTokens } from "./entry-tokens.ts";
import { maskTurn } from "./mask.ts";

interface Size {
  readonly tokens: number;
  readonly maskedTokens: number;
  /** The masked turn up to its first blank, which a cache that matches any prefix can still read. */
  readonly leadingTokens: number;
  /** The reply and the tool output, which the turn's own request did not hold. */
  readonly answerTokens: number;
}

const isAnswer = ({ kind }: Entry): boolean => kind === "reply" || kind === "tool";

function measure(turn: Turn, helpers: Helpers): Size {
  const counts = new Map(turn.entries.map((entry) => [entry, entryTokens(entry, helpers)]));
  const tokensOf = (entries: readonly Entry[]): number =>
    entries.reduce((sum, entry) => sum + (counts.get(entry) ?? entryTokens(entry, helpers)), 0);
  const masked = maskTurn(turn).entries;
  return {
    tokens: tokensOf(turn.entries),
    maskedTokens: tokensOf(masked),
    leadingTokens: tokensOf(masked.slice(0, masked.findIndex((entry) => !counts.has(entry)) + 1)),
    answerTokens: tokensOf(turn.entries.filter(isAnswer)),
  };
}

/** The tokens and age of each file whose newest copy masking would blank. */
function lastCopies(
  history: readonly Turn[],
  firstKept: number,
  helpers: Helpers,
): { tokens: number; age: number }[] {
  const newest = new Map<string, { entry: Entry; age: number }>();
  for (const { index, entries } of history) {
    for (const entry of entries)
      if (entry.kind === "file") newest.set(entry.path, { entry, age: firstKept - index });
  }
  return [...newest.values()]
    .filter(({ age }) => age > 0)
    .map(({ entry, age }) => ({ tokens: entryTokens(entry, helpers), age }));
}

/**
 * Appends, and masks all but the last `keepTurns` turns in one batch when that pays. How many requests are still to
 * come is unknown, so it decides as one does between renting and buying: it pays for the rewrite once re-reading
 * the old output has cost as much. On a steady session that is also the cheapest fixed interval.
 */
export function cacheAware(keepTurns: number): HistoryPart {
  const sizes = new WeakMap<Turn, Size>();
  /** For a turn with nothing to mask in or before it: the history's tokens up to its end. The search stops there. */
  const settledTokens = new WeakMap<Turn, number>();

  return ({ history, turn, cache, resendsFiles }, helpers) => {
    const firstKept = turn - keepTurns;
    const start = history.findLastIndex((past) => settledTokens.has(past)) + 1;
    const lastSettled = history[start - 1];
    let stableTokens = (lastSettled && settledTokens.get(lastSettled)) ?? 0;
    let rereadTokens = 0;
    let rewrittenTokens = 0;
    for (const past of history.slice(start)) {
      const size = sizes.get(past) ?? measure(past, helpers);
      sizes.set(past, size);
      const blankTokens = Math.max(0, size.tokens - size.maskedTokens);
      if (past.index >= firstKept) {
        // The newest answer is not cached yet, so it is paid in full either way.
        rewrittenTokens += size.tokens - (past === history.at(-1) ? size.answerTokens : 0);
      } else if (rereadTokens === 0 && blankTokens === 0) {
        stableTokens += size.tokens;
        settledTokens.set(past, stableTokens);
      } else {
        // Caches with no write premium are those that match any prefix.
        const stillRead = rereadTokens === 0 && cache.writeFactor <= 1 ? size.leadingTokens : 0;
        rewrittenTokens += size.maskedTokens - stillRead;
        rereadTokens += blankTokens * (firstKept - past.index);
      }
    }
    // A file that comes straight back saves no reads, and is written again.
    for (const { tokens, age } of resendsFiles ? lastCopies(history, firstKept, helpers) : []) {
      rereadTokens -= tokens * age;
      rewrittenTokens += tokens;
    }
    if (rereadTokens <= 0) return history;

    // A prefix under the minimum is not read either, nor is anything until the history has grown back to it.
    const lostTokens =
      stableTokens < cache.minPrefixTokens
        ? Math.max(stableTokens + rewrittenTokens, cache.minPrefixTokens)
        : rewrittenTokens;
    const pays = rereadTokens * cache.readFactor >= lostTokens * (cache.writeFactor - cache.readFactor);
    if (!cache.expired && !pays) return history;
    return history.map((past, at) => (at >= start && past.index < firstKept ? maskTurn(past) : past));
  };
}
