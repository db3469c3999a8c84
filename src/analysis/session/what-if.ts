import { addBills, type Bill, NO_BILL } from "../../accounting/prices/charge.ts";
import { sum } from "../../core/sum.ts";
import type { Request, Session } from "../../logs/session.ts";
import type { WhatIf } from "../findings.ts";
import { billPrompts, openSimulator, type Prompt, type Rates } from "./bill.ts";
import { recordedBill } from "./pricing.ts";
import { type Context, mayChange, type Policy, type Replay, replay } from "./replay.ts";
import type { AsSent } from "./spending.ts";

/** A session as it happened, at one price. Every what-if is set against it. */
export interface Baseline extends Context {
  /** Each conversation, with the input bill of its counted requests. */
  readonly sent: readonly (AsSent & { readonly bill: Bill })[];
  /** A request's input bill by the cache rules alone, and as it was paid. */
  simulated(request: Request): Bill;
  paid(request: Request): Bill;
}

export async function baselineOf(session: Session, rates: Rates, summaryTokens: number): Promise<Baseline> {
  const bills = new Map<Request, Bill>();
  const simulated = (request: Request): Bill => bills.get(request) ?? NO_BILL;
  const paid = (request: Request): Bill => rates(request).recorded ?? simulated(request);
  const sent: Baseline["sent"][number][] = [];
  for (const conversation of session.conversations) {
    const { prompts } = await replay(conversation, {}, { rates, summaryTokens });
    const simulate = openSimulator(conversation);
    for (const prompt of prompts) {
      const { terms, tariff, anchor } = rates(prompt.request);
      // A run's anchors are a simulation already, and an exact one.
      const exact = session.run && anchor && recordedBill({ ...anchor, outputTokens: 0 }, tariff);
      bills.set(prompt.request, exact ?? simulate(prompt, terms));
    }
    sent.push({ conversation, prompts, paid, bill: billPrompts(conversation, prompts, rates) });
  }
  return { rates, summaryTokens, sent, simulated, paid };
}

export type Tried = WhatIf & { readonly compactions: number };

const countCalls = (replays: readonly Replay[], ...purposes: Prompt["purpose"][]): number =>
  sum(replays, ({ prompts }) =>
    sum(prompts, ({ purpose, request }) => Number(request.isCounted && purposes.includes(purpose))),
  );

/**
 * Replays a session under a policy and bills it, on top of `common`, which no policy changes. Where that leaves edits
 * blind, it does so again with their re-reads.
 */
export async function whatIfOf(
  name: string,
  policy: Policy,
  baseline: Baseline,
  common: Bill,
): Promise<Tried> {
  const [plain, rereading]: [Replay[], Replay[]] = [[], []];
  let [bill, usdWithRereads] = [common, common.withCacheUsd];
  for (const { conversation, bill: asSent } of baseline.sent) {
    const billOf = async (replays: Replay[]): Promise<Bill> => {
      const replayed = await replay(conversation, policy, baseline, replays === rereading);
      replays.push(replayed);
      return replayed.isChanged ? billPrompts(conversation, replayed.prompts, baseline.rates) : asSent;
    };
    const isChanged = mayChange(conversation, policy, baseline.rates);
    const own = isChanged ? await billOf(plain) : asSent;
    bill = addBills(bill, own);
    usdWithRereads += (isChanged && plain.at(-1)?.blindEdits ? await billOf(rereading) : own).withCacheUsd;
  }
  return {
    strategy: name,
    inputTokens: bill.inputTokens,
    usd: bill.withCacheUsd,
    // Text that is put back can bring a compaction at a luckier moment, which is no merit of the re-read.
    usdWithRereads: Math.max(bill.withCacheUsd, usdWithRereads),
    noCacheUsd: bill.noCacheUsd,
    compactions: sum(plain, ({ compactions }) => compactions),
    helperCalls: countCalls(plain, "helper", "compaction"),
    blindEdits: sum(plain, ({ blindEdits }) => blindEdits),
    rereads: countCalls(rereading, "reread"),
    keepsConversation: plain.every(({ keepsConversation }) => keepsConversation),
    invalidatesThinking: plain.some(({ invalidatesThinking }) => invalidatesThinking),
  };
}
