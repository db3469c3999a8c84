import type { Terms } from "../../accounting/ledger.ts";
import { type Bill, ratesFor } from "../../accounting/prices/charge.ts";
import { loadTokenizer } from "../../conversation/tokenizer.ts";
import type { CacheRules } from "../../core/price-card.ts";
import type { RecordedRun, RecordedUsage } from "../../logs/formats/reader.ts";
import type { Request, Session } from "../../logs/session.ts";
import { type Pricing, recordedBill, type Tariff } from "./prices.ts";

/** How one request is billed at one price. */
export interface Rate {
  readonly terms: Terms;
  readonly tariff: Tariff;
  /** The recorded input bill, where the log holds usage. */
  readonly recorded: Bill | undefined;
  /** What the cache did with the real request, where that holds at this price. */
  readonly anchor: RecordedUsage | undefined;
}

const cachesAlike = (a: CacheRules | null, b: CacheRules | null): boolean =>
  a?.match === b?.match && a?.lifetimeSeconds === b?.lifetimeSeconds && a?.stepTokens === b?.stepTokens;

/** How many of a bill's writes were paid at the one-hour rate. */
function hourWritesIn(
  { inputTokens, cacheWriteTokens, cacheWriteUsd }: Bill,
  { card, hourCard }: Tariff,
): number {
  const [short = 0, hour = 0] = [card, hourCard].map(
    (each) => each && ratesFor(each, inputTokens).cacheWrite,
  );
  return hour > short ? Math.round((cacheWriteUsd * 1e6 - cacheWriteTokens * short) / (hour - short)) : 0;
}

/** A journal records no usage, so the run's own accounting gives it: the same counts, clock and breakpoints. */
async function anchorToRun(
  { header, attempt, arm }: RecordedRun,
  requests: readonly Request[],
  rates: readonly Rate[],
): Promise<Rate[]> {
  const { armTrialOf } = await import("../../accounting/results/arm-trial.ts");
  const prices = [...new Set(rates.flatMap(({ terms }) => terms.card ?? []))];
  const tokenizer = await loadTokenizer(header.settings.encoding);
  const { charges } = armTrialOf(attempt, arm, { header, prices, tokenizer });
  return rates.map((rate, index) => {
    const bill =
      rate.terms.card && charges[requests[index]?.callIndex ?? -1]?.bills[prices.indexOf(rate.terms.card)];
    return { ...rate, anchor: bill && { ...bill, hourWriteTokens: hourWritesIn(bill, rate.tariff) } };
  });
}

/** One for each of the session's requests. `ownPricing` takes each as its own model. */
export async function ratesOf(session: Session, pricing: Pricing, ownPricing: Pricing): Promise<Rate[]> {
  const requests = session.conversations.flatMap(({ requests }) => requests);
  const rates = requests.map((request): Rate => {
    const { usage } = request;
    const { terms, tariff } = pricing(request);
    const isAnchored = pricing === ownPricing || cachesAlike(terms.rules, ownPricing(request).terms.rules);
    const recorded = usage && recordedBill({ ...usage, outputTokens: 0 }, tariff);
    return { terms, tariff, recorded, anchor: isAnchored ? usage : undefined };
  });
  return session.run ? anchorToRun(session.run, requests, rates) : rates;
}

/** For a simulation that reads no recorded cache count. */
export const withoutAnchors = (rates: readonly Rate[]): Rate[] =>
  rates.map(({ terms, tariff, recorded }) => ({ terms, tariff, recorded, anchor: undefined }));
