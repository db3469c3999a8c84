import { billOf, usageOf } from "../../accounting/ledger.ts";
import {
  addBills,
  type Bill,
  hasUnknownCache,
  ratesFor,
  type Usage,
} from "../../accounting/prices/charge.ts";
import { describePrice } from "../../accounting/prices/resolve.ts";
import type { PriceCard } from "../../core/price-card.ts";
import { oneLine } from "../../core/text.ts";
import type { Conversation, Request, Session, SessionFacts, SideCall } from "../../logs/session.ts";
import { type Asked, atBaseRates, FROM_LOG, type Pricing, recordedBill } from "./pricing.ts";

/** A counted request or side call, at one price. */
export interface Priced {
  readonly billed: Request | SideCall;
  /** The same again, as the one or the other. */
  readonly request: Request | undefined;
  readonly side: SideCall | undefined;
  readonly isSubagent: boolean;
  readonly followsCompaction: boolean;
  /** Undefined where the log holds no usage. */
  readonly recorded: Bill | undefined;
  readonly card: PriceCard | undefined;
  /** False where the dollars are unknown, and left at 0. */
  readonly isPriced: boolean;
  readonly outputUsdPerToken: number;
}

/** One counted request or side call, at the first price. */
export interface RequestCost extends Pick<Priced, "isSubagent" | "followsCompaction"> {
  /** Its place in its thread, from 1, or 0 for a call that is logged without its messages. */
  readonly depth: number;
  readonly atMs: number;
  readonly model: string | undefined;
  /** The git branch, where the log names one. */
  readonly branch: string | undefined;
  readonly effort: string | undefined;
  /** It paid for a faster service. */
  readonly isFast: boolean;
  /** More or fewer than one for a total. */
  readonly requests: number;
  readonly usage: Usage | undefined;
  readonly usd: number;
  readonly isPriced: boolean;
  /** Where its recorded output is far below its own reply: what is at least missing. */
  readonly missing: { readonly tokens: number; readonly usd: number } | undefined;
}

/** What a session's log says that it cost. Plain data with no text of a prompt, as it is kept in the cache. */
export interface RecordedCosts extends SessionFacts {
  readonly requests: readonly RequestCost[];
  readonly recorded: Bill | undefined;
  /** One line for each price used, and the names of those whose cache rules are unknown. */
  readonly prices: readonly string[];
  readonly unknownCaches: readonly string[];
  readonly assumedPrices: readonly { readonly model: string; readonly pricedAs: string }[];
  /** Some request names no model, and has no cost of its own. */
  readonly lacksModel: boolean;
}

export const isFast = ({ tier }: Pick<Asked, "tier">): boolean => tier !== undefined && tier !== "flex";

/** At its own price, a total with no model costs what its client said. */
export function priceRecorded(session: Session, pricing: Pricing, isOwnPrice: boolean): Priced[] {
  function price(
    request: Request | undefined,
    side: SideCall | undefined,
    conversation?: Conversation,
  ): Priced {
    const billed = (request ?? side) as Request | SideCall;
    const { usage, model } = billed;
    const reportedUsd = isOwnPrice && model === undefined ? side?.reportedUsd : undefined;
    const { terms, tariff: listed } = pricing(billed);
    const tariff = side?.sums === undefined ? listed : atBaseRates(listed);
    const priced = {
      billed,
      request,
      side,
      isSubagent: conversation?.isSubagent ?? false,
      followsCompaction: !!conversation?.earlier && request === conversation.requests[0],
      recorded: usage && recordedBill(usage, tariff),
      card: terms.card,
      isPriced: terms.card !== undefined,
      outputUsdPerToken: tariff.card ? ratesFor(tariff.card, usage?.inputTokens ?? 0).output / 1e6 : 0,
    };
    if (!usage || reportedUsd === undefined) return priced;
    const recorded = {
      ...billOf(usage, undefined),
      freshUsd: reportedUsd,
      noCacheUsd: reportedUsd,
      withCacheUsd: reportedUsd,
    };
    return { ...priced, recorded, card: undefined, isPriced: true, outputUsdPerToken: 0 };
  }
  return [
    ...session.conversations.flatMap((conversation) =>
      conversation.requests
        .filter(({ isCounted }) => isCounted)
        .map((request) => price(request, undefined, conversation)),
    ),
    ...session.sideCalls.filter(({ isCounted }) => isCounted).map((side) => price(undefined, side)),
  ];
}

