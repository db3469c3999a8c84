import { addBills, type Bill, hasUnknownCache, inputUsdOf, NO_BILL } from "../accounting/prices/charge.ts";
import type { NamedHistory, Played } from "./arm.ts";
import type { LogOutcome } from "./outcome.ts";
import type { Pricing } from "./pricing.ts";
import type { Fit, Pair, WhatIf } from "./types.ts";

/** What one strategy has cost so far in one log. */
export interface ArmTotal {
  readonly bill: Bill;
  readonly helperCalls: number;
  readonly keepsConversation: boolean;
  readonly pricedRequests: number;
  readonly hasUnknownCache: boolean;
}

/** One strategy at one price. */
export interface PricedArm {
  readonly strategy: NamedHistory;
  readonly pricing: Pricing;
  total: ArmTotal;
}

export const NO_TOTAL: ArmTotal = {
  bill: NO_BILL,
  helperCalls: 0,
  keepsConversation: true,
  pricedRequests: 0,
  hasUnknownCache: false,
};

export function addPlayed(total: ArmTotal, played: Played): ArmTotal {
  const { card } = played.terms;
  return {
    bill: addBills(addBills(total.bill, played.bill), played.helperBill),
    helperCalls: total.helperCalls + played.helperCalls,
    keepsConversation: total.keepsConversation && played.keptConversation,
    pricedRequests: total.pricedRequests + (card ? 1 : 0),
    hasUnknownCache: total.hasUnknownCache || (card !== undefined && hasUnknownCache(card)),
  };
}

const NO_PAIR: Pair = { simulated: 0, recorded: 0 };

export const NO_FIT: Fit = {
  inputUsd: NO_PAIR,
  cacheReadTokens: NO_PAIR,
  cacheWriteTokens: NO_PAIR,
  afterCompactionUsd: NO_PAIR,
};

export function addToFit(fit: Fit, simulated: Bill, recorded: Bill, afterCompaction: boolean): Fit {
  const add = (pair: Pair, figure: (bill: Bill) => number): Pair => ({
    simulated: pair.simulated + figure(simulated),
    recorded: pair.recorded + figure(recorded),
  });
  return {
    inputUsd: add(fit.inputUsd, inputUsdOf),
    cacheReadTokens: add(fit.cacheReadTokens, (bill) => bill.cacheReadTokens),
    cacheWriteTokens: add(fit.cacheWriteTokens, (bill) => bill.cacheWriteTokens),
    afterCompactionUsd: afterCompaction ? add(fit.afterCompactionUsd, inputUsdOf) : fit.afterCompactionUsd,
  };
}

/** `fit` was measured at the log's own models, so it says nothing of another price whose cache is unknown. */
function doubtOf(fit: Fit, baseline: ArmTotal, isOwnPrice: boolean): LogOutcome["doubt"] {
  if (fit.inputUsd.recorded === 0) return "no usage";
  return !isOwnPrice && baseline.hasUnknownCache ? "unknown cache" : undefined;
}

export function logOutcome(
  fit: Fit,
  isOwnPrice: boolean,
  baseline: ArmTotal,
  strategies: readonly { readonly name: string; readonly total: ArmTotal }[],
): LogOutcome {
  const whatIf = strategies.map(
    ({ name, total: { bill, helperCalls, keepsConversation } }): WhatIf => ({
      strategy: name,
      inputTokens: bill.inputTokens,
      usd: bill.withCacheUsd,
      noCacheUsd: bill.noCacheUsd,
      helperCalls,
      keepsConversation,
    }),
  );
  const { pricedRequests } = baseline;
  return {
    fit,
    doubt: doubtOf(fit, baseline, isOwnPrice),
    pricedRequests,
    baselineUsd: baseline.bill.withCacheUsd,
    whatIf: pricedRequests > 0 ? whatIf : [],
  };
}
