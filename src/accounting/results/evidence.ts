import { isSampled } from "../../core/sampling.ts";
import { plural } from "../../core/text.ts";
import type { Grade, Header } from "../../journal/events.ts";
import { mean } from "../statistics/sample.ts";
import { expectedFurtherTrials, judge, type Verdict } from "../statistics/verdict.ts";

/** What one arm achieved in one trial. */
export interface Score {
  readonly share: number;
  readonly overflowed: boolean;
}

/** A variant's and the baseline's scores in the same trials, in trial order. */
export interface Evidence {
  readonly header: Header;
  readonly measuresModel: boolean;
  readonly baseline: readonly Score[];
  readonly variant: readonly Score[];
}

export interface Finding {
  readonly verdict: Verdict;
  readonly reason: string;
  /** More trials would be wasted. */
  readonly final: boolean;
}

/** After this many trials in which the baseline passed nothing, `--trials auto` gives up. */
const FUTILE_TRIALS = 5;

export function scoreOf(grades: readonly Grade[]): Score {
  return {
    share: grades.filter(({ passed }) => passed).length / grades.length,
    overflowed: grades.some(({ overflow }) => overflow),
  };
}

const differencesOf = ({ baseline, variant }: Evidence): number[] =>
  variant.map(({ share }, trial) => share - (baseline[trial]?.share ?? 0));

const testOf = ({ settings, strategies }: Header): { margin: number; alpha: number } => ({
  margin: settings.margin,
  alpha: settings.alpha / (strategies.length - 1),
});

export function weigh(evidence: Evidence): Finding {
  const { header, measuresModel, baseline, variant } = evidence;
  const inconclusive = (reason: string, final: boolean): Finding => ({
    verdict: "inconclusive",
    reason,
    final,
  });
  if (!measuresModel) return inconclusive("an offline run measures no model", true);
  if (!isSampled({ ...header, model: header.firstBackend.model }))
    return inconclusive("at temperature 0, repeated trials are not new samples", true);
  if (baseline.every(({ share }) => share === 0)) {
    return inconclusive(
      "the baseline passed nothing, so matching it shows nothing",
      baseline.length >= FUTILE_TRIALS,
    );
  }

  const { verdict, decidedAtTrial = 0 } = judge(differencesOf(evidence), testOf(header));
  const margin = `${header.settings.margin} of the steps`;
  const after = `clear after ${plural(decidedAtTrial, "trial")}`;
  if (verdict === "inconclusive")
    return inconclusive(`${plural(baseline.length, "trial")} cannot tell yet`, false);
  if (verdict === "fail")
    return { verdict, reason: `worse than the baseline by more than ${margin}, ${after}`, final: true };
  if (mean(baseline.map(({ share }) => share)) <= header.settings.margin) {
    return inconclusive(
      "the baseline passed no more than the margin, so even passing nothing would be no worse",
      true,
    );
  }
  if ([...baseline, ...variant].some(({ overflowed }) => overflowed)) {
    return inconclusive("a request overflowed, so the arms did not answer the same steps", true);
  }
  return { verdict, reason: `no worse than the baseline, within ${margin}, ${after}`, final: true };
}

export function trialsStillExpected(evidence: Evidence): number | undefined {
  return expectedFurtherTrials(differencesOf(evidence), testOf(evidence.header));
}
