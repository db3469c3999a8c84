import { type Bill, ratesFor } from "../../accounting/prices/charge.ts";
import type { CacheRules } from "../../core/price-card.ts";
import type { Sign } from "../../logs/formats/reader.ts";
import type { SizedRequest, SizedSession } from "../measuring/measure.ts";
import type { Rate } from "../pricing/rates.ts";
import type { CacheBreak } from "../types.ts";

/** Providers round a match down by up to several hundred tokens; a loss must be beyond both of these. */
const LEAST_LOST_TOKENS = 1024;
const LEAST_LOST_SHARE = 0.05;
const MAX_SIGNS = 4;

export const isBreak = (lostTokens: number, ofTokens: number): boolean =>
  lostTokens >= Math.max(LEAST_LOST_TOKENS, ofTokens * LEAST_LOST_SHARE);

function describeIdle(seconds: number): string {
  return seconds < 7200 ? `idle ${Math.round(seconds / 60)} min` : `idle ${Math.round(seconds / 3600)} h`;
}

/** In the order in which they stand in a request. */
const PARTS = ["tools", "system prompt", "messages"] as const;
const TRIGGERS = ["skill", "tool loaded", "resumed", "server", "effort", "mode"] as const;

/** What the log itself shows to have changed. A tool or skill counts only if none of the conversation was read. */
function shownCause({ request, revisedFromTurn }: SizedRequest, lostAll: boolean): CacheBreak["cause"] {
  const shows = (kind: Sign["kind"]): boolean => request.signs?.some((sign) => sign.kind === kind) ?? false;
  const part = PARTS.find(shows);
  if (part && (part !== "messages" || revisedFromTurn === undefined)) return `${part} changed`;
  if (shows("rewound")) return "messages changed";
  if (shows("same")) return "unexplained";
  if (revisedFromTurn !== undefined) return "compacted";
  if (lostAll && shows("tool loaded")) return "tools changed";
  return lostAll && shows("skill") ? "skill started or ended" : "unexplained";
}

/** The first cause that fits. `rules` are those that the previous request was cached under. */
function explain(
  own: SizedRequest,
  rules: CacheRules,
  lostAll: boolean,
): Pick<CacheBreak, "cause" | "detail" | "trigger"> {
  const { modelChanged, idleSeconds, missReason, resumed, signs = [] } = own.request;
  const isExpired = idleSeconds >= rules.lifetimeSeconds;
  const isCompacted = own.turn === 0 && !signs.some(({ kind }) => kind === "rewound");
  if (modelChanged && (!missReason || isExpired || isCompacted))
    return { cause: "model changed", detail: "" };
  if (isCompacted) return { cause: "compacted", detail: "" };
  if (isExpired) return { cause: "expired", detail: describeIdle(idleSeconds) };
  const cause = missReason ? (`${missReason} changed` as const) : shownCause(own, lostAll);
  if (cause === "compacted") return { cause, detail: "in part" };

  const seen = [...(resumed ? [{ kind: "resumed", text: "resumed" }] : []), ...signs].filter(
    ({ kind }) => !(missReason && kind === "same"),
  );
  const trigger = TRIGGERS.find((each) => seen.some(({ kind }) => kind === each));
  // A hook runs before most requests, so such signs come last.
  const texts = seen
    .toSorted((a, b) => Number(a.kind === "other") - Number(b.kind === "other"))
    .map(({ text }) => text);
  const detail = texts.slice(0, MAX_SIGNS).join("; ");
  return trigger && cause !== "unexplained" && cause !== "model changed"
    ? { cause, detail, trigger }
    : { cause, detail };
}

/** What a request did not read of what the one before had left in the cache, if that is much. */
function lostTokens(bill: Bill, previous: Bill, rules: CacheRules): number {
  const stored =
    rules.match === "breakpoint" && previous.cacheWriteTokens > 0
      ? previous.cacheReadTokens + previous.cacheWriteTokens
      : previous.inputTokens;
  const expected = Math.min(stored, bill.inputTokens);
  const tokens = expected - bill.cacheReadTokens;
  return isBreak(tokens, expected) && expected >= rules.minPrefixTokens ? tokens : 0;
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
      const lostAll = bill.cacheReadTokens <= (sized[0] as SizedRequest).inputTokens;
      breaks.push({ source: path, turn: own.position, ...explain(own, rules, lostAll), tokens, usd });
    }
  }
  return breaks;
}
