import type { PriceCard, Rates } from "../../core/price-card.ts";

/** Token counts of one request or of many. Input includes what was read from and written to the cache. */
export interface Usage {
  readonly inputTokens: number;
  readonly cacheReadTokens: number;
  readonly cacheWriteTokens: number;
  readonly outputTokens: number;
}

/** The last four amounts sum to `withCacheUsd`. */
export interface Bill extends Usage {
  readonly noCacheUsd: number;
  readonly withCacheUsd: number;
  readonly freshUsd: number;
  readonly cacheWriteUsd: number;
  readonly cacheReadUsd: number;
  readonly outputUsd: number;
}

const MILLION = 1e6;

export const NO_USAGE: Usage = { inputTokens: 0, cacheReadTokens: 0, cacheWriteTokens: 0, outputTokens: 0 };

export const NO_BILL: Bill = {
  ...NO_USAGE,
  noCacheUsd: 0,
  withCacheUsd: 0,
  freshUsd: 0,
  cacheWriteUsd: 0,
  cacheReadUsd: 0,
  outputUsd: 0,
};

export function addBills(a: Bill, b: Bill): Bill {
  return {
    inputTokens: a.inputTokens + b.inputTokens,
    cacheReadTokens: a.cacheReadTokens + b.cacheReadTokens,
    cacheWriteTokens: a.cacheWriteTokens + b.cacheWriteTokens,
    outputTokens: a.outputTokens + b.outputTokens,
    noCacheUsd: a.noCacheUsd + b.noCacheUsd,
    withCacheUsd: a.withCacheUsd + b.withCacheUsd,
    freshUsd: a.freshUsd + b.freshUsd,
    cacheWriteUsd: a.cacheWriteUsd + b.cacheWriteUsd,
    cacheReadUsd: a.cacheReadUsd + b.cacheReadUsd,
    outputUsd: a.outputUsd + b.outputUsd,
  };
}

export const inputUsdOf = (bill: Bill): number => bill.withCacheUsd - bill.outputUsd;

export function ratesFor({ rates }: PriceCard, inputTokens: number): Rates {
  return rates.findLast((tier) => inputTokens > tier.aboveInputTokens) ?? rates[0];
}

/** The provider discounts cached input, but by rules that are not known, so a simulation overcharges. */
export const hasUnknownCache = ({ cache, rates: [rates] }: PriceCard): boolean =>
  !cache && rates.cacheRead < rates.input;

/** Prices one request. Never pass a sum of requests: the tier depends on each one's own length. */
export function charge(usage: Usage, card: PriceCard): Bill {
  const { inputTokens, cacheReadTokens, cacheWriteTokens, outputTokens } = usage;
  const rates = ratesFor(card, inputTokens);
  const freshTokens = inputTokens - cacheReadTokens - cacheWriteTokens;
  const freshUsd = (freshTokens * rates.input) / MILLION + card.requestUsd;
  const cacheWriteUsd = (cacheWriteTokens * rates.cacheWrite) / MILLION;
  const cacheReadUsd = (cacheReadTokens * rates.cacheRead) / MILLION;
  const outputUsd = (outputTokens * rates.output) / MILLION;
  return {
    inputTokens,
    cacheReadTokens,
    cacheWriteTokens,
    outputTokens,
    noCacheUsd: (inputTokens * rates.input) / MILLION + card.requestUsd + outputUsd,
    withCacheUsd: freshUsd + cacheWriteUsd + cacheReadUsd + outputUsd,
    freshUsd,
    cacheWriteUsd,
    cacheReadUsd,
    outputUsd,
  };
}
