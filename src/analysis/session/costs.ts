import { billOf, usageOf } from "../../accounting/ledger.ts";
import { addBills, type Bill, hasUnknownCache, NO_BILL } from "../../accounting/prices/charge.ts";
import { sum } from "../../core/sum.ts";
import { type Request, requestsIn, type Session } from "../../logs/session.ts";
import { compactionIn } from "../advice/compaction.ts";
import { type ModelPrices, type OtherPrices, priceModels } from "../advice/models.ts";
import { settingsFor } from "../advice/settings.ts";
import type { SessionWhatIfs } from "../advice/strategies.ts";
import { priceSubagents } from "../advice/subagents.ts";
import { DEFAULT_SUMMARY_TOKENS } from "../defaults.ts";
import type { SessionSummary } from "../findings.ts";
import { type PrefixCost, prefixCostOf } from "../fixed-prefix.ts";
import { fitOf } from "../simulator-error.ts";
import { ratesOf } from "./bill.ts";
import { findCacheBreaks } from "./cache-breaks.ts";
import { type LifetimeTally, tallyLifetimes } from "./cache-lifetime.ts";
import type { NamedStrategy } from "./load-strategy.ts";
import type { Pricing } from "./pricing.ts";
import { isFast, type Priced, priceRecorded, type RecordedCosts, recordedCosts, usdIf } from "./recorded.ts";
import { type Breakdown, breakdownOf } from "./spending.ts";
import { type Baseline, baselineOf, type Tried, whatIfOf } from "./what-if.ts";

/** Later than every listed change of rates. Today's date would differ between entries of the cache. */
const LATEST_RATES_MS = Date.UTC(2100, 0, 1, 12);

/** All that a session's costs depend on, beside the session. */
export interface Costing {
  loadStrategies(): Promise<readonly NamedStrategy[]>;
  /** If not, strategies are tried only on a session for which no setting can be advised. */
  readonly showsStrategies: boolean;
  /** Each request as its own model. The simulator's error is measured under it. */
  readonly ownPricing: Pricing;
  readonly pricings: readonly [Pricing, ...Pricing[]];
  /** Undefined for the usual sizes: each client's own in a compaction. */
  readonly summaryTokens: number | undefined;
  readonly showText: boolean;
}

/** A prompt that the user typed. */
export interface TaskCost {
  /** Since the request before it; null for a session's first. */
  readonly pauseSeconds: number | null;
  /** The client asked for a one-hour cache. */
  readonly hourLong: boolean;
}

/** All that the analysis of many sessions needs of one. Plain data, with no text of a prompt unless `showText` asks. */
export interface SessionCosts
  extends RecordedCosts,
    Breakdown,
    Pick<SessionSummary, "totalsOnly" | "simulated" | "cacheBreaks"> {
  readonly simulatedUsd: number;
  /** Those that were tried. */
  readonly strategies: readonly Pick<NamedStrategy, "name" | "about">[];
  /** The strategies' what-ifs at each price, and those of the client's settings at the first. */
  readonly atEachPrice: readonly [SessionWhatIfs, ...SessionWhatIfs[]];
  readonly settings: readonly Tried[];
  readonly tasks: readonly TaskCost[];
  /** Each of `requests` at the latest known rates, so that a change of price does not pass for one of the user's. */
  readonly levelledUsd: readonly number[];
  /** In characters, by the name of the tool. */
  readonly longestResults: Readonly<Record<string, number>>;
  readonly lifetime: LifetimeTally;
  readonly prefix: PrefixCost;
  readonly subagentPrices: OtherPrices;
  readonly modelPrices: ModelPrices;
  /** What its requests on a fast tier cost above the standard one. */
  readonly fastPremiumUsd: number;
}

/** With its project as `--by project` names it, which depends on the other sessions. */
export type LabelledCosts = SessionCosts & { readonly projectLabel: string };

interface AtPrice extends Baseline {
  readonly priced: readonly Priced[];
  /** What no policy changes: the replies, and the calls outside the conversation. */
  readonly output: Bill;
  readonly side: Bill;
  /** Every counted request's what-ifs start from its recorded bill. */
  readonly isAnchored: boolean;
}

async function atPrice(
  session: Session,
  pricing: Pricing,
  { ownPricing, summaryTokens = DEFAULT_SUMMARY_TOKENS }: Costing,
): Promise<AtPrice> {
  const rates = await ratesOf(session, pricing, ownPricing);
  const priced = priceRecorded(session, pricing, pricing === ownPricing);
  const tokensOf = ({ request }: Priced): number =>
    request ? ((request.usage ?? rates(request).anchor)?.outputTokens ?? request.replyTokens) : 0;
  const usd = sum(priced, (each) => tokensOf(each) * each.outputUsdPerToken);
  return {
    ...(await baselineOf(session, rates, summaryTokens)),
    priced,
    output: {
      ...NO_BILL,
      outputTokens: sum(priced, tokensOf),
      outputUsd: usd,
      noCacheUsd: usd,
      withCacheUsd: usd,
    },
    side: priced.flatMap(({ side, recorded }) => (side && recorded) ?? []).reduce(addBills, NO_BILL),
    isAnchored: priced.every(({ request }) => !request || (request.usage && rates(request).anchor)),
  };
}

