import type { ArmTrial, Charge } from "../../../accounting/results/arm-trial.ts";
import { explainFailure } from "../../../accounting/results/failures.ts";
import type { Results } from "../../../accounting/results/types.ts";
import { formatCount } from "../../../core/format.ts";
import { plural } from "../../../core/text.ts";
import type { Call } from "../../../journal/events.ts";
import type { Attempt } from "../../../journal/record.ts";
import { shown } from "../markup.ts";
import type { Cell } from "./cells.ts";
import type { FindPrefixEnd } from "./prefix.ts";

// viewer.js reads these shapes. A number that stands for a text is its place in the page's store.

interface CallDetail {
  readonly title: string;
  readonly note: string;
  readonly shading?: "cached" | "eligible";
  readonly sent?: {
    /** A letter for each message: system, user or assistant. */
    readonly roles: string;
    readonly texts: readonly number[];
    readonly shadedMessages: number;
    readonly shadedCharacters: number;
  };
  readonly reply?: number;
}

export interface Detail {
  readonly reason?: number;
  readonly calls: readonly CallDetail[];
  readonly diff?: number;
  readonly output?: number;
}

export interface ArmInTrial {
  readonly attempt: Attempt;
  /** The name in the journal, which a page without content may not show. */
  readonly armKey: string;
  readonly armTrial: ArmTrial;
}

export interface DetailSources {
  readonly results: Results;
  readonly findPrefixEnd: FindPrefixEnd;
  /** Undefined for a page without content. It is the only way for a text to enter a detail. */
  readonly store: ((text: string) => number) | undefined;
}

/** Why a cell failed in a trial, in words that may quote code. */
export function failureOf(
  { arm: { variant }, stepIndex }: Cell,
  trial: number,
  { run }: Results,
): string | undefined {
  if (stepIndex === undefined) return variant.trials[trial]?.smokeReason;
  const step = variant.steps[trial * variant.stepsTotal + stepIndex];
  return step && !step.passed ? explainFailure(step, run.measuresModel) : undefined;
}

function cacheUse(
  { bills, cacheEligibleTokens: eligible }: Charge,
  { prices: [card], run }: Results,
): { tokens: number; shading?: CallDetail["shading"]; note: string } {
  const read = bills[0]?.cacheReadTokens ?? 0;
  const cache = `the simulated cache of ${card?.name}`;
  if (read > 0) {
    return {
      tokens: read,
      shading: "cached",
      note: `The first ${formatCount(read)} are read from ${cache}.`,
    };
  }
  if (eligible === 0) return { tokens: 0, note: `None is read from ${cache}.` };
  const minimum = run.settings.cacheMinPrefix ?? card?.cache?.minPrefixTokens ?? 0;
  const cause = !card?.cache
    ? "its cache rules are not known"
    : eligible < minimum
      ? `that is under its minimum of ${formatCount(minimum)}`
      : "it holds no live entry that it can use for them";
  const note = `The first ${formatCount(eligible)} repeat the previous request, but are only cache-eligible: ${cache} reads none, as ${cause}.`;
  return { tokens: eligible, shading: "eligible", note };
}

function callDetail(
  { purpose, messages, outcome }: Call,
  charge: Charge | undefined,
  { results, findPrefixEnd, store }: DetailSources,
): CallDetail {
  const title = purpose === "step" ? "What was sent" : `Helper call: ${purpose}`;
  const use = charge && cacheUse(charge, results);
  const note = charge
    ? `${plural(charge.inputTokens, "input token")}. ${use?.note} The reply has ${plural(charge.outputTokens, "token")}.`
    : "Refused as too long, so neither counted nor billed.";
  if (!store) return { title, note };
  const end = findPrefixEnd(messages, use?.tokens ?? 0);
  const sent = {
    roles: messages.map(({ role }) => role[0]).join(""),
    texts: messages.map(({ content }) => store(content)),
    shadedMessages: end.messages,
    shadedCharacters: shown(end.text).length,
  };
  const reply = outcome.kind === "reply" ? store(outcome.text) : undefined;
  return { title, note, shading: use?.shading, sent, reply };
}

/** What a cell opens to in one trial. */
export function detailOf(
  cell: Cell,
  trial: number,
  { attempt, armKey, armTrial }: ArmInTrial,
  sources: DetailSources,
): Detail {
  const { results, store } = sources;
  const stored = (text: string | undefined): number | undefined =>
    text === undefined ? undefined : store?.(text);
  const reason = stored(failureOf(cell, trial, results));
  if (cell.stepIndex === undefined) return { reason, calls: [], output: stored(armTrial.smoke?.output) };

  const charges = armTrial.charges.filter(({ stepIndex }) => stepIndex === cell.stepIndex);
  const calls = attempt.calls
    .filter(({ arm, step }) => arm === armKey && step === cell.stepName)
    .map((call) => callDetail(call, call.outcome.kind === "reply" ? charges.shift() : undefined, sources));
  const grade = armTrial.grades[cell.stepIndex];
  return { reason, calls, diff: stored(grade?.diff), output: stored(grade?.output) };
}
