import type { CacheRules } from "../../core/price-card.ts";
import type { RecordedUsage } from "../../logs/formats/reader.ts";

/** A what-if's request, beside the real one. */
export interface Variation {
  readonly inputTokens: number;
  readonly fixedTokens: number;
  /** The size of the request before, really and in the what-if. */
  readonly realBefore: number;
  readonly ownBefore: number;
  /** Where the what-if changed what it had already sent: what the simulator finds still cached. */
  readonly afterRewrite: number | undefined;
}

/** How far the what-if reads, if its cache gives out at the same place in the conversation as the real one did. */
function readUpTo(realRead: number, { fixedTokens, realBefore, ownBefore }: Variation): number {
  if (realRead <= fixedTokens) return realRead;
  if (realRead >= realBefore) return ownBefore + realRead - realBefore;
  return fixedTokens + ((realRead - fixedTokens) * (ownBefore - fixedTokens)) / (realBefore - fixedTokens);
}

/**
 * A what-if's input usage, with the real request's warm start, breaks and misses. A request that equals the real one
 * gets the real usage, so every difference is the what-if's own.
 */
export function anchoredUsage(
  real: RecordedUsage,
  rules: CacheRules | null,
  variation: Variation,
): RecordedUsage {
  const { inputTokens, fixedTokens, afterRewrite = Number.POSITIVE_INFINITY } = variation;
  const reach = Math.min(
    readUpTo(real.cacheReadTokens, variation),
    Math.max(afterRewrite, fixedTokens),
    inputTokens,
  );
  const least = Math.min(rules?.minPrefixTokens ?? 0, real.cacheReadTokens);
  const cacheReadTokens = reach < least ? 0 : Math.round(reach);
  const writes = real.cacheWriteTokens > 0 || (real.cacheReadTokens > 0 && rules?.match === "breakpoint");
  const freshTokens = real.inputTokens - real.cacheReadTokens - real.cacheWriteTokens;
  const cacheWriteTokens =
    writes && inputTokens >= least ? Math.max(0, inputTokens - cacheReadTokens - freshTokens) : 0;
  const hourShare = real.cacheWriteTokens > 0 ? real.hourWriteTokens / real.cacheWriteTokens : 0;
  return {
    inputTokens,
    cacheReadTokens,
    cacheWriteTokens,
    hourWriteTokens: cacheWriteTokens * hourShare,
    outputTokens: 0,
  };
}
