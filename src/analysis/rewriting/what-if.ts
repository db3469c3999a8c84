import { addBills, type Bill } from "../../accounting/prices/charge.ts";
import { sum } from "../../core/sum.ts";
import type { Prompt } from "../measuring/blocks.ts";
import type { SizedSession } from "../measuring/measure.ts";
import { price } from "../pricing/price.ts";
import type { Rate } from "../pricing/rates.ts";
import type { WhatIf } from "../types.ts";
import type { Rewrite, RewriteContext } from "./rewrite.ts";

/** A session's terms at one price. */
export interface WhatIfTerms extends RewriteContext {
  readonly rates: readonly Rate[];
  /** What no rewrite changes: the replies, and the calls outside the conversation. */
  readonly common: Bill;
  /** The whole bill with no rewrite. */
  readonly asRecorded: Bill;
}

/** The sum of `start` and the counted requests' bills. */
export function countedBill({ conversations }: SizedSession, bills: readonly Bill[], start: Bill): Bill {
  let total = start;
  for (const { sized } of conversations)
    for (const { index, request } of sized)
      if (request.isCounted) total = addBills(total, bills[index] as Bill);
  return total;
}

const countCalls = ({ conversations }: SizedSession, ...purposes: Prompt["purpose"][]): number =>
  sum(conversations, ({ prompts, requests }) =>
    sum(prompts, ({ purpose, turn }) =>
      Number(purpose !== "logged" && purposes.includes(purpose) && requests[turn]?.isCounted),
    ),
  );

/** Rewrites a session and prices it. Where that leaves edits blind, it does so again with their re-reads. */
export async function whatIfOf(
  name: string,
  rewrite: Rewrite,
  session: SizedSession,
  terms: WhatIfTerms,
): Promise<WhatIf> {
  async function attempt(withoutRereads?: SizedSession) {
    const rewritten = await rewrite(session, { ...terms, withoutRereads });
    const bill =
      rewritten === session
        ? terms.asRecorded
        : countedBill(session, price(rewritten, terms.rates), terms.common);
    const losses = rewritten.conversations.flatMap(({ losses }) => losses ?? []);
    return {
      rewritten,
      bill,
      losses,
      helperCalls: countCalls(rewritten, "helper", "compaction"),
      rereads: countCalls(rewritten, "reread"),
    };
  }
  const plain = await attempt();
  const { bill, losses } = plain;
  const blindEdits = sum(losses, (each) => each.blindEdits);
  const rereading = blindEdits > 0 ? await attempt(plain.rewritten) : plain;
  return {
    strategy: name,
    inputTokens: bill.inputTokens,
    usd: bill.withCacheUsd,
    // Text that is put back can bring a compaction at a luckier moment, which is no merit of the re-read.
    usdWithRereads: Math.max(bill.withCacheUsd, rereading.bill.withCacheUsd),
    noCacheUsd: bill.noCacheUsd,
    helperCalls: plain.helperCalls,
    blindEdits,
    rereads: rereading.rereads,
    keepsConversation: losses.every((each) => each.keepsConversation),
    invalidatesThinking: losses.some((each) => each.invalidatesThinking),
  };
}
