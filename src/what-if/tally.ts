import type { Bill } from "../accounting/prices/charge.ts";

/** What one plan has cost so far, apart from the logged replies. Added to in place, as every request of every arm does. */
export interface Cost {
  inputTokens: number;
  usd: number;
  noCacheUsd: number;
  helperCalls: number;
  blindEdits: number;
  /** Requests that fetched lines again. */
  rereads: number;
  keepsConversation: boolean;
  invalidatesThinking: boolean;
}

export const noCost = (): Cost => ({
  inputTokens: 0,
  usd: 0,
  noCacheUsd: 0,
  helperCalls: 0,
  blindEdits: 0,
  rereads: 0,
  keepsConversation: true,
  invalidatesThinking: false,
});

export function addBill(cost: Cost, bill: Bill): void {
  cost.inputTokens += bill.inputTokens;
  cost.usd += bill.withCacheUsd;
  cost.noCacheUsd += bill.noCacheUsd;
}

export function addCost(cost: Cost, more: Cost): void {
  cost.inputTokens += more.inputTokens;
  cost.usd += more.usd;
  cost.noCacheUsd += more.noCacheUsd;
  cost.helperCalls += more.helperCalls;
  cost.blindEdits += more.blindEdits;
  cost.rereads += more.rereads;
  cost.keepsConversation &&= more.keepsConversation;
  cost.invalidatesThinking ||= more.invalidatesThinking;
}
