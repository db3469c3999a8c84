import { AXES } from "./parts.ts";
import { formatRecipe, ONE_SHOT, type Recipe } from "./recipe.ts";

/** The baseline with one part of the target swapped in, for each axis on which the two differ. */
export function singleTechniques(baseline: Recipe, target: Recipe, defaultAgent = ONE_SHOT): string[] {
  const differing = AXES.filter((axis) => baseline[axis] !== target[axis]);
  const nameOf = (recipe: Recipe): string =>
    (recipe.agent === ONE_SHOT && defaultAgent !== ONE_SHOT ? `agent=${ONE_SHOT},` : "") +
    formatRecipe(recipe);
  // With one difference, the target itself is that technique alone.
  return differing.length < 2 ? [] : differing.map((axis) => nameOf({ ...baseline, [axis]: target[axis] }));
}
