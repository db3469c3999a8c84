import { findCacheRules, LIFETIME_OPTIONS } from "../../accounting/cache/rules.ts";
import { billOf, type Terms } from "../../accounting/ledger.ts";
import { type Bill, NO_BILL, ratesFor } from "../../accounting/prices/charge.ts";
import { inTier, inUsOnly } from "../../accounting/prices/fast-mode.ts";
import { isLocal } from "../../accounting/prices/model-names.ts";
import type { PriceBook } from "../../accounting/prices/price-book.ts";
import type { CacheRules, PriceCard, Rates } from "../../core/price-card.ts";
import type { RecordedCost, RecordedUsage } from "../../logs/formats/reader.ts";
import type { Billed } from "../../logs/session.ts";
import { FALLBACK_PRICE } from "../defaults.ts";

export type Asked = Pick<
  Billed,
  "client" | "model" | "sentMs" | "hourLong" | "tier" | "isUsOnly" | "modelCost"
>;

/** The cards of a request's five-minute and one-hour writes. One request can make both. */
export interface Tariff {
  readonly card: PriceCard | undefined;
  readonly hourCard: PriceCard | undefined;
}

export type Pricing = (asked: Asked) => { readonly terms: Terms; readonly tariff: Tariff };

/**
 * OpenAI's prefix cache is best effort: in real Codex logs about one request in twenty loses most of it for no
 * visible reason, and entries outlast the five minutes that can be counted on. docs/logs.md has the evidence.
 */
const CODEX_MISS_SHARE = 0.025;
const CODEX_LIFETIME_SECONDS = 600;

/** The catalog's time-of-day rates change on the half hour. */
const RATE_PERIOD_MS = 30 * 60 * 1000;

/** A model too new for the catalog still caches as its family does. */
function familyRules({ model = "", hourLong }: Asked): CacheRules | null {
  const found = findCacheRules("anthropic", model) ?? findCacheRules("openai", model);
  if (!found) return null;
  return hourLong && found.options?.includes("1h")
    ? { ...found.rules, lifetimeSeconds: LIFETIME_OPTIONS["1h"] }
    : found.rules;
}

function termsOf(card: PriceCard | undefined, asked: Asked): Terms {
  const rules = card ? card.cache : familyRules(asked);
  const isBestEffort =
    asked.client === "codex" && rules?.match === "prefix" && (card?.provider ?? "openai") === "openai";
  if (!isBestEffort) return { card, rules, missShare: 0 };
  // That Codex gets the 24-hour cache, where a model has a shorter one too, is not confirmed.
  const hasChoice = findCacheRules("openai", card?.model ?? asked.model ?? "")?.options?.includes("5m");
  const assumed =
    hasChoice && !/:24h$/i.test(card?.name ?? "")
      ? { ...rules, lifetimeSeconds: CODEX_LIFETIME_SECONDS, assumed: [...rules.assumed, "lifetime"] }
      : rules;
  return { card: card && { ...card, cache: assumed }, rules: assumed, missShare: CODEX_MISS_SHARE };
}

const isAlike = (a: Asked, b: Asked): boolean =>
  a.client === b.client &&
  a.model === b.model &&
  a.hourLong === b.hourLong &&
  a.tier === b.tier &&
  a.isUsOnly === b.isUsOnly;

function remembered(cardFor: (asked: Asked) => PriceCard | undefined): Pricing {
  const known = new Map<string, ReturnType<Pricing>>();
  let last: { asked: Asked; period: number; priced: ReturnType<Pricing> } | undefined;
  return (asked) => {
    const { client, model, sentMs, hourLong, tier, isUsOnly } = asked;
    const period = Math.floor((sentMs ?? -1) / RATE_PERIOD_MS);
    // Most requests are like the one before, and a key takes longer to build than to compare.
    if (last?.period === period && isAlike(last.asked, asked)) return last.priced;
    const key = `${client} ${model} ${hourLong} ${tier} ${isUsOnly} ${period}`;
    let priced = known.get(key);
    if (!priced) {
      const termsFor = (hourLong: boolean): Terms => {
        const each = { client, model, sentMs, hourLong, tier, isUsOnly };
        return termsOf(cardFor(each), each);
      };
      const short = termsFor(false);
      // Most periods have the same rates, and then share one object.
      const content = JSON.stringify([short, model, hourLong]);
      priced = known.get(content);
      if (!priced) {
        const hour = termsFor(true);
        priced = { terms: hourLong ? hour : short, tariff: { card: short.card, hourCard: hour.card } };
      }
      known.set(key, priced).set(content, priced);
    }
    last = { asked, period, priced };
    return priced;
  };
}

