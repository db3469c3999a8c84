import { formatDuration, formatMean, formatUsd } from "../../core/format.ts";
import { OWN_PRICE } from "../../core/price-card.ts";
import { plural, shellQuote } from "../../core/text.ts";
import {
  bestAt,
  billAt,
  type Figures,
  getsShorterResults,
  LEAST_SAVING_PCT,
  savingPctOf,
  usdAt,
  whyNoCandidate,
} from "./candidates.ts";
import { changeInWords, rangeInWords } from "./change-words.ts";
import type { Cheapest, Recommended, Results, Variant } from "./types.ts";
import { hasOverflowed } from "./variant.ts";
import { cacheConditions, whyCheaper } from "./why.ts";

const MAX_NAMED_ARMS = 3;

const UNTESTED = "A script stood in for the model, so quality is untested.";

function certaintyOf({ run, variants }: Figures): string {
  if (!run.measuresModel) return UNTESTED;
  const ran = variants.some(({ model }) => model)
    ? "Other tasks may rank the models otherwise."
    : `Another model than ${run.model} may behave differently.`;
  return run.trials === 1 ? `${ran} One trial may not repeat: --trials auto finds out.` : ran;
}

function verdictOn(best: Variant | undefined, { run, savings }: Figures): string[] {
  const saving = savings.find(({ variant }) => variant === best?.name);
  if (!best || !run.measuresModel || run.trials === 1) return [];
  return [
    saving
      ? `The verdict on "no worse" is ${saving.verdict}: ${saving.verdictReason}.`
      : `That is the mean of ${plural(run.trials, "trial")}.`,
  ];
}

/** What the answer may owe to the set-up, and not to the strategy. */
function caveatsOf(best: Variant, baseline: Variant, figures: Figures): string[] {
  const { scenario, settings } = figures.run;
  return [
    certaintyOf(figures),
    best.agent !== baseline.agent &&
      !best.name.includes("agent=") &&
      `${best.name} also runs another agent, ${best.agent} against ${baseline.agent}, which may be the whole difference.`,
    best !== baseline &&
      best.dropsContext &&
      `${best.name} drops context that a later task may need${scenario === "long-session" ? "" : ": --scenario long-session tests that"}.`,
    !figures.run.measuresModel &&
      getsShorterResults(best, [baseline]) &&
      `${best.name} gets shorter tool results. The script never asks again for cut test or search output, and a model may.`,
    figures.variants.length > 1 &&
      !settings.pausesSeconds &&
      !best.billed &&
      `Steps are taken to be ${formatDuration(settings.thinkTimeSeconds)} apart; --like LOGS takes your own pauses.`,
  ].filter((caveat) => caveat !== false);
}

/** "bounded passed only 3 of 6 steps; fresh failed the smoke test" */
function ruledOut(variants: readonly Variant[], price: number, figures: Figures): string {
  const clauses = variants.map((variant) => `${variant.name} ${whyNoCandidate(variant, price, figures)}`);
  const more = clauses.length - MAX_NAMED_ARMS;
  return clauses.slice(0, MAX_NAMED_ARMS).join("; ") + (more > 0 ? `; and so on for ${more} more` : "");
}

function whyNone(price: number, figures: Figures): string {
  const { variants } = figures;
  if (variants.length === 0) return "No trial is complete, so there are no figures.";
  const fix = variants.some(hasOverflowed) ? " Raise --context-window, or send less." : "";
  return variants.some(({ stepsPassed }) => stepsPassed > 0)
    ? `Each is ruled out: ${ruledOut(variants, price, figures)}.${fix}`
    : `No strategy passed a step.${fix}`;
}

/** In the figure that the tables give, which is always against the baseline. */
function costAgainst(best: Variant, rival: Variant, price: number, { savings }: Figures): string {
  const saving = savings.find(({ variant, baseline }) =>
    [best, rival].every(({ name }) => name === variant || name === baseline),
  );
  const saved = saving?.byPrice[price];
  if (!saving || !saved)
    return `costs ${formatUsd(usdAt(best, price))} against ${formatUsd(usdAt(rival, price))} for ${rival.name}`;
  const { usdPct, usdInterval } = (billAt(best, price) && saving.billed) || {
    usdPct: saved.costWithCachePct,
    usdInterval: saved.costWithCacheInterval,
  };
  const change = changeInWords(usdPct);
  const range = usdInterval ? ` (95% range: ${rangeInWords(usdInterval)})` : "";
  return saving.variant === best.name
    ? `costs ${change} than ${rival.name}${range}`
    : `${rival.name} costs ${change}${range}`;
}

