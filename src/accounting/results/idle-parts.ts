import type { ArmTrial } from "./arm-trial.ts";
import type { Variant } from "./types.ts";

/** A program compacts before its request reaches the number that it is given, Claude Code at two thirds of the least. */
const NEAR_LIMIT = 0.6;

/** An option such as `+compact-at:150000`, if no request came near that. */
function idleCompaction(recipe: string, armTrials: readonly ArmTrial[]): string[] {
  const [, option, limit] = /\+(compact-(?:at|window):(\d+))/.exec(recipe) ?? [];
  const cameNear = armTrials.some(({ charges }) =>
    charges.some(({ paid, inputTokens }) => (paid?.inputTokens ?? inputTokens) >= NEAR_LIMIT * Number(limit)),
  );
  return option && !cameNear ? [option] : [];
}

/** The history parts and limits of an arm's recipe that changed no request, which the run therefore does not test. */
export function idlePartsOf({ recipe }: Pick<Variant, "recipe">, armTrials: readonly ArmTrial[]): string[] {
  const [, history = "full"] = /(?:^|,)history=([^,]+)/.exec(recipe) ?? [];
  const startsAfresh = /(?:^|,)session=(?!continue)/.test(recipe);
  const hasActed = (part: string): boolean =>
    armTrials.some(({ dropped }) =>
      part.startsWith("cap:")
        ? dropped.byCutting
        : dropped.withinStep || (dropped.betweenSteps && !startsAfresh),
    );
  const idle = history.split("+").filter((part) => part !== "full" && !hasActed(part.trim()));
  return [...idle, ...idleCompaction(recipe, armTrials)];
}
