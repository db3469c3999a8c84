import { billOf, usageOf } from "../accounting/ledger.ts";
import { addBills, type Bill, hasUnknownCache, NO_BILL } from "../accounting/prices/charge.ts";
import { sum } from "../core/sum.ts";
import type { Session } from "../logs/session.ts";
import { settingsFor } from "./advising/settings.ts";
import { priceSubagents, type SubagentPrices } from "./advising/subagents.ts";
import type { SessionWhatIfs } from "./advising/what-if-totals.ts";
import { findCacheBreaks } from "./explaining/cache-breaks.ts";
import { type LifetimeTally, tallyLifetimes } from "./explaining/cache-lifetime.ts";
import { type PrefixCost, prefixCostOf } from "./explaining/prefix-cost.ts";
import { fitOf } from "./explaining/simulator-fit.ts";
import { type Breakdown, breakdownOf } from "./explaining/spending.ts";
import { createCounter } from "./measuring/counter.ts";
import { measure, type SizedSession } from "./measuring/measure.ts";
import { price } from "./pricing/price.ts";
import type { Pricing } from "./pricing/prices.ts";
import { type Rate, ratesOf, withoutAnchors } from "./pricing/rates.ts";
import { type Priced, priceRecorded, type RecordedCosts, recordedCosts } from "./pricing/recorded.ts";
import { needsOf } from "./rewriting/blind-edits.ts";
import { quotedLines } from "./rewriting/quoted-lines.ts";
import { type Policy, rewriteBy } from "./rewriting/rewrite.ts";
import type { NamedStrategy } from "./rewriting/strategies.ts";
import { countedBill, whatIfOf } from "./rewriting/what-if.ts";
import type { SessionSummary, WhatIf } from "./types.ts";

/** Tokenizers differ by far less than this, so such an output count cannot be real. */
const PLACEHOLDER_SHARE = 0.5;
const LEAST_JUDGED_REPLY_TOKENS = 8;

/** All that a session's costs depend on, beside the session. */
export interface Costing {
  readonly strategies: readonly NamedStrategy[];
  /** Each request as its own model. The simulator's error is measured under it. */
  readonly ownPricing: Pricing;
  readonly pricings: readonly [Pricing, ...Pricing[]];
  readonly tokenize: (text: string) => number;
  readonly summaryTokens: number;
  readonly showText: boolean;
}

/** A prompt that the user typed, with the counted requests of the main conversation up to the next. */
export interface TaskCost {
  /** Since the request before it; null for a session's first. */
  readonly pauseSeconds: number | null;
  /** The client asked for a one-hour cache. */
  readonly hourLong: boolean;
  /** Where it starts in `requests`. */
  readonly firstRequest: number;
}

/** All that the analysis of many sessions needs of one. Plain data, with no text of a prompt unless `showText` asks. */
export interface SessionCosts
  extends RecordedCosts,
    Breakdown,
    Pick<SessionSummary, "totalsOnly" | "simulated" | "placeholderOutputs" | "cacheBreaks"> {
  readonly simulatedUsd: number;
  readonly strategies: readonly Pick<NamedStrategy, "name" | "about">[];
  /** The strategies' what-ifs at each price, and those of the client's settings at the first. */
  readonly atEachPrice: readonly [SessionWhatIfs, ...SessionWhatIfs[]];
  readonly settings: readonly WhatIf[];
  readonly tasks: readonly TaskCost[];
  /** In characters, by the name of the tool. */
  readonly longestResults: Readonly<Record<string, number>>;
  readonly lifetime: LifetimeTally;
  readonly prefix: PrefixCost;
  readonly subagentPrices: SubagentPrices;
}

/** A session at one price. */
interface AtPrice {
  readonly rates: readonly Rate[];
  /** Each request's input by the cache rules alone. */
  readonly simulated: readonly Bill[];
  readonly priced: readonly Priced[];
  /** The local count of each counted request's reply. */
  readonly replyTokens: readonly number[];
  /** What no rewrite changes: the replies, and the calls outside the conversation. */
  readonly output: Bill;
  readonly side: Bill;
}

