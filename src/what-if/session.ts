import { billOf } from "../accounting/ledger.ts";
import { addBills, type Bill, NO_BILL, NO_USAGE } from "../accounting/prices/charge.ts";
import { sum } from "../core/sum.ts";
import type { LoggedSession } from "../logs/read-sessions.ts";
import type { LogOutcome } from "./advising/what-if-totals.ts";
import { modelName, UNKNOWN_MODEL } from "./names.ts";
import { type PricedCharge, priceCharge, requestsOf, usageOf } from "./pricing/recorded.ts";
import { quotedLines } from "./rewriting/quoted-lines.ts";
import type { Batch, PlanCosts, PricedCosts, Replayed } from "./session-costs.ts";
import type { Session, WhatIf } from "./types.ts";

/** Tokenizers differ by far less than this, so such an output count cannot be real. */
const PLACEHOLDER_SHARE = 0.5;
const LEAST_JUDGED_REPLY_TOKENS = 8;

/** One session, with all that the analysis of many needs of it. */
export interface Finished {
  readonly logged: LoggedSession;
  readonly replayed: Replayed;
  readonly session: Session;
  readonly recorded: Bill | undefined;
  /** For each price. */
  readonly charges: readonly (readonly PricedCharge[])[];
  readonly outcomes: readonly LogOutcome[];
  /** The what-ifs of the client's settings that were played. */
  readonly settings: readonly WhatIf[];
}

/** A reply's output, as recorded or else as counted locally. */
function outputOf({ charge, outputUsdPerToken }: PricedCharge): Bill {
  const outputTokens = charge.usage?.outputTokens ?? charge.replyTokens;
  const usd = outputTokens * outputUsdPerToken;
  return { ...NO_BILL, outputTokens, outputUsd: usd, noCacheUsd: usd, withCacheUsd: usd };
}

const total = (bills: readonly Bill[]): Bill => bills.reduce(addBills, NO_BILL);

/** What no history plan changes: the replies, and what was billed outside the conversation. */
const commonBill = (charges: readonly PricedCharge[]): Bill =>
  total(charges.map((each) => (each.charge.side && each.recorded) ?? outputOf(each)));

function whatIfOf({ plan, plain, rereading }: PlanCosts, common: Bill): WhatIf {
  const usd = plain.usd + common.withCacheUsd;
  return {
    strategy: plan.name,
    inputTokens: plain.inputTokens + common.inputTokens,
    usd,
    // Text that is put back can make a plan compact at a luckier moment, which is no merit of the re-read.
    usdWithRereads: Math.max(usd, rereading.usd + common.withCacheUsd),
    noCacheUsd: plain.noCacheUsd + common.noCacheUsd,
    helperCalls: plain.helperCalls,
    blindEdits: plain.blindEdits,
    rereads: rereading.rereads,
    keepsConversation: plain.keepsConversation,
    invalidatesThinking: plain.invalidatesThinking,
  };
}

function placeholdersIn(charges: readonly PricedCharge[]): Session["placeholderOutputs"] {
  // A closing total has already made up for them.
  const short = charges.some(({ charge }) => charge.side?.sums === 0)
    ? []
    : charges.flatMap(({ charge: { usage, replyTokens }, outputUsdPerToken }) =>
        usage &&
        replyTokens >= LEAST_JUDGED_REPLY_TOKENS &&
        usage.outputTokens < replyTokens * PLACEHOLDER_SHARE
          ? [{ tokens: replyTokens - usage.outputTokens, outputUsdPerToken }]
          : [],
      );
  return {
    requests: short.length,
    tokens: sum(short, ({ tokens }) => tokens),
    usd: sum(short, ({ tokens, outputUsdPerToken }) => tokens * outputUsdPerToken),
  };
}

function busiestModel({ charges }: LoggedSession): string {
  const input = new Map<string | undefined, number>();
  for (const { asked, usage } of charges)
    input.set(asked.model, (input.get(asked.model) ?? 0) + (usage?.inputTokens ?? 1));
  const [busiest] = [...input].sort(([, a], [, b]) => b - a);
  return busiest ? modelName(busiest[0]) : UNKNOWN_MODEL;
}

/** With no messages to go by, a side bill is simulated as uncached. */
const uncached = ({ recorded = NO_BILL }: PricedCharge): Bill => ({
  ...billOf(
    { ...NO_USAGE, inputTokens: recorded.inputTokens, outputTokens: recorded.outputTokens },
    undefined,
  ),
  withCacheUsd: recorded.noCacheUsd,
});

export function finishSession(
  logged: LoggedSession,
  name: string,
  replayed: Replayed,
  batch: Batch,
): Finished {
  const { fit } = replayed;
  const charges = batch.pricings.map((pricing) =>
    logged.charges.map((charge) => priceCharge(charge, pricing, pricing === batch.ownPricing)),
  );
  const totalsOnly = logged.charges.every(({ side }) => side);
  const edits =
    replayed.edits + sum(logged.charges, ({ side }) => side?.calls?.filter(quotedLines).length ?? 0);
  const commons = charges.map(commonBill);

  const outcomes = charges.map((priced, index): LogOutcome => {
    const [costs, common] = [replayed.costs[index] as PricedCosts, commons[index] as Bill];
    const pricedRequests = priced.filter(({ charge, isPriced }) => isPriced && !charge.side).length;
    return {
      fit,
      doubt: fit.inputUsd.recorded === 0 ? "no usage" : costs.hasUnknownCache ? "unknown cache" : undefined,
      isAnchored: costs.isAnchored,
      pricedRequests,
      edits,
      baselineUsd: costs.baseline.usd + common.withCacheUsd,
      whatIf: pricedRequests > 0 ? costs.strategies.map((each) => whatIfOf(each, common)) : [],
    };
  });

  const [primary = []] = charges;
  const bills = primary.flatMap(({ recorded }) => recorded ?? []);
  const recorded = bills.length > 0 ? total(bills) : undefined;
  const simulated = total([
    replayed.simulated,
    ...primary.map((each) => (each.charge.side ? uncached(each) : outputOf(each))),
  ]);
  const { whatIf } = outcomes[0] as LogOutcome;
  const isPriced = primary.some((each) => each.isPriced);
  const session: Session = {
    source: logged.source,
    name,
    format: logged.format,
    model: busiestModel(logged),
    requests: sum(logged.charges, requestsOf),
    unpricedRequests: sum(primary, (each) => (each.isPriced ? 0 : requestsOf(each.charge))),
    edits,
    totalsOnly,
    recorded: recorded ? usageOf(recorded) : null,
    recordedUsd: recorded && isPriced ? recorded.withCacheUsd : null,
    simulated: usageOf(simulated),
    simulatedUsd: isPriced && !totalsOnly ? simulated.withCacheUsd : null,
    placeholderOutputs: placeholdersIn(primary),
    fit,
    whatIf,
    cacheBreaks: replayed.cacheBreaks,
    passedOver: Object.fromEntries(logged.passedOver),
  };
  batch.spending.add(
    "output",
    sum(primary, (each) => (each.charge.side ? 0 : outputOf(each).outputUsd)),
  );
  batch.spending.add(
    "side",
    sum(primary, (each) => (each.charge.side ? (each.recorded?.withCacheUsd ?? 0) : 0)),
  );
  const settings = replayed.costs[0]?.settings.map((each) => whatIfOf(each, commons[0] as Bill)) ?? [];
  return { logged, replayed, session, recorded, charges, outcomes, settings };
}
