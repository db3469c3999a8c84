import { callTokens } from "../accounting/results/arm-trial.ts";
import { billedIn } from "../accounting/results/billed.ts";
import {
  type Evidence,
  type Score,
  scoreOf,
  trialsStillExpected,
  weigh,
} from "../accounting/results/evidence.ts";
import { formatCount, formatUsd } from "../core/format.ts";
import { sum } from "../core/sum.ts";
import { plural } from "../core/text.ts";
import type { Attempt } from "../journal/record.ts";
import type { RunContext } from "./context.ts";

const FORECAST_EVERY_TRIALS = 5;

/** All that is kept of a finished trial, so that memory stays level over a long run. */
export interface Tally {
  readonly trial: number;
  /** In the order of the strategies. */
  readonly scores: readonly Score[];
  readonly tokens: number;
  readonly billedUsd: number;
  readonly durationMs: number;
}

export function tallyOf({ trial, calls, grades }: Attempt, { strategies, tokenizer }: RunContext): Tally {
  return {
    trial,
    scores: strategies.map(({ name }) => scoreOf(grades.filter(({ arm }) => arm === name))),
    tokens: sum(calls, (call) => callTokens(call, tokenizer)),
    billedUsd: sum(calls, ({ outcome }) => billedIn(outcome)?.usd ?? 0),
    durationMs: sum(calls, (call) => call.durationMs),
  };
}

/** The evidence on each variant whose verdict more trials could still settle. */
function openQuestions(tallies: readonly Tally[], { header, responder }: RunContext): Evidence[] {
  const inOrder = tallies.toSorted((a, b) => a.trial - b.trial);
  const [baseline = [], ...variants] = header.strategies.map((_, arm) =>
    inOrder.flatMap(({ scores }) => scores[arm] ?? []),
  );
  return variants
    .map((variant) => ({ header, measuresModel: responder.backend.measuresModel, baseline, variant }))
    .filter((evidence) => !weigh(evidence).final);
}

export function isSettled(tallies: readonly Tally[], context: RunContext): boolean {
  return tallies.length > 0 && openQuestions(tallies, context).length === 0;
}

/** True where no number of trials can give a verdict, so that one is enough. */
export function cannotGiveVerdict(context: RunContext): boolean {
  return openQuestions([], context).length === 0;
}

export const meanTokens = (tallies: readonly Tally[]): number =>
  sum(tallies, ({ tokens }) => tokens) / (tallies.length || 1);

export const meanUsd = (tallies: readonly Tally[]): number =>
  sum(tallies, ({ billedUsd }) => billedUsd) / (tallies.length || 1);

/** After every fifth trial: what a verdict is expected to take. */
export function forecast(
  tallies: readonly Tally[],
  context: RunContext,
  maxTrials: number,
  concurrency: number,
): string | undefined {
  if (tallies.length % FORECAST_EVERY_TRIALS !== 0) return undefined;
  const expected = openQuestions(tallies, context).map(trialsStillExpected);
  if (expected.length === 0) return undefined;

  const allowed = maxTrials - tallies.length;
  const needed = Math.max(...expected.map((trials) => trials ?? Number.POSITIVE_INFINITY));
  const trials = Math.min(needed, allowed);
  const minutes =
    (trials * sum(tallies, ({ durationMs }) => durationMs)) / tallies.length / concurrency / 60_000;
  const limit = needed > allowed ? " That reaches --max-trials, probably without a verdict." : "";
  return (
    `After ${plural(tallies.length, "trial")}, expect about ${plural(trials, "more trial")}, ` +
    `${formatCount(trials * meanTokens(tallies))} tokens${context.purse ? `, ${formatUsd(trials * meanUsd(tallies))}` : ""} and ${plural(Math.max(1, Math.round(minutes)), "minute")}.${limit}`
  );
}
