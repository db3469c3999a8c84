import type { Bill } from "../accounting/prices/charge.ts";
import type { PriceCard } from "../core/price-card.ts";
import type { Stretch } from "../logs/types.ts";
import { fullHistory } from "../strategies/history/full.ts";
import { type Account, enterRequest, modelName, openAccount, type Paid } from "./account.ts";
import { createArm, type NamedHistory, type Played } from "./arm.ts";
import { createAttribution } from "./attribution.ts";
import { type CompleteOutput, outputCompleter } from "./complete-output.ts";
import { followConversation, type TimedMoment } from "./conversation.ts";
import type { Counter } from "./counter.ts";
import type { LogOutcome } from "./outcome.ts";
import { type Pricing, recordedBill } from "./pricing.ts";
import type { SpendingBook } from "./spending.ts";
import { addPlayed, addToFit, logOutcome, NO_FIT, NO_TOTAL, type PricedArm } from "./tally.ts";

/** What all the logs of one analysis share. */
export interface Batch {
  readonly strategies: readonly NamedHistory[];
  /** Each request as its own model. The simulator's error is measured under it. */
  readonly ownPricing: Pricing;
  readonly pricings: readonly [Pricing, ...Pricing[]];
  readonly counter: Counter;
  readonly summaryTokens: number;
  readonly sinceMs: number | undefined;
  /** Every request so far. One that was counted can still learn its output from a later copy. */
  readonly seenIds: Map<string, CompleteOutput | undefined>;
  readonly spending: SpendingBook;
  /** Filled with the cards that were used. */
  readonly cards: Set<PriceCard>;
  readonly unpricedModels: Set<string>;
}

export interface ReplayedLog {
  readonly account: Account;
  readonly simulated: Bill;
  /** One for each of the batch's pricings. */
  readonly outcomes: readonly LogOutcome[];
  readonly copiedRequests: number;
  readonly earlierRequests: number;
}

interface Conversation {
  readonly follow: ReturnType<typeof followConversation>;
  readonly arms: ReadonlyMap<PricedArm, ReturnType<typeof createArm>>;
  previous: Paid | undefined;
}

const AS_LOGGED: NamedHistory = { name: "full", history: fullHistory };

export interface Replay {
  add(stretch: Stretch, format: string): Promise<void>;
  /** Frees the conversations. */
  close(): void;
  /** Final only once every file has been read. */
  result(): ReplayedLog;
}

/** Replays one file. Requests that are copies, or too early, still fill the history and the cache, but are not counted. */
export function replayLog(source: string, modifiedMs: number, batch: Batch): Replay {
  const pricedArms: PricedArm[] = [];
  function pricedArmFor(strategy: NamedHistory, pricing: Pricing): PricedArm {
    const known = pricedArms.find(
      (priced) => priced.strategy.history === strategy.history && priced.pricing === pricing,
    );
    const priced = known ?? { strategy, pricing, total: NO_TOTAL };
    if (!known) pricedArms.push(priced);
    return priced;
  }
  const own = pricedArmFor(AS_LOGGED, batch.ownPricing);
  const primary = pricedArmFor(AS_LOGGED, batch.pricings[0]);
  const byPricing = batch.pricings.map((pricing) => ({
    baseline: pricedArmFor(AS_LOGGED, pricing),
    strategies: batch.strategies.map((strategy) => ({
      name: strategy.name,
      priced: pricedArmFor(strategy, pricing),
    })),
  }));

  const account = openAccount();
  const books = { account, pricedArms, primary, spending: batch.spending };
  const conversations = new Map<string, Conversation>();
  let fit = NO_FIT;
  let position = 1;
  let copiedRequests = 0;
  let earlierRequests = 0;

  function conversationOf(thread: string, format: string): Conversation {
    const conversation = conversations.get(thread) ?? {
      follow: followConversation(format, batch.counter),
      arms: new Map(pricedArms.map((priced) => [priced, createArm(priced.strategy, priced.pricing, batch)])),
      previous: undefined,
    };
    conversations.set(thread, conversation);
    return conversation;
  }

  function isCounted({ request, asked }: TimedMoment): boolean {
    const isCopy = request.ids.some((id) => batch.seenIds.has(id));
    const isEarly = (asked.atMs ?? modifiedMs) < (batch.sinceMs ?? Number.NEGATIVE_INFINITY);
    for (const id of request.ids) {
      if (!batch.seenIds.has(id)) batch.seenIds.set(id, undefined);
      else if (request.usage) batch.seenIds.get(id)?.(request.usage.outputTokens);
    }
    if (isCopy) copiedRequests++;
    else if (isEarly) earlierRequests++;
    return !isCopy && !isEarly;
  }

  async function add(stretch: Stretch, format: string): Promise<void> {
    const conversation = conversationOf(stretch.thread, format);
    const attribution = createAttribution();
    // A reply with no usage, among others that have it, was never billed.
    const hasUsage = stretch.requests.some(({ usage }) => usage);
    for (const moment of conversation.follow(stretch, position)) {
      const { asked, request } = moment;
      const counts = isCounted(moment) && (!hasUsage || request.usage !== undefined);
      batch.counter.expect(moment.newest);
      const played = new Map<PricedArm, Played>();
      for (const [priced, arm] of conversation.arms) {
        const result = await arm(moment);
        played.set(priced, result);
        if (counts) priced.total = addPlayed(priced.total, result);
        if (counts && result.terms.card && batch.pricings.includes(priced.pricing))
          batch.cards.add(result.terms.card);
      }

      const [asOwn, asPrimary] = [played.get(own), played.get(primary)] as [Played, Played];
      const bill = request.usage ? recordedBill(request.usage, primary.pricing, asked) : asPrimary.bill;
      const paid = { bill, terms: asPrimary.terms, rules: (request.usage ? asOwn : asPrimary).terms.rules };
      attribution.carry(asPrimary.blocks, asPrimary.unchangedBlocks);
      if (counts) {
        attribution.charge(bill);
        batch.spending.addOutput(bill.outputUsd);
        enterRequest(account, source, moment, paid, conversation.previous);
        if (!paid.terms.card) batch.unpricedModels.add(modelName(asked.model));
        if (request.usage) {
          // A model with no price of its own is judged at the price that was asked for.
          const [simulated, pricing] = asOwn.terms.card
            ? [asOwn.bill, own.pricing]
            : [asPrimary.bill, primary.pricing];
          fit = addToFit(fit, simulated, recordedBill(request.usage, pricing, asked), moment.afterCompaction);
          const complete = outputCompleter(moment, bill, books);
          for (const id of request.ids) batch.seenIds.set(id, complete);
        }
      }
      conversation.previous = paid;
    }
    position += stretch.requests.length;
    batch.spending.addInput(source, attribution.close());
  }

  function result(): ReplayedLog {
    const outcomes = byPricing.map(({ baseline, strategies }) =>
      logOutcome(
        fit,
        baseline === own,
        baseline.total,
        strategies.map(({ name, priced }) => ({ name, total: priced.total })),
      ),
    );
    return { account, simulated: primary.total.bill, outcomes, copiedRequests, earlierRequests };
  }

  return { add, close: () => conversations.clear(), result };
}
