import { formatMean } from "../../core/format.ts";
import { isSampled } from "../../core/sampling.ts";
import { sum } from "../../core/sum.ts";
import { savingInterval } from "../statistics/intervals.ts";
import { type ArmTrial, billed, type Charge } from "./arm-trial.ts";
import type { Accounting } from "./bill-calls.ts";
import { scoreOf, weigh } from "./evidence.ts";
import type { CostSaving, Interval, Saving, Variant } from "./types.ts";
import { hasOverflowed } from "./variant.ts";

export interface Arm {
  readonly variant: Variant;
  readonly armTrials: readonly ArmTrial[];
}

function stepsBeforeOverflow({ grades }: ArmTrial): number {
  const first = grades.findIndex(({ overflow }) => overflow);
  return first < 0 ? grades.length : first;
}

const smokesPassed = ({ trials }: Variant): number => trials.filter(({ smokePassed }) => smokePassed).length;

/** Why the variant is not at parity with the baseline, or null if it is. */
function parityNote(baseline: Variant, variant: Variant): string | null {
  const overflowed = [baseline, variant].filter(hasOverflowed);
  const problems = [
    baseline.stepsPassed === 0 &&
      (variant.stepsPassed === 0 ? "neither arm passed anything" : "the baseline passed nothing"),
    variant.stepsPassed < baseline.stepsPassed
      ? `it did worse, passing ${formatMean(variant.stepsPassed)} of ${variant.stepsTotal} steps against ${formatMean(baseline.stepsPassed)}`
      : smokesPassed(variant) < smokesPassed(baseline) && "it did worse on the smoke test",
    overflowed.length > 0 && `${overflowed.map(({ name }) => name).join(" and ")} overflowed`,
  ];
  return problems.filter(Boolean).join(", and ") || null;
}

function keepsLosing(baseline: Arm, arm: Arm, stepIds: readonly string[]): Saving["keepsLosing"] {
  return stepIds.flatMap((id, step) => {
    const winnable = arm.armTrials.filter((_, trial) => baseline.armTrials[trial]?.grades[step]?.passed);
    const lost = winnable.filter(({ grades }) => !grades[step]?.passed).length;
    return lost >= 2 && 2 * lost >= winnable.length ? [{ id, lost, of: winnable.length }] : [];
  });
}

/** Equal totals can hide a trade of one step for another, so each step is looked at. */
function standingOf(
  baseline: Variant,
  variant: Variant,
  losing: Saving["keepsLosing"],
): Pick<Saving, "didWorse" | "mark"> {
  const lostSteps =
    baseline.trials.length === 1
      ? baseline.steps.some(({ passed }, index) => passed && !variant.steps[index]?.passed)
      : variant.stepsPassed < baseline.stepsPassed || losing.length > 0;
  const lostSmoke = smokesPassed(variant) < smokesPassed(baseline);
  const trials = variant.trials.length;
  const marks = [
    hasOverflowed(variant) && "overflowed",
    lostSteps &&
      (variant.stepsPassed < baseline.stepsPassed ? "failed more steps" : "failed different steps"),
    lostSmoke &&
      (trials > 1
        ? `failed ${trials - smokesPassed(variant)} of ${trials} smoke tests`
        : "failed the smoke test"),
    variant.stepsPassed === 0 && "passed nothing",
    hasOverflowed(baseline) && "until the baseline overflowed",
    baseline.stepsPassed === 0 && "the baseline passed nothing",
  ];
  return { didWorse: lostSteps || lostSmoke, mark: marks.find((mark) => mark !== false) ?? null };
}

export function savingOf(
  baseline: Arm,
  arm: Arm,
  { header, prices }: Accounting,
  measuresModel: boolean,
): Saving {
  // An overflowed request costs nothing, so counting past one would credit an arm for failing.
  const cutoffs = arm.armTrials.map((armTrial, trial) =>
    Math.min(stepsBeforeOverflow(armTrial), stepsBeforeOverflow(baseline.armTrials[trial] ?? armTrial)),
  );
  const compare = (amount: (charges: readonly Charge[]) => number): [percent: number, Interval] => {
    const amountsOf = ({ armTrials }: Arm): number[] =>
      armTrials.map(({ charges }, trial) =>
        amount(charges.filter(({ stepIndex }) => stepIndex < (cutoffs[trial] ?? 0))),
      );
    const [before, after] = [amountsOf(baseline), amountsOf(arm)];
    const total = sum(before);
    if (total === 0) return [0, null];
    const isSample = measuresModel && isSampled({ ...header, model: header.firstBackend.model });
    return [100 * (1 - sum(after) / total), (isSample && savingInterval(before, after)) || null];
  };

  const [inputPct, inputInterval] = compare((charges) => sum(charges, (charge) => charge.inputTokens));
  const [outputPct] = compare((charges) => sum(charges, (charge) => charge.outputTokens));
  const [totalPct, totalInterval] = compare((charges) =>
    sum(charges, (charge) => charge.inputTokens + charge.outputTokens),
  );
  const costSaving = (price: number): Omit<CostSaving, "model"> => {
    // A model with no price would look free.
    const isPriced = [baseline, arm].every(({ variant }) => variant.costs[price]?.problem !== "unpriced");
    const compareUsd = (field: "noCacheUsd" | "withCacheUsd"): [number, Interval] =>
      isPriced ? compare((charges) => billed(charges, price, field)) : [0, null];
    const [costNoCachePct, costNoCacheInterval] = compareUsd("noCacheUsd");
    const [costWithCachePct, costWithCacheInterval] = compareUsd("withCacheUsd");
    return { costNoCachePct, costWithCachePct, costNoCacheInterval, costWithCacheInterval };
  };

  const [usdPct, usdInterval] = compare((charges) => sum(charges, ({ paid }) => paid?.usd ?? 0));
  const [billedTotalPct] = compare((charges) =>
    sum(charges, ({ paid }) => (paid ? paid.inputTokens + paid.outputTokens : 0)),
  );

  const scores = ({ armTrials }: Arm) => armTrials.map(({ grades }) => scoreOf(grades));
  const { verdict, reason } = weigh({
    header,
    measuresModel,
    baseline: scores(baseline),
    variant: scores(arm),
  });
  const losing = keepsLosing(baseline, arm, header.scenario.stepIds);
  const note = parityNote(baseline.variant, arm.variant);
  return {
    variant: arm.variant.name,
    baseline: baseline.variant.name,
    inputPct,
    outputPct,
    totalPct,
    inputInterval,
    totalInterval,
    ...costSaving(0),
    billed: baseline.variant.billed &&
      arm.variant.billed && { usdPct, usdInterval, totalPct: billedTotalPct },
    byPrice: prices.map(({ name }, price) => ({ model: name, ...costSaving(price) })),
    stepsCompared: sum(cutoffs) / cutoffs.length,
    parity: note === null,
    parityNote: note,
    verdict,
    verdictReason: reason,
    keepsLosing: losing,
    ...standingOf(baseline.variant, arm.variant, losing),
  };
}