async function atPrice(session: SizedSession, pricing: Pricing, ownPricing: Pricing): Promise<AtPrice> {
  const rates = await ratesOf(session, pricing, ownPricing);
  const priced = priceRecorded(session, pricing, pricing === ownPricing);
  const replyTokens = session.conversations
    .flatMap(({ sized }) => sized.filter(({ request }) => request.isCounted))
    .map(({ index, replyTokens }) => (session.run && rates[index]?.anchor?.outputTokens) ?? replyTokens);
  const tokensOf = (index: number): number =>
    priced[index]?.billed.usage?.outputTokens ?? replyTokens[index] ?? 0;
  const outputTokens = sum(replyTokens.map((_, index) => tokensOf(index)));
  const usd = sum(replyTokens.map((_, index) => tokensOf(index) * (priced[index]?.outputUsdPerToken ?? 0)));
  return {
    rates,
    // A run's anchors are a simulation already, and an exact one.
    simulated: price(session, session.run ? rates : withoutAnchors(rates)),
    priced,
    replyTokens,
    output: { ...NO_BILL, outputTokens, outputUsd: usd, noCacheUsd: usd, withCacheUsd: usd },
    side: priced
      .slice(replyTokens.length)
      .reduce((total, { recorded = NO_BILL }) => addBills(total, recorded), NO_BILL),
  };
}

/** With no messages to go by, it is uncached, unless its whole purpose is to read the cache. */
function simulateSideCall({ side, recorded = NO_BILL, card }: Priced): Bill {
  if (!side?.isWarming)
    return { ...recorded, cacheReadTokens: 0, cacheWriteTokens: 0, withCacheUsd: recorded.noCacheUsd };
  return billOf({ ...usageOf(recorded), cacheReadTokens: recorded.inputTokens, cacheWriteTokens: 0 }, card);
}

function placeholdersIn({ priced, replyTokens }: AtPrice): SessionSummary["placeholderOutputs"] {
  const found = { requests: 0, tokens: 0, usd: 0 };
  // A closing total has already made up for them.
  if (priced.some(({ side }) => side?.sums === 0)) return found;
  for (const [index, tokens] of replyTokens.entries()) {
    const { recorded, outputUsdPerToken } = priced[index] as Priced;
    if (
      !recorded ||
      tokens < LEAST_JUDGED_REPLY_TOKENS ||
      recorded.outputTokens >= tokens * PLACEHOLDER_SHARE
    )
      continue;
    found.requests++;
    found.tokens += tokens - recorded.outputTokens;
    found.usd += (tokens - recorded.outputTokens) * outputUsdPerToken;
  }
  return found;
}

function tasksOf({ conversations }: SizedSession): TaskCost[] {
  const tasks: TaskCost[] = [];
  let firstRequest = 0;
  for (const { sized, isSubagent, earlier } of conversations) {
    for (const { request, startsTask, turn } of sized) {
      if (!request.isCounted) continue;
      const pauseSeconds = turn > 0 || earlier ? request.idleSeconds : null;
      if (startsTask && !isSubagent) tasks.push({ pauseSeconds, hourLong: request.hourLong, firstRequest });
      firstRequest++;
    }
  }
  return tasks;
}

function longestResults({ conversations }: SizedSession): Record<string, number> {
  const longest = new Map<string, number>();
  for (const { sized } of conversations)
    for (const entry of sized.flatMap(({ newest }) => newest?.entries ?? []))
      if (entry.kind === "tool")
        longest.set(entry.name, Math.max(longest.get(entry.name) ?? 0, entry.result.length));
  return Object.fromEntries(longest);
}

function countEdits({ conversations, sideCalls }: SizedSession): number {
  const inConversations = sum(conversations, ({ sized }) =>
    sum(sized, ({ request, turn }) => (request.isCounted && needsOf(sized).edits[turn]?.length) || 0),
  );
  return (
    inConversations +
    sum(sideCalls, ({ isCounted, calls = [] }) => (isCounted ? calls.filter(quotedLines).length : 0))
  );
}

