import { type Bill, ratesFor } from "../../accounting/prices/charge.ts";
import type { CacheRules } from "../../core/price-card.ts";
import type { SizedRequest, SizedSession } from "../measuring/measure.ts";
import type { Rate } from "../pricing/rates.ts";
import type { CacheBreak } from "../types.ts";

/** Providers round a match down by up to several hundred tokens; a loss must be beyond both of these. */
const LEAST_LOST_TOKENS = 1024;
const LEAST_LOST_SHARE = 0.05;

function describeIdle(seconds: number): string {
  return seconds < 7200 ? `idle ${Math.round(seconds / 60)} min` : `idle ${Math.round(seconds / 3600)} h`;
}

/** The first cause that fits. `rules` are those that the previous request was cached under. */
function explain(
  { request, turn, revisedFromTurn }: SizedRequest,
  rules: CacheRules,
): Pick<CacheBreak, "cause" | "detail"> {
  if (request.modelChanged) return { cause: "model changed", detail: "" };
  if (turn === 0) return { cause: "compacted", detail: "" };
  if (request.idleSeconds >= rules.lifetimeSeconds)
    return { cause: "expired", detail: describeIdle(request.idleSeconds) };
  if (revisedFromTurn !== undefined) return { cause: "compacted", detail: "in part" };
  return { cause: "unexplained", detail: request.resumed ? "resumed" : "" };
}

/** What a request did not read of what the one before had left in the cache, if that is much. */
function lostTokens(bill: Bill, previous: Bill, rules: CacheRules): number {
  const stored =
    rules.match === "breakpoint" && previous.cacheWriteTokens > 0
      ? previous.cacheReadTokens + previous.cacheWriteTokens
      : previous.inputTokens;
  const expected = Math.min(stored, bill.inputTokens);
  const tokens = expected - bill.cacheReadTokens;
  const isMuch = tokens >= Math.max(LEAST_LOST_TOKENS, expected * LEAST_LOST_SHARE);
  return isMuch && expected >= rules.minPrefixTokens ? tokens : 0;
}

/** `paid` is each request's input bill. `ownRates` are those of the model that really served it. */
export function findCacheBreaks(
  { conversations }: SizedSession,
  paid: readonly Bill[],
  rates: readonly Rate[],
  ownRates: readonly Rate[],
): CacheBreak[] {
  const breaks: CacheBreak[] = [];
  for (const { path, sized, earlier } of conversations) {
    for (const own of sized) {
      const before = sized[own.turn - 1] ?? earlier;
      const rules = before && (before.request.usage ? ownRates : rates)[before.index]?.terms.rules;
      if (!rules || !own.request.isCounted) continue;
      const bill = paid[own.index] as Bill;
      const tokens = lostTokens(bill, paid[before.index] as Bill, rules);
      if (tokens === 0) continue;
      const card = rates[own.index]?.terms.card;
      const readUsdPerToken = card ? ratesFor(card, bill.inputTokens).cacheRead / 1e6 : 0;
      const paidUsdPerToken =
        (bill.freshUsd + bill.cacheWriteUsd) / (bill.inputTokens - bill.cacheReadTokens);
      const usd = tokens * (paidUsdPerToken - readUsdPerToken);
      breaks.push({ source: path, turn: own.position, ...explain(own, rules), tokens, usd });
    }
  }
  return breaks;
}
