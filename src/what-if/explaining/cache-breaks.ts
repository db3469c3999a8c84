import type { Bill } from "../../accounting/prices/charge.ts";
import type { CacheRules } from "../../core/price-card.ts";
import type { CacheBreak } from "../types.ts";

/** Providers round a match down by up to several hundred tokens; a loss must be beyond both of these. */
const LEAST_LOST_TOKENS = 1024;
const LEAST_LOST_SHARE = 0.05;

export interface Circumstances {
  /** What the previous request of the conversation used, and the rules that it was cached under. */
  readonly previous: Bill;
  readonly rules: CacheRules;
  readonly idleSeconds: number;
  readonly modelChanged: boolean;
  readonly compacted: boolean;
  /** The client took something out of the history without compacting all of it. */
  readonly trimmed: boolean;
  readonly resumed: boolean;
}

function describeIdle(seconds: number): string {
  return seconds < 7200 ? `idle ${Math.round(seconds / 60)} min` : `idle ${Math.round(seconds / 3600)} h`;
}

function explain(seen: Circumstances): Pick<CacheBreak, "cause" | "detail"> {
  if (seen.modelChanged) return { cause: "model changed", detail: "" };
  if (seen.compacted) return { cause: "compacted", detail: "" };
  if (seen.idleSeconds >= seen.rules.lifetimeSeconds)
    return { cause: "expired", detail: describeIdle(seen.idleSeconds) };
  if (seen.trimmed) return { cause: "compacted", detail: "in part" };
  return { cause: "unexplained", detail: seen.resumed ? "resumed" : "" };
}

/** The break at a request, if it read much less than the one before had left in the cache. */
export function findBreak(
  bill: Bill,
  readUsdPerToken: number,
  seen: Circumstances,
): Omit<CacheBreak, "source" | "turn"> | undefined {
  const { previous, rules } = seen;
  const stored =
    rules.match === "breakpoint" && previous.cacheWriteTokens > 0
      ? previous.cacheReadTokens + previous.cacheWriteTokens
      : previous.inputTokens;
  const expected = Math.min(stored, bill.inputTokens);
  const tokens = expected - bill.cacheReadTokens;
  if (expected < rules.minPrefixTokens || tokens < Math.max(LEAST_LOST_TOKENS, expected * LEAST_LOST_SHARE))
    return undefined;
  const paidUsdPerToken = (bill.freshUsd + bill.cacheWriteUsd) / (bill.inputTokens - bill.cacheReadTokens);
  return { ...explain(seen), tokens, usd: tokens * (paidUsdPerToken - readUsdPerToken) };
}
