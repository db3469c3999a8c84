import type { ArmTrial } from "./arm-trial.ts";
import type { Variant } from "./types.ts";

/** The history parts of an arm's recipe that changed no request, which the run therefore does not test. */
export function idlePartsOf({ recipe }: Pick<Variant, "recipe">, armTrials: readonly ArmTrial[]): string[] {
  const [, history = "full"] = /(?:^|,)history=([^,]+)/.exec(recipe) ?? [];
  const startsAfresh = /(?:^|,)session=(?!continue)/.test(recipe);
  const hasActed = (part: string): boolean =>
    armTrials.some(({ dropped }) =>
      part.startsWith("cap:")
        ? dropped.byCutting
        : dropped.withinStep || (dropped.betweenSteps && !startsAfresh),
    );
  return history.split("+").filter((part) => part !== "full" && !hasActed(part.trim()));
}