/** The provider of a card whose rates come from a cost that a log records. */
export const FROM_LOG = "log";

const usualRates = (cacheWrite: number): Rates => ({
  aboveInputTokens: 0,
  input: 1,
  cacheRead: 0.1,
  cacheWrite,
  output: 5,
});

/** Rates that give the recorded cost. Where that is one sum, they keep the ratios of the model's family, or the usual ones. */
function pricingByCost({ usage, usd, usdByKind }: RecordedCost, asked: Asked, like: Tariff): Pricing {
  const { model = "" } = asked;
  const pattern = (hourLong: boolean): PriceCard => {
    const card = hourLong ? like.hourCard : like.card;
    return {
      name: model,
      model,
      provider: FROM_LOG,
      source: "the log",
      date: "undated",
      rates: [card?.rates[0] ?? usualRates(hourLong ? 2 : 1.25)],
      requestUsd: 0,
      contextWindow: card?.contextWindow,
      cache: card?.cache ?? familyRules({ ...asked, hourLong }),
    };
  };
  const bill = recordedBill(usage, { card: pattern(false), hourCard: pattern(true) });
  const overall = usd / (bill.withCacheUsd || 1);
  return remembered(({ hourLong }) => {
    const card = pattern(hourLong);
    const scaled = (kind: Exclude<keyof Rates, "aboveInputTokens">, patternUsd: number): number =>
      card.rates[0][kind] * (usdByKind && patternUsd > 0 ? usdByKind[kind] / patternUsd : overall);
    const rates = {
      aboveInputTokens: 0,
      input: scaled("input", bill.freshUsd),
      cacheRead: scaled("cacheRead", bill.cacheReadUsd),
      cacheWrite: scaled("cacheWrite", bill.cacheWriteUsd),
      output: scaled("output", bill.outputUsd),
    };
    return { ...card, rates: [rates] };
  });
}

/** Each request as its own model: at the listed rates of its day, else by the cost in its log, else as its family. */
export function loggedPricing(book: PriceBook): Pricing {
  const listed = remembered(({ model = FALLBACK_PRICE, sentMs, hourLong, tier, isUsOnly }) => {
    const card = book.logged(model, sentMs === undefined ? undefined : new Date(sentMs), hourLong);
    const served = card && tier ? inTier(card, tier) : card;
    return served && isUsOnly ? inUsOnly(served) : served;
  });
  const byCost = new WeakMap<RecordedCost, Pricing>();
  return (asked) => {
    const priced = listed(asked);
    const { card } = priced.terms;
    const { modelCost, model = "" } = asked;
    if (!modelCost || (card && !card.pricedAs) || isLocal(model)) return priced;
    const pricing = byCost.get(modelCost) ?? pricingByCost(modelCost, asked, priced.tariff);
    byCost.set(modelCost, pricing);
    return pricing(asked);
  };
}

/** Every request at one price. Unless the name sets a lifetime, the one that the client asked for is kept. */
export function namedPricing(book: PriceBook, name: string): Pricing {
  const card = book.typed(name);
  const setsLifetime = /:(5m|1h|24h)$/i.test(name);
  const hourCard = setsLifetime ? card : { ...(book.logged(name, undefined, true) ?? card), name };
  return remembered(({ hourLong }) => (hourLong ? hourCard : card));
}

/** Output tokens alone, at the tier of a request of that size. */
export function outputBill(outputTokens: number, inputTokens: number, card: PriceCard | undefined): Bill {
  const usd = card ? (outputTokens * ratesFor(card, inputTokens).output) / 1e6 : 0;
  return { ...NO_BILL, outputTokens, outputUsd: usd, noCacheUsd: usd, withCacheUsd: usd };
}

/** For a sum of requests, none of which is known to have been long. */
export function atBaseRates({ card, hourCard }: Tariff): Tariff {
  const base = (each: PriceCard | undefined): PriceCard | undefined =>
    each && { ...each, rates: [each.rates[0]] };
  return { card: base(card), hourCard: base(hourCard) };
}

export function recordedBill(usage: RecordedUsage, { card, hourCard }: Tariff): Bill {
  const bill = billOf(usage, card);
  if (!card || !hourCard || usage.hourWriteTokens === 0) return bill;
  const premium =
    ratesFor(hourCard, usage.inputTokens).cacheWrite - ratesFor(card, usage.inputTokens).cacheWrite;
  const extraUsd = (usage.hourWriteTokens * premium) / 1e6;
  return Object.assign(bill, {
    cacheWriteUsd: bill.cacheWriteUsd + extraUsd,
    withCacheUsd: bill.withCacheUsd + extraUsd,
  });
}
