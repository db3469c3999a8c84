import { formatMean, formatPercent } from "../../core/format.ts";
import type { Cheapest, Results, Saving, Variant } from "./types.ts";
import { hasOverflowed } from "./variant.ts";

type Figures = Pick<Results, "run" | "variants" | "savings" | "cheapest">;

const list = (items: readonly string[]): string => new Intl.ListFormat("en-GB").format(items);

const costSaving = (saving: Saving, model: string): number =>
  saving.byPrice.find((price) => price.model === model)?.costWithCachePct ?? 0;

export function cheapestFor(
  model: string,
  variants: readonly Variant[],
  savings: readonly Saving[],
): Cheapest {
  const baseline = variants[0]?.name ?? "";
  const winner = (candidates: readonly Saving[]): string =>
    candidates
      .filter((saving) => costSaving(saving, model) > 1e-9)
      .toSorted((a, b) => costSaving(b, model) - costSaving(a, model))[0]?.variant ?? baseline;
  const cheapest = {
    model,
    variant: winner(savings),
    atParity: winner(savings.filter(({ parity }) => parity)),
  };

  const usdOf = ({ costs }: Variant): number => costs.find((cost) => cost.model === model)?.withCacheUsd ?? 0;
  const whole = variants.filter((variant) => !hasOverflowed(variant)).sort((a, b) => usdOf(a) - usdOf(b));
  const overAllSteps = whole.length > 1 && whole.length < variants.length ? whole[0]?.name : undefined;
  return overAllSteps && overAllSteps !== cheapest.variant ? { ...cheapest, overAllSteps } : cheapest;
}

const passedOf = ({ stepsPassed, stepsTotal }: Variant): string =>
  `${formatMean(stepsPassed)} of ${stepsTotal} steps`;

function baselineClause(baseline: Variant, models: readonly string[], { variants }: Figures): string {
  const best = variants.reduce((most, each) => (each.stepsPassed > most.stepsPassed ? each : most));
  const correctness =
    best.stepsPassed === 0
      ? "but no arm passed anything"
      : best === baseline
        ? `passing ${passedOf(baseline)}`
        : `but did worse, passing ${passedOf(baseline)} against ${best.name}'s ${formatMean(best.stepsPassed)}`;
  const scope = variants.some(hasOverflowed) ? " over the steps before an overflow" : "";
  return `no strategy is cheaper than the baseline, ${baseline.name}, on ${list(models)}${scope}, ${correctness}`;
}

/** Equal totals can hide a trade: the steps that the baseline always passed, and the variant never. */
function stepsLost(variant: Variant, { run, variants: [baseline] }: Figures): string[] {
  const passes = (arm: Variant | undefined, id: string): number =>
    arm?.steps.filter((step) => step.id === id && step.passed).length ?? 0;
  return run.stepIds.filter((id) => passes(baseline, id) === run.trials && passes(variant, id) === 0);
}

function variantClause(
  variant: Variant,
  saving: Saving,
  models: readonly string[],
  figures: Figures,
): string {
  const prices = list(models.map((model) => `${model} (${formatPercent(costSaving(saving, model))} less)`));
  const scope =
    saving.stepsCompared < variant.stepsTotal
      ? ` over the first ${formatMean(saving.stepsCompared)} steps`
      : "";
  const tokens = `${formatPercent(Math.abs(saving.totalPct))} ${saving.totalPct < 0 ? "more" : "fewer"} tokens`;
  const head = `${variant.name} is cheapest on ${prices}, with ${tokens} than ${saving.baseline}${scope}`;
  const verdict = figures.run.measuresModel ? ` (verdict on "no worse": ${saving.verdict})` : "";
  if (saving.parity) {
    const lost = list(stepsLost(variant, figures));
    return `${head}, and passed ${passedOf(variant)}, no fewer than ${saving.baseline}${lost && ` but losing ${lost}`}${verdict}`;
  }
  const others = figures.cheapest.filter(
    ({ model, atParity }) => models.includes(model) && atParity !== saving.baseline,
  );
  const fallback = list([...new Set(others.map(({ atParity }) => atParity))]);
  return `${head}, but not at parity: ${saving.parityNote}${verdict}${fallback && ` (cheapest at parity: ${fallback})`}`;
}

export function conclusionOf(figures: Figures): string {
  const { run, variants, savings, cheapest } = figures;
  const [baseline] = variants;
  if (!baseline) return "No trial is complete, so there are no figures.";
  const ending = run.measuresModel ? "." : "; no model was measured.";
  if (savings.length === 0)
    return `${baseline.name} passed ${passedOf(baseline)}, with no other strategy to compare${ending}`;
  if (savings.every(({ stepsCompared }) => stepsCompared === 0)) {
    return `The first step overflowed the context window, so no saving can be given${ending}`;
  }

  const clauses = variants.flatMap((variant) => {
    const models = cheapest.filter((each) => each.variant === variant.name).map(({ model }) => model);
    const saving = savings.find((each) => each.variant === variant.name);
    if (models.length === 0) return [];
    return [
      saving ? variantClause(variant, saving, models, figures) : baselineClause(variant, models, figures),
    ];
  });
  const opening =
    clauses.length > 1 ? "The winner differs by provider: projected with cache" : "Projected with cache";
  const inAll = list(
    cheapest.flatMap(({ model, overAllSteps }) => (overAllSteps ? `${overAllSteps} on ${model}` : [])),
  );
  const reversal = inAll && `; over all steps, the cheapest that never overflowed is ${inAll}`;
  return `${opening}, ${clauses.join("; ")}${reversal}${ending}`;
}
