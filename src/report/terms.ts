import type { Results, Variant } from "../accounting/results/types.ts";
import { usdColumn } from "../core/format.ts";
import { describeRecipe } from "../strategies/describe.ts";

export const describeVariant = ({ name, recipe }: Pick<Variant, "name" | "recipe">): string =>
  describeRecipe(name, recipe);

/** The words that a run's tables use, each with a plain phrase. */
export function termsOf({ variants, run }: Results): [term: string, phrase: string][] {
  const terms: ([string, string] | false)[] = [
    variants.length > 1 && ["baseline", "the first strategy, which savings are measured against"],
    variants.length > 1 && ["parity", "passing as many steps as the baseline"],
    ["cache-eligible", "input that repeats the start of the request before"],
    ["cache-qualified", "the part of that which is long enough to be cached"],
    variants.some(({ smokePassed }) => smokePassed !== null) && [
      "smoke",
      "one last check, of the finished repo",
    ],
    variants.some(({ helperCalls }) => helperCalls > 0) && [
      "helper call",
      "an extra request that a strategy makes, such as for a summary",
    ],
    variants.some(({ steps }) => steps.some(({ overflow }) => overflow)) && [
      "overflow",
      "a request too long for the model",
    ],
    run.trials > 1 && ["trial", "one pass of every strategy through the scenario"],
  ];
  return terms.filter((term) => term !== false);
}

/** One precision for all of a run's dollars, so that any two can be compared by eye. */
export const usdFormatOf = ({ variants }: Pick<Results, "variants">): ((usd: number) => string) =>
  usdColumn(
    variants.flatMap(({ costs }) =>
      costs.flatMap(({ withCacheUsd, perPassedStepUsd }) => [withCacheUsd, perPassedStepUsd ?? 0]),
    ),
  );
