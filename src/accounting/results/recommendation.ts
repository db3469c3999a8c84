import { formatMean, formatPercent } from "../../core/format.ts";
import { plural, shellQuote } from "../../core/text.ts";
import type { Recommended, Results, Saving, Variant } from "./types.ts";
import { hasOverflowed } from "./variant.ts";

type Figures = Pick<Results, "run" | "prices" | "variants" | "savings">;

const savingOf = ({ name }: Variant, { savings }: Figures): Saving | undefined =>
  savings.find(({ variant }) => variant === name);

function isSound(variant: Variant, figures: Figures): boolean {
  const saving = savingOf(variant, figures);
  const isNoWorse = !saving || (!saving.didWorse && saving.verdict !== "fail");
  return variant.stepsPassed > 0 && !hasOverflowed(variant) && isNoWorse;
}

function certaintyOf(variant: Variant, figures: Figures): string {
  const { measuresModel, trials } = figures.run;
  if (!measuresModel) return "No model was measured, so confirm it on one.";
  if (trials === 1) return "That is one trial, which may not repeat: --trials auto finds out.";
  const saving = savingOf(variant, figures);
  if (!saving) return `That is the mean of ${plural(trials, "trial")}.`;
  return `The verdict on "no worse" is ${saving.verdict}: ${saving.verdictReason}.`;
}

/** What a saving may owe to the set-up, and not to the strategy. */
function caveatsOf(best: Variant, baseline: Variant, { run }: Figures): string[] {
  const forgets = ({ recipe }: Variant): boolean =>
    /^module:|history=(?!full)|session=(?!continue)/.test(recipe);
  return [
    best.agent !== baseline.agent &&
      !best.name.includes("agent=") &&
      `It also uses another agent, ${best.agent} against ${baseline.agent}, which may be the whole difference.`,
    best !== baseline &&
      forgets(best) &&
      run.scenario !== "long-session" &&
      "It may drop what a later task refers to: --scenario long-session tests that.",
  ].filter((caveat) => caveat !== false);
}

function whyNone({ variants }: Figures): string {
  if (variants.length === 0) return "No trial is complete, so there are no figures.";
  const cause = variants.some(hasOverflowed)
    ? " Requests overflowed: raise --context-window, or send less."
    : "";
  return variants.some(({ stepsPassed }) => stepsPassed > 0)
    ? `Every strategy that passed a step overflowed, or did worse than the baseline.${cause}`
    : `No strategy passed a step.${cause}`;
}

/** For each price: the cheapest arm that passed something, never overflowed, and did no worse than the baseline. */
export function recommendationOf(figures: Figures): Recommended[] {
  const { run, prices, variants } = figures;
  const [baseline] = variants;
  const sound = variants.filter((variant) => isSound(variant, figures));
  return prices.map(({ name: model }, price): Recommended => {
    const usdOf = ({ costs }: Variant): number => costs[price]?.withCacheUsd ?? 0;
    const [best] = sound.toSorted((a, b) => usdOf(a) - usdOf(b));
    if (!baseline || !best)
      return { model, variant: null, reason: whyNone(figures), savingPct: null, flags: null };

    const isComparable = best !== baseline && sound.includes(baseline) && usdOf(baseline) > 0;
    const savingPct = isComparable ? 100 * (1 - usdOf(best) / usdOf(baseline)) : null;
    const passed = `It passed ${formatMean(best.stepsPassed)} of ${best.stepsTotal} steps`;
    const hasCheaper = variants.some((variant) => usdOf(variant) < usdOf(best));
    const standing =
      savingPct !== null
        ? `It costs a projected ${formatPercent(savingPct)} less than ${baseline.name}. ${passed}, and did no worse.`
        : best !== baseline
          ? `${passed}, while ${baseline.name} ${hasOverflowed(baseline) ? "overflowed" : "passed none"}.`
          : variants.length === 1
            ? `${passed}, with no other strategy to compare.`
            : `${passed}, and ${hasCheaper ? "every cheaper strategy did worse or overflowed" : "nothing is cheaper"}.`;
    const agent = run.settings.agent ? `--agent ${shellQuote(run.settings.agent)} ` : "";
    const flags = `${agent}--strategy ${shellQuote(best.name)}`;
    return {
      model,
      variant: best.name,
      reason: [standing, certaintyOf(best, figures), ...caveatsOf(best, baseline, figures)].join(" "),
      savingPct,
      flags,
    };
  });
}

/** "keep the baseline, naive". */
export const choiceOf = ({ variant }: Recommended, { variants }: Pick<Results, "variants">): string =>
  variant === null
    ? "no strategy can be advised"
    : variant === variants[0]?.name
      ? `keep the baseline, ${variant}`
      : `use ${variant}`;

export function conclusionOf(recommendation: readonly Recommended[], figures: Figures): string {
  const [first] = recommendation;
  if (!first?.variant) return first?.reason ?? "";
  const choices = [...new Set(recommendation.map((each) => choiceOf(each, figures)))];
  const sentences = choices.map((choice) => {
    const models = recommendation
      .filter((each) => choiceOf(each, figures) === choice)
      .map(({ model }) => model);
    return `On ${new Intl.ListFormat("en-GB").format(models)}, ${choice}.`;
  });
  return [...sentences, ...(figures.run.measuresModel ? [] : ["No model was measured."])].join(" ");
}
