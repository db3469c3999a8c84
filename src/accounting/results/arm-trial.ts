import { requestTokens, sharedPrefixTokens } from "../../conversation/chat-tokens.ts";
import type { Tokenizer } from "../../conversation/tokenizer.ts";
import { DEFAULT_CACHE_MIN_PREFIX } from "../../core/defaults.ts";
import type { PriceCard } from "../../core/price-card.ts";
import { sum } from "../../core/sum.ts";
import type { Call, Grade, Header, Smoke } from "../../journal/events.ts";
import type { Attempt } from "../../journal/record.ts";
import { type Bill, billRequests } from "../cache/bill.ts";

/** One answered request, counted and priced. */
export interface Charge {
  readonly stepIndex: number;
  readonly isHelper: boolean;
  readonly inputTokens: number;
  readonly outputTokens: number;
  readonly providerInputTokens: number | undefined;
  readonly outputCountedLocally: boolean;
  readonly cacheEligibleTokens: number;
  readonly cacheQualifiedTokens: number;
  /** One for each price. */
  readonly bills: readonly Bill[];
}

/** One arm in one trial. */
export interface ArmTrial {
  readonly trial: number;
  readonly charges: readonly Charge[];
  readonly grades: readonly Grade[];
  readonly smoke: Smoke | undefined;
}

export interface Accounting {
  readonly header: Header;
  readonly prices: readonly PriceCard[];
  readonly tokenizer: Tokenizer;
}

export const billed = (charges: readonly Charge[], priceIndex: number, field: keyof Bill): number =>
  sum(charges, ({ bills }) => bills[priceIndex]?.[field] ?? 0);

function outputTokens({ outcome }: Call, tokenizer: Tokenizer): number {
  if (outcome.kind !== "reply") return 0;
  // A server that counts nothing may report zero for a reply that plainly has tokens.
  return outcome.outputTokens || tokenizer.count(outcome.text);
}

/** Input and output of a call; nothing for one that was refused. */
export function callTokens(call: Call, tokenizer: Tokenizer): number {
  return call.outcome.kind === "reply"
    ? requestTokens(call.messages, tokenizer) + outputTokens(call, tokenizer)
    : 0;
}

export function armTrialOf(
  attempt: Attempt,
  arm: string,
  { header, prices, tokenizer }: Accounting,
): ArmTrial {
  const { cacheMinPrefix, thinkTimeSeconds } = header.settings;
  const requests = attempt.calls.flatMap((call) => {
    if (call.arm !== arm || call.outcome.kind !== "reply") return [];
    const stepIndex = header.scenario.stepIds.indexOf(call.step);
    // The clock is declared, not measured: slow local inference would expire every cache entry.
    const atSeconds = stepIndex * thinkTimeSeconds;
    return [
      { ...call, reply: call.outcome, stepIndex, atSeconds, outputTokens: outputTokens(call, tokenizer) },
    ];
  });
  const billsByPrice = prices.map((card) => billRequests(requests, card, tokenizer, cacheMinPrefix));

  const charges = requests.map(({ messages, reply, ...request }, index): Charge => {
    const previous = requests[index - 1];
    const eligible = previous ? sharedPrefixTokens(previous.messages, messages, tokenizer) : 0;
    return {
      stepIndex: request.stepIndex,
      isHelper: request.purpose !== "step",
      inputTokens: requestTokens(messages, tokenizer),
      outputTokens: request.outputTokens,
      providerInputTokens: reply.inputTokens,
      outputCountedLocally: reply.outputTokens !== request.outputTokens,
      cacheEligibleTokens: eligible,
      cacheQualifiedTokens: eligible >= (cacheMinPrefix ?? DEFAULT_CACHE_MIN_PREFIX) ? eligible : 0,
      bills: billsByPrice.map((bills) => bills[index] as Bill),
    };
  });
  return {
    trial: attempt.trial,
    charges,
    grades: attempt.grades.filter((grade) => grade.arm === arm),
    smoke: attempt.smokes.find((smoke) => smoke.arm === arm),
  };
}
