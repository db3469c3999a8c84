import type { Turn } from "../../conversation/transcript.ts";
import { sum } from "../../core/sum.ts";
import type { HistoryPart } from "../types.ts";
import { entryTokens } from "./entry-tokens.ts";
import { maskBefore } from "./mask.ts";

const WORTH_A_REWRITE_TOKENS = 10_000;

/** Masks only when the cache is lost anyway, or at a new task when much would go. */
export function atRest(keepTurns: number): HistoryPart {
  const sizes = new WeakMap<Turn, number>();
  return ({ history, turn, cache, startsTask }, helpers) => {
    if (!cache.expired && !startsTask) return history;
    const masked = maskBefore(history, turn - keepTurns);
    if (cache.expired) return masked;
    const tokensOf = (past: Turn): number => {
      const tokens = sizes.get(past) ?? sum(past.entries, (entry) => entryTokens(entry, helpers));
      sizes.set(past, tokens);
      return tokens;
    };
    const goneTokens = sum(
      history.flatMap((past, at) =>
        past === masked[at] ? [] : tokensOf(past) - tokensOf(masked[at] as Turn),
      ),
    );
    return goneTokens >= WORTH_A_REWRITE_TOKENS ? masked : history;
  };
}
