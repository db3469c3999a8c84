import type { Axis } from "./parts.ts";
import { formatRecipe, type Recipe } from "./recipe.ts";

export type Grid = Readonly<Partial<Record<Exclude<Axis, "agent">, readonly string[]>>>;

/** Every combination of the grid's parts. */
export function recipesOf(grid: Grid): string[] {
  return Object.entries(grid)
    .reduce<Partial<Recipe>[]>(
      (recipes, [axis, parts]) =>
        recipes.flatMap((recipe) => parts.map((part) => ({ ...recipe, [axis]: part }))),
      [{}],
    )
    .map(formatRecipe);
}