/** With no messages to go by, a side call is uncached, unless its whole purpose is to read the cache. */
function simulatedBill({ request, side, recorded = NO_BILL, card }: Priced, { simulated }: Baseline): Bill {
  if (request) return simulated(request);
  if (!side?.isWarming)
    return { ...recorded, cacheReadTokens: 0, cacheWriteTokens: 0, withCacheUsd: recorded.noCacheUsd };
  return billOf({ ...usageOf(recorded), cacheReadTokens: recorded.inputTokens, cacheWriteTokens: 0 }, card);
}

const tasksIn = (priced: readonly Priced[]): TaskCost[] =>
  priced.flatMap(({ request, isSubagent }) =>
    request?.startsTask && !isSubagent
      ? { pauseSeconds: request.depth > 1 ? request.idleSeconds : null, hourLong: request.hourLong }
      : [],
  );

/** mini-swe-agent has only a shell, so any of its commands may be an edit. */
const unseenEditsIn = ({ client, edits, unseenEdits }: Request): number =>
  client === "mini-swe-agent" ? Number(edits.length === 0) : unseenEdits;

function longestResults(requests: readonly Request[]): Record<string, number> {
  const longest = new Map<string, number>();
  for (const { answer } of requests)
    for (const { role, tool = "", characters } of answer)
      if (role === "result" && characters > 0)
        longest.set(tool, Math.max(longest.get(tool) ?? 0, characters));
  return Object.fromEntries(longest);
}

async function tryEach(
  tried: readonly Pick<NamedStrategy, "name" | "policy">[],
  at: AtPrice,
): Promise<Tried[]> {
  const whatIfs: Tried[] = [];
  for (const { name, policy } of tried)
    whatIfs.push(await whatIfOf(name, policy, at, addBills(at.output, at.side)));
  return whatIfs;
}

/** Bills a session as recorded and under each policy, and explains the bill. */
export async function costSession(session: Session, costing: Costing): Promise<SessionCosts> {
  const { pricings, ownPricing } = costing;
  const atPrices = await Promise.all(pricings.map((pricing) => atPrice(session, pricing, costing)));
  const first = atPrices[0] as AtPrice;
  const { priced, rates, output, side, sent } = first;
  const own = pricings[0] === ownPricing ? first : await atPrice(session, ownPricing, costing);
  const edits = sum(priced, (each) => each.request?.edits.length ?? each.side?.editCount ?? 0);
  const { client } = session.facts;
  const unseenEdits = sum(priced, ({ request }) => (request ? unseenEditsIn(request) : 0));
  const fit = fitOf(session, (request) => {
    // A model with no price of its own is judged at the price that was asked for.
    const at = own.rates(request).terms.card ? own : first;
    return [at.simulated(request), at.rates(request).recorded];
  });
  const settings = first.isAnchored ? settingsFor(client) : [];
  const strategies = costing.showsStrategies || settings.length === 0 ? await costing.loadStrategies() : [];

  const atEachPrice: SessionWhatIfs[] = [];
  for (const at of atPrices) {
    const pricedRequests = at.priced.filter(({ request, isPriced }) => request && isPriced).length;
    const isCacheUnknown = at.priced.some(
      ({ request, card }) =>
        request && !(request.usage && at.rates(request).anchor) && card && hasUnknownCache(card),
    );
    atEachPrice.push({
      fit,
      doubt: fit.inputUsd.recorded === 0 ? "no usage" : isCacheUnknown ? "unknown cache" : undefined,
      isAnchored: at.isAnchored,
      pricedRequests,
      edits,
      unseenEdits,
      baselineUsd: at.sent.map(({ bill }) => bill).reduce(addBills, addBills(at.output, at.side))
        .withCacheUsd,
      whatIf: (await tryEach(pricedRequests > 0 ? strategies : [], at)).map(
        ({ compactions: _, ...whatIf }) => whatIf,
      ),
    });
  }

  const compaction = compactionIn(client);
  const simulated = priced.map((each) => simulatedBill(each, first)).reduce(addBills, output);
  return {
    ...recordedCosts(
      session,
      atPrices.map((at) => at.priced),
    ),
    ...breakdownOf(sent, { output: output.outputUsd, side: side.withCacheUsd }, costing.showText),
    totalsOnly: !priced.some(({ request }) => request),
    simulated: usageOf(simulated),
    simulatedUsd: simulated.withCacheUsd,
    cacheBreaks: sent.flatMap((each) => findCacheBreaks(each, rates)),
    strategies: strategies.map(({ name, about }) => ({ name, about })),
    atEachPrice: atEachPrice as [SessionWhatIfs],
    settings: await tryEach(
      settings.flatMap(({ name, policy }) => (policy ? { name, policy: { ...policy, compaction } } : [])),
      { ...first, summaryTokens: costing.summaryTokens ?? compaction.summaryTokens },
    ),
    tasks: tasksIn(priced),
    levelledUsd: priced.map((each) => usdIf(each, pricings[0], { sentMs: LATEST_RATES_MS })),
    longestResults: longestResults(requestsIn(session)),
    lifetime: tallyLifetimes(session, rates),
    prefix: prefixCostOf(session, first.paid),
    subagentPrices: first === own ? priceSubagents(client, priced, ownPricing) : {},
    modelPrices: first === own ? priceModels(priced, ownPricing) : {},
    fastPremiumUsd: sum(priced, (each) =>
      isFast(each.billed)
        ? (each.recorded?.withCacheUsd ?? 0) - usdIf(each, pricings[0], { tier: undefined })
        : 0,
    ),
  };
}
