import { formatMean } from "../../core/format.ts";
import type { PriceProblem, Results, Variant } from "./types.ts";
import { hasOverflowed } from "./variant.ts";

export type Figures = Pick<Results, "run" | "prices" | "variants" | "savings">;

/** A smaller saving is within what the simulation itself gets wrong. */
export const LEAST_SAVING_PCT = 2;

/** The few words that stand beside the dollars, and a clause that says more. */
export const PRICE_PROBLEMS: Readonly<Record<PriceProblem, { mark: string; clause: string }>> = {
  unpriced: { mark: "no price", clause: "names a model with no known price" },
  window: { mark: "too long for this model", clause: "sends requests that are too long for this model" },
  breakpoints: {
    mark: "not cached",
    clause: "does not turn on this provider's cache, so it pays the cost without cache",
  },
};

/** Where there is a bill, the first answer rests on it. Those at other prices stay projections. */
export const billAt = ({ billed }: Variant, price: number): Variant["billed"] =>
  price === 0 ? billed : null;

export const usdAt = (variant: Variant, price: number): number =>
  billAt(variant, price)?.usd ?? variant.costs[price]?.withCacheUsd ?? 0;

/** No model could work from results this short. The script can, as it never reads what a test or a search prints. */
const USELESS_RESULT_CHARACTERS = 500;

/** Whether a tool gave another arm at least twice as much as it ever gave this one. */
export const getsShorterResults = ({ longestResults }: Variant, variants: readonly Variant[]): boolean =>
  Object.entries(longestResults).some(([tool, longest]) =>
    variants.some((other) => (other.longestResults[tool] ?? 0) >= 2 * Math.max(1, longest)),
  );

/** Why an arm cannot be recommended at this price, as a clause; undefined if it can. */
export function whyNoCandidate(
  variant: Variant,
  price: number,
  { savings, run, variants }: Figures,
): string | undefined {
  const { name, stepsPassed, stepsTotal, smokePassed, costs, trials } = variant;
  const saving = savings.find((each) => each.variant === name);
  const problem = billAt(variant, price) ? null : costs[price]?.problem;
  if (hasOverflowed(variant)) return "sent a request that was too long for the model";
  if (2 * stepsPassed <= stepsTotal) return `passed only ${formatMean(stepsPassed)} of ${stepsTotal} steps`;
  if (smokePassed === false) {
    const failures = trials.filter((trial) => !trial.smokePassed).length;
    return `failed the smoke test${trials.length > 1 ? ` in ${failures} of ${trials.length} trials` : ""}`;
  }
  if (saving?.didWorse || saving?.verdict === "fail") return `failed steps that ${saving.baseline} passed`;
  // What then differs from the baseline is chance, and who found the cache warm.
  const idle = variant.billed && saving && variant.idleParts.find((part) => part.startsWith("compact-"));
  if (idle) return `never reached ${idle}, so that is untested`;
  const longest = Math.max(...Object.values(variant.longestResults));
  if (!run.measuresModel && longest <= USELESS_RESULT_CHARACTERS && getsShorterResults(variant, variants))
    return `saw at most ${longest} characters of any tool result, which only the script can work from`;
  if (problem && problem !== "breakpoints") return PRICE_PROBLEMS[problem].clause;
  const isUnproved = run.sweep && run.measuresModel && saving?.verdict === "inconclusive";
  return isUnproved ? `is unproved, as ${saving.verdictReason}` : undefined;
}

export const savingPctOf = (variant: Variant, other: Variant, price: number): number =>
  usdAt(other, price) > 0 ? 100 * (1 - usdAt(variant, price) / usdAt(other, price)) : 0;

/** The cheapest candidate. A baseline that is one stays, unless that saves enough. */
export function bestAt(price: number, figures: Figures): Variant | undefined {
  const candidates = figures.variants.filter((variant) => !whyNoCandidate(variant, price, figures));
  const [cheapest] = candidates.toSorted((a, b) => usdAt(a, price) - usdAt(b, price));
  const [baseline] = figures.variants;
  if (!cheapest || !baseline || !candidates.includes(baseline)) return cheapest;
  return savingPctOf(cheapest, baseline, price) >= LEAST_SAVING_PCT ? cheapest : baseline;
}