function whyBest(best: Variant, baseline: Variant, price: number, figures: Figures): string[] {
  const byCost = figures.variants.toSorted((a, b) => usdAt(a, price) - usdAt(b, price));
  const isOut = (variant: Variant): boolean => whyNoCandidate(variant, price, figures) !== undefined;
  const rival =
    best !== baseline && !isOut(baseline) ? baseline : byCost.find((each) => each !== best && !isOut(each));
  const passedOver = byCost.filter(
    (each) => isOut(each) && (each === baseline || usdAt(each, price) < usdAt(best, price)),
  );
  const passed = `passed ${formatMean(best.stepsPassed)} of ${plural(best.stepsTotal, "step")}`;
  const standing = !rival
    ? [`It ${passed}.`]
    : savingPctOf(best, rival, price) >= LEAST_SAVING_PCT
      ? [`It ${passed}, and ${costAgainst(best, rival, price, figures)}.`, whyCheaper(best, rival, price)]
      : [`It ${passed}, and ${rival.name} costs the same to within ${LEAST_SAVING_PCT}%.`];
  return [
    ...standing,
    ...(passedOver.length > 0 ? [`Ruled out: ${ruledOut(passedOver, price, figures)}.`] : []),
    ...(billAt(best, price) ? [] : cacheConditions(rival ? [best, rival] : [best], price, figures)),
  ];
}

export function recommendationOf(figures: Figures): Recommended[] {
  const { run, prices, variants } = figures;
  const [baseline] = variants;
  return prices.map(({ name: model }, price): Recommended => {
    const best = bestAt(price, figures);
    const [why, caveats] =
      baseline && best
        ? [whyBest(best, baseline, price, figures).join(" "), caveatsOf(best, baseline, figures)]
        : [whyNone(price, figures), baseline && !run.measuresModel ? [UNTESTED] : []];
    const isComparable =
      baseline &&
      best !== baseline &&
      baseline.stepsPassed > 0 &&
      !hasOverflowed(baseline) &&
      usdAt(baseline, price) > 0;
    const agent = run.settings.agent ? `--agent ${shellQuote(run.settings.agent)} ` : "";
    return {
      model,
      variant: best?.name ?? null,
      tested: run.measuresModel,
      reason: [why, ...caveats, ...verdictOn(best, figures)].join(" "),
      why,
      caveats,
      savingPct: best && isComparable ? savingPctOf(best, baseline, price) : null,
      flags: best ? `${agent}--strategy ${shellQuote(best.name)}` : null,
    };
  });
}

export function cheapestOf(
  recommendation: readonly Recommended[],
  { variants, savings }: Figures,
): Cheapest[] {
  return (variants.length === 0 ? [] : recommendation).map(({ model, variant }) => ({
    model,
    variant,
    atParity: savings.some((saving) => saving.variant === variant && !saving.parity) ? null : variant,
  }));
}

/** "keep the baseline, naive". Only a model's run can say what to use. */
export function choiceOf({ variant, tested }: Recommended, { variants }: Pick<Results, "variants">): string {
  if (variant === null) return "no strategy can be advised";
  if (variant === variants[0]?.name) return `keep the baseline, ${variant}`;
  return tested ? `use ${variant}` : `${variant} is the cheapest`;
}

/** "At gpt-6.3-astra prices", with the model that ran where one did. */
export function atPrices(
  models: readonly string[],
  { run, prices }: Pick<Results, "run" | "prices">,
): string {
  const isAssumed = (model: string): boolean =>
    prices.some(({ name, pricedAs }) => name === model && pricedAs);
  const names = models.map((model) =>
    model === OWN_PRICE ? "each agent's own" : isAssumed(model) ? `assumed ${model}` : model,
  );
  return `At ${new Intl.ListFormat("en-GB").format(names)} prices${run.measuresModel ? ` (tested on ${run.model})` : ""}`;
}

/** What the answers at these prices rest on. Where there is a bill, the first does, and not on a projection. */
export function basisOf(
  models: readonly string[],
  results: Pick<Results, "run" | "prices" | "variants">,
): string {
  if (!results.variants[0]?.billed || models[0] !== results.prices[0]?.name) return atPrices(models, results);
  const others = models.length > 1 ? `, and a${atPrices(models.slice(1), results).slice(1)}` : "";
  return `By the provider's own counts${others}`;
}

export function conclusionOf(recommendation: readonly Recommended[], figures: Figures): string {
  if (recommendation.every(({ variant }) => variant === null)) return recommendation[0]?.reason ?? "";
  const choices = [...new Set(recommendation.map((each) => choiceOf(each, figures)))];
  const sentences = choices.map((choice) => {
    const models = recommendation
      .filter((each) => choiceOf(each, figures) === choice)
      .map(({ model }) => model);
    return `${basisOf(models, figures)}, ${choice}.`;
  });
  return [...sentences, ...(figures.run.measuresModel ? [] : [UNTESTED])].join(" ");
}
