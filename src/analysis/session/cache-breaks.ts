import { type Bill, ratesFor } from "../../accounting/prices/charge.ts";
import type { CacheRules } from "../../core/price-card.ts";
import type { Sign } from "../../logs/formats/reader.ts";
import type { Request } from "../../logs/session.ts";
import type { CacheBreak } from "../findings.ts";
import type { Rates } from "./bill.ts";
import type { AsSent } from "./spending.ts";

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
function shownCause({ signs, revised }: Request, lostAll: boolean): CacheBreak["cause"] {
  const shows = (kind: Sign["kind"]): boolean => signs?.some((sign) => sign.kind === kind) ?? false;
  const part = PARTS.find(shows);
  if (part && (part !== "messages" || revised.length === 0)) return `${part} changed`;
  if (shows("rewound")) return "messages changed";
  if (shows("same")) return "unexplained";
  if (revised.length > 0) return "compacted";
  if (lostAll && shows("tool loaded")) return "tools changed";
  return lostAll && shows("skill") ? "skill started or ended" : "unexplained";
}

/** The first cause that fits. `rules` are those that the previous request was cached under. */
function explain(
  own: Request,
  isFirst: boolean,
  rules: CacheRules,
  lostAll: boolean,
): Pick<CacheBreak, "cause" | "detail" | "trigger"> {
  const { modelChanged, idleSeconds, missReason, resumed, signs = [] } = own;
  const isExpired = idleSeconds >= rules.lifetimeSeconds;
  const isCompacted = isFirst && !signs.some(({ kind }) => kind === "rewound");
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

export function findCacheBreaks({ conversation, paid }: AsSent, rates: Rates): CacheBreak[] {
  const { path: source, isSubagent, requests, earlier } = conversation;
  return requests.flatMap((request, at) => {
    const before = requests[at - 1] ?? earlier;
    const rules = before && rates(before)[before.usage ? "ownTerms" : "terms"].rules;
    if (!rules || !request.isCounted) return [];
    const bill = paid(request);
    const tokens = lostTokens(bill, paid(before), rules);
    if (tokens === 0) return [];
    const { card } = rates(request).terms;
    const readUsdPerToken = card ? ratesFor(card, bill.inputTokens).cacheRead / 1e6 : 0;
    const paidUsdPerToken = (bill.freshUsd + bill.cacheWriteUsd) / (bill.inputTokens - bill.cacheReadTokens);
    const usd = tokens * (paidUsdPerToken - readUsdPerToken);
    const lostAll = bill.cacheReadTokens <= (requests[0] as Request).inputTokens;
    return {
      source,
      turn: request.number,
      isSubagent,
      ...explain(request, at === 0, rules, lostAll),
      tokens,
      usd,
    };
  });
}
