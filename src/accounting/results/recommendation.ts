import { formatMean, formatPercent } from "../../core/format.ts";
import { plural } from "../../core/text.ts";
import type { Recommended, Results, Variant } from "./types.ts";
import { hasOverflowed } from "./variant.ts";

type Figures = Pick<Results, "run" | "prices" | "variants" | "savings">;

function isNoWorse(variant: Variant, baseline: Variant, { run, savings }: Figures): boolean {
  const saving = savings.find((each) => each.variant === variant.name);
  if (!saving) return true;
  if (run.trials > 1) return saving.parity && saving.verdict !== "fail";
  const keepsSteps = baseline.steps.every(({ passed }, index) => !passed || variant.steps[index]?.passed);
  return keepsSteps && !(baseline.smokePassed && !variant.smokePassed);
}

function certaintyOf(variant: Variant, { run, savings }: Figures): string {
  if (!run.measuresModel) return "No model was measured.";
  if (run.trials === 1) return "That is one trial, which may not repeat.";
  const saving = savings.find((each) => each.variant === variant.name);
  if (!saving) return `That is the mean of ${plural(run.trials, "trial")}.`;
  return `The verdict on "no worse" is ${saving.verdict}: ${saving.verdictReason}.`;
}

/** For each price: the cheapest arm that passed something, never overflowed, and did no worse than the baseline. */
export function recommendationOf(figures: Figures): Recommended[] {
  const { prices, variants } = figures;
  const [baseline] = variants;
  const sound = variants.filter(
    (variant) =>
      variant.stepsPassed > 0 && !hasOverflowed(variant) && isNoWorse(variant, baseline ?? variant, figures),
  );
  return prices.map(({ name: model }, price): Recommended => {
    const usdOf = ({ costs }: Variant): number => costs[price]?.withCacheUsd ?? 0;
    const [best] = sound.toSorted((a, b) => usdOf(a) - usdOf(b));
    if (!baseline) return { model, variant: null, reason: "No trial is complete." };
    if (!best) {
      const reason = variants.some(({ stepsPassed }) => stepsPassed > 0)
        ? "Every strategy that passed a step overflowed, or is not shown to be as good as the baseline."
        : "No strategy passed a step.";
      return { model, variant: null, reason };
    }
    const passed = `passed ${formatMean(best.stepsPassed)} of ${best.stepsTotal} steps`;
    const standing =
      best === baseline
        ? `Keep the baseline: it ${passed}, and nothing cheaper did as well.`
        : sound.includes(baseline)
          ? `It ${passed}, no worse than ${baseline.name}, for a projected ${formatPercent(100 * (1 - usdOf(best) / usdOf(baseline)))} less.`
          : `It ${passed}, while ${baseline.name} ${hasOverflowed(baseline) ? "overflowed" : "passed none"}.`;
    return { model, variant: best.name, reason: `${standing} ${certaintyOf(best, figures)}` };
  });
}
