import { inputTokensOf } from "../../conversation/chat-tokens.ts";
import { textOf } from "../../conversation/messages.ts";
import { asMessage, replyOf } from "../../conversation/reply.ts";
import type { Tokenizer } from "../../conversation/tokenizer.ts";
import { DEFAULT_CACHE_MIN_PREFIX } from "../../core/defaults.ts";
import type { PriceCard } from "../../core/price-card.ts";
import { sum } from "../../core/sum.ts";
import type { Call, Grade, Header, Smoke } from "../../journal/events.ts";
import type { Attempt } from "../../journal/record.ts";
import { countExchanges } from "../count-exchanges.ts";
import type { Bill } from "../prices/charge.ts";
import { type Conduct, conductOf } from "./conduct.ts";
import { countRereads } from "./rereads.ts";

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
  /** The tools that the reply called, by name. */
  readonly toolCalls: readonly string[];
  /** Among the tool results that this request was the first to hold. */
  readonly rereads: number;
  /** One for each price. */
  readonly bills: readonly Bill[];
}

/** One arm in one trial. */
export interface ArmTrial {
  readonly trial: number;
  readonly charges: readonly Charge[];
  readonly grades: readonly Grade[];
  /** One for each grade. */
  readonly conduct: readonly Conduct[];
  readonly toolsOffered: readonly string[];
  readonly smoke: Smoke | undefined;
}

export interface Accounting {
  readonly header: Header;
  readonly prices: readonly PriceCard[];
  readonly tokenizer: Tokenizer;
}

export const billed = (charges: readonly Charge[], priceIndex: number, field: keyof Bill): number =>
  sum(charges, ({ bills }) => bills[priceIndex]?.[field] ?? 0);

/** More than any model gives in one reply, thinking included. */
export const MAX_BELIEVED_OUTPUT_TOKENS = 200_000;

function outputTokens({ outcome }: Call, tokenizer: Tokenizer): number {
  if (outcome.kind !== "reply") return 0;
  // A server that counts nothing may report zero for a reply that plainly has tokens.
  const { outputTokens: reported = 0 } = outcome;
  return reported > 0 && reported <= MAX_BELIEVED_OUTPUT_TOKENS
    ? reported
    : tokenizer.count(textOf(asMessage(outcome)));
}

/** Input and output of a call; nothing for one that was refused. */
export function callTokens(call: Call, tokenizer: Tokenizer): number {
  return call.outcome.kind === "reply" ? inputTokensOf(call, tokenizer) + outputTokens(call, tokenizer) : 0;
}

export function armTrialOf(
  attempt: Attempt,
  arm: string,
  { header, prices, tokenizer }: Accounting,
): ArmTrial {
  const { cacheMinPrefix, thinkTimeSeconds } = header.settings;
  const count = countExchanges(prices, tokenizer, cacheMinPrefix);
  const rereadsIn = countRereads();
  const charges = attempt.calls.flatMap((call): Charge[] => {
    const { outcome: reply } = call;
    if (call.arm !== arm || reply.kind !== "reply") return [];
    const stepIndex = header.scenario.stepIds.indexOf(call.step);
    const isHelper = call.purpose !== "step";
    const output = outputTokens(call, tokenizer);
    // The clock is declared, not measured: slow local inference would expire every cache entry.
    const { inputTokens, sharedTokens, bills } = count(call, stepIndex * thinkTimeSeconds, output);
    return [
      {
        stepIndex,
        isHelper,
        inputTokens,
        outputTokens: output,
        providerInputTokens: reply.inputTokens,
        outputCountedLocally: reply.outputTokens !== output,
        cacheEligibleTokens: sharedTokens,
        cacheQualifiedTokens: sharedTokens >= (cacheMinPrefix ?? DEFAULT_CACHE_MIN_PREFIX) ? sharedTokens : 0,
        toolCalls: (replyOf(call)?.calls ?? []).map(({ name }) => name),
        rereads: isHelper ? 0 : rereadsIn(call),
        bills,
      },
    ];
  });
  const grades = attempt.grades.filter((grade) => grade.arm === arm);
  const toolSets = new Set(attempt.calls.filter((call) => call.arm === arm).map(({ tools }) => tools));
  return {
    trial: attempt.trial,
    charges,
    grades,
    conduct: grades.map((grade) => conductOf(grade, attempt, header)),
    toolsOffered: [...toolSets].flatMap((tools = []) => tools.map(({ name }) => name)),
    smoke: attempt.smokes.find((smoke) => smoke.arm === arm),
  };
}
