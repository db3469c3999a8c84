import { inputTokensOf } from "../../conversation/chat-tokens.ts";
import { textOf } from "../../conversation/messages.ts";
import { asMessage, replyOf } from "../../conversation/reply.ts";
import type { Tokenizer } from "../../conversation/tokenizer.ts";
import { secondsAt } from "../../core/clock.ts";
import { DEFAULT_CACHE_MIN_PREFIX } from "../../core/defaults.ts";
import { sum } from "../../core/sum.ts";
import type { Call, Grade, Smoke } from "../../journal/events.ts";
import type { Attempt } from "../../journal/record.ts";
import type { Bill } from "../prices/charge.ts";
import { modelNamedBy } from "../prices/own-price.ts";
import { type Accounting, type Billed, billCalls } from "./bill-calls.ts";
import { billedIn } from "./billed.ts";
import { causeOf } from "./cause.ts";
import { type Conduct, conductOf } from "./conduct.ts";
import { type Dropped, droppedIn, firstHeldIn } from "./dropping.ts";
import { type FoundReread, findRereads } from "./rereads.ts";
import type { BilledUsage, Cause } from "./types.ts";

/** One answered request, counted and priced. */
export interface Charge extends Pick<Billed, "bills" | "problems"> {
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
  readonly rereads: readonly FoundReread[];
  readonly namedModel: string | undefined;
  readonly paid: BilledUsage | undefined;
}

/** One arm in one trial. */
export interface ArmTrial {
  readonly trial: number;
  readonly charges: readonly Charge[];
  readonly grades: readonly Grade[];
  /** One for each grade. */
  readonly conduct: readonly Conduct[];
  /** One for each grade. */
  readonly causes: readonly (Cause | undefined)[];
  /** One for each grade. */
  readonly firstHeldIn: readonly (string | undefined)[];
  readonly dropped: Dropped;
  /** In characters, by the name of the tool. */
  readonly longestResults: ReadonlyMap<string, number>;
  readonly toolsOffered: readonly string[];
  readonly smoke: Smoke | undefined;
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

function longestResults(calls: readonly Call[]): Map<string, number> {
  const [names, longest] = [new Map<string | undefined, string>(), new Map<string, number>()];
  for (const { calls: made = [], callId, content, role } of calls.flatMap(({ added }) => added)) {
    for (const { id, name } of made) names.set(id, name);
    const name = role === "tool" && names.get(callId);
    if (name) longest.set(name, Math.max(longest.get(name) ?? 0, content.length));
  }
  return longest;
}

export function armTrialOf(attempt: Attempt, arm: string, accounting: Accounting): ArmTrial {
  const { header, tokenizer } = accounting;
  const { cacheMinPrefix } = header.settings;
  const calls = attempt.calls.filter((call) => call.arm === arm);
  const bill = billCalls(accounting);
  const baseline = header.strategies[0]?.name;
  const rereadsIn = findRereads(attempt.calls.filter((call) => call.arm === baseline && arm !== baseline));
  const charges = calls.flatMap((call): Charge[] => {
    const { outcome: reply } = call;
    if (reply.kind !== "reply") return [];
    const stepIndex = header.scenario.stepIds.indexOf(call.step);
    const isHelper = call.purpose !== "step";
    const output = outputTokens(call, tokenizer);
    const { inputTokens, sharedTokens, bills, problems } = bill(
      call,
      secondsAt(stepIndex, header.settings),
      output,
    );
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
        rereads: isHelper ? [] : rereadsIn(call),
        namedModel: modelNamedBy(call, header),
        paid: attempt.backend.provider === "replay" ? undefined : billedIn(reply),
        bills,
        problems,
      },
    ];
  });
  const grades = attempt.grades.filter((grade) => grade.arm === arm);
  const toolSets = new Set(calls.map(({ tools }) => tools));
  return {
    trial: attempt.trial,
    charges,
    grades,
    conduct: grades.map((grade) => conductOf(grade, attempt, header)),
    causes: grades.map((grade) =>
      grade.passed ? undefined : causeOf(grade, attempt, header.settings.maxOutputTokens),
    ),
    firstHeldIn: grades.map((grade) =>
      grade.passed ? undefined : firstHeldIn(grade, attempt, header.scenario.stepIds),
    ),
    dropped: droppedIn(calls),
    longestResults: longestResults(calls),
    toolsOffered: [...toolSets].flatMap((tools = []) => tools.map(({ name }) => name)),
    smoke: attempt.smokes.find((smoke) => smoke.arm === arm),
  };
}