/** Measures a session, prices it as recorded and under each rewrite, and explains the bill. */
export async function costSession(logged: Session, costing: Costing): Promise<SessionCosts> {
  const { pricings, ownPricing, summaryTokens } = costing;
  const counter = createCounter(costing.tokenize);
  const session = measure(logged, counter);
  const atPrices = await Promise.all(pricings.map((pricing) => atPrice(session, pricing, ownPricing)));
  const first = atPrices[0] as AtPrice;
  const own = pricings[0] === ownPricing ? first : await atPrice(session, ownPricing, ownPricing);
  const edits = countEdits(session);
  const fit = fitOf(session, ({ index }) => {
    // A model with no price of its own is judged at the price that was asked for.
    const { simulated, rates } = own.rates[index]?.terms.card ? own : first;
    return [simulated[index], rates[index]?.recorded];
  });

  const isCounted = session.conversations.flatMap(({ requests }) =>
    requests.map(({ isCounted }) => isCounted),
  );
  const whatIfs: SessionWhatIfs[] = [];
  const settings: WhatIf[] = [];
  for (const { rates, priced, output, side } of atPrices) {
    const common = addBills(output, side);
    const asRecorded = countedBill(session, price(session, rates), common);
    const whatIf = (policy: Policy): Promise<WhatIf> =>
      whatIfOf(policy.name, rewriteBy(policy), session, {
        rates,
        counter,
        summaryTokens,
        common,
        asRecorded,
      });
    const pricedRequests = priced.filter(({ side, isPriced }) => isPriced && !side).length;
    const unanchored = rates.filter(
      ({ anchor, recorded }, index) => isCounted[index] && !(anchor && recorded),
    );
    const isCacheUnknown = unanchored.some(({ terms: { card } }) => card && hasUnknownCache(card));
    const results: WhatIf[] = [];
    for (const policy of pricedRequests > 0 ? costing.strategies : []) results.push(await whatIf(policy));
    for (const { policy } of whatIfs.length === 0 ? settingsFor(session.facts.client) : [])
      if (policy) settings.push(await whatIf(policy));
    whatIfs.push({
      fit,
      doubt: fit.inputUsd.recorded === 0 ? "no usage" : isCacheUnknown ? "unknown cache" : undefined,
      isAnchored: unanchored.length === 0,
      pricedRequests,
      edits,
      baselineUsd: asRecorded.withCacheUsd,
      whatIf: results,
    });
  }

  const { rates, output, side } = first;
  const paid = rates.map(({ recorded }, index) => recorded ?? (first.simulated[index] as Bill));
  const simulatedSide = first.priced
    .slice(first.replyTokens.length)
    .map(simulateSideCall)
    .reduce(addBills, NO_BILL);
  const simulated = countedBill(session, first.simulated, addBills(output, simulatedSide));
  return {
    ...recordedCosts(
      session,
      atPrices.map(({ priced }) => priced),
    ),
    ...breakdownOf(session, paid, { output: output.outputUsd, side: side.withCacheUsd }, costing.showText),
    totalsOnly: first.replyTokens.length === 0,
    simulated: usageOf(simulated),
    simulatedUsd: simulated.withCacheUsd,
    placeholderOutputs: placeholdersIn(first),
    cacheBreaks: findCacheBreaks(session, paid, rates, own.rates),
    strategies: costing.strategies.map(({ name, about }) => ({ name, about })),
    atEachPrice: whatIfs as [SessionWhatIfs],
    settings,
    tasks: tasksOf(session),
    longestResults: longestResults(session),
    lifetime: tallyLifetimes(session, rates),
    prefix: prefixCostOf(session, paid, counter.count),
    subagentPrices: pricings[0] === ownPricing ? priceSubagents(session, ownPricing) : {},
  };
}
