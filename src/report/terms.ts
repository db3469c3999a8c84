import { PRICE_PROBLEMS } from "../accounting/results/candidates.ts";
import type { Results, Variant } from "../accounting/results/types.ts";
import { DEFAULT_CACHE_MIN_PREFIX } from "../core/defaults.ts";
import { formatCount } from "../core/format.ts";
import { describeRecipe } from "../strategies/describe.ts";

export const describeVariant = ({ name, recipe }: Pick<Variant, "name" | "recipe">): string =>
  describeRecipe(name, recipe);

/** The words that a run's main table uses, each with a plain phrase; with `all`, those of the other tables too. */
export function termsOf({ variants, run }: Results, all = false): [term: string, phrase: string][] {
  const terms: ([string, string] | false)[] = [
    ["cache-eligible", "input that repeats the previous request"],
    [
      "cache-qualified",
      `the same, where it reaches ${formatCount(run.settings.cacheMinPrefix ?? DEFAULT_CACHE_MIN_PREFIX)} tokens`,
    ],
    ["smoke", "a last test of the finished repo, if any"],
    variants.some(({ outputCountedLocally }) => outputCountedLocally) && [
      "*",
      "counted here, not by a provider",
    ],
    all && variants.length > 1 && ["baseline", "the first strategy, which savings are measured against"],
    all &&
      variants.some(({ helperCalls }) => helperCalls > 0) && [
        "helper call",
        "an extra request that a strategy makes, such as for a summary",
      ],
    variants.some(({ steps }) => steps.some(({ overflow }) => overflow)) && [
      "overflow",
      "a request too long for the model",
    ],
    all && run.trials > 1 && ["trial", "one pass of every strategy through the scenario"],
  ];
  return terms.filter((term) => term !== false);
}

/** The few words that must stand beside an arm's dollars at one price. */
export function priceMark({ costs }: Variant, price: number): string | undefined {
  const problem = costs[price]?.problem;
  return problem ? PRICE_PROBLEMS[problem].mark : undefined;
}