/** What the same tokens would cost, had the request been made otherwise. With no rates for that, it is what they did cost. */
export function usdIf(
  { billed, side, card, recorded }: Priced,
  pricing: Pricing,
  change: Partial<Asked>,
): number {
  const { client, model, sentMs, hourLong, tier, isUsOnly, modelCost, usage } = billed;
  const { tariff } = pricing(
    Object.assign({ client, model, sentMs, hourLong, tier, isUsOnly, modelCost }, change),
  );
  if (!usage || !card || !tariff.card) return recorded?.withCacheUsd ?? 0;
  return recordedBill(usage, side?.sums === undefined ? tariff : atBaseRates(tariff)).withCacheUsd;
}

/** A text's tokens differ from their estimate by far less than this, so such an output count cannot be real. */
const PLACEHOLDER_SHARE = 0.5;
const LEAST_JUDGED_REPLY_TOKENS = 8;

function missingOutput({ request, recorded, outputUsdPerToken }: Priced): RequestCost["missing"] {
  const replyTokens = request?.replyTokens ?? 0;
  if (!recorded || replyTokens < LEAST_JUDGED_REPLY_TOKENS) return undefined;
  const tokens = replyTokens - recorded.outputTokens;
  return recorded.outputTokens < replyTokens * PLACEHOLDER_SHARE
    ? { tokens, usd: tokens * outputUsdPerToken }
    : undefined;
}

const describe = (card: PriceCard): string =>
  card.provider === FROM_LOG
    ? `${oneLine(card.name, 80)} = the cost that its client recorded in each log; where that is one sum, its split by kind of token is assumed`
    : describePrice(card);

const described = new WeakMap<PriceCard, string>();

/** `atEachPrice` has the first price first. */
export function recordedCosts(session: Session, atEachPrice: readonly (readonly Priced[])[]): RecordedCosts {
  const [first = []] = atEachPrice;
  const bills = first.map(({ recorded }) => recorded).filter((bill) => bill !== undefined);
  const cards = [...new Set(atEachPrice.flat().map(({ card }) => card))].filter((card) => card !== undefined);
  // A closing total makes up for output counts that are too low.
  const hasTotal = first.some(({ side }) => side?.sums === 0);
  return {
    ...session.facts,
    requests: first.map(
      ({ billed, request, side, isSubagent, followsCompaction, recorded, isPriced }, at) => ({
        depth: request?.depth ?? 0,
        isSubagent,
        followsCompaction,
        atMs: billed.atMs,
        model: billed.model,
        branch: billed.branch ?? session.facts.branch,
        effort: billed.effort,
        isFast: isFast(billed),
        requests: side?.sums ?? 1,
        usage: recorded && usageOf(recorded),
        usd: recorded?.withCacheUsd ?? 0,
        isPriced,
        missing: hasTotal ? undefined : missingOutput(first[at] as Priced),
      }),
    ),
    recorded: bills.length > 0 ? bills.reduce(addBills) : undefined,
    prices: cards.map(
      (card) => described.get(card) ?? (described.set(card, describe(card)).get(card) as string),
    ),
    assumedPrices: cards.flatMap(({ model, pricedAs }) =>
      pricedAs ? { model: oneLine(model, 80), pricedAs } : [],
    ),
    unknownCaches: cards.filter(hasUnknownCache).map(({ name }) => name),
    lacksModel: first.some(
      ({ billed, side }) => billed.model === undefined && side?.reportedUsd === undefined,
    ),
  };
}
