import type { Axis } from "./parts.ts";
import { formatRecipe, type Recipe } from "./recipe.ts";

export type Grid = Readonly<Partial<Record<Exclude<Axis, "agent" | "add-on" | "model">, readonly string[]>>>;

/** What a grid is fitted to. */
export interface Fit {
  readonly isOneShot: boolean;
  readonly repoTokens: number;
  /** The most tokens that are worth sending in one request. */
  readonly roomTokens: number;
}

const BUDGETED = /^(search|map):(\d+)$/;
const [MIN_BUDGET, MAX_FIRST_BUDGET] = [500, 8000];
/** Below this, an agent's own searches cost more than being sent everything. */
const TINY_REPO_TOKENS = 4000;
/** Above this, a search made for an agent may save it several of its own. */
const LARGE_REPO_TOKENS = 50_000;

/** About an eighth of the repo, as 1,000 times a power of two. */
function budgetFor({ repoTokens, roomTokens }: Fit): number {
  const share = 1000 * 2 ** Math.round(Math.log2(Math.min(repoTokens / 8, roomTokens / 4) / 1000));
  return Math.min(MAX_FIRST_BUDGET, Math.max(MIN_BUDGET, share));
}

export function defaultGrid(fit: Fit): Grid {
  const { isOneShot, repoTokens, roomTokens } = fit;
  const budget = budgetFor(fit);
  if (isOneShot) {
    return {
      select: [
        ...(repoTokens <= roomTokens ? ["changed"] : []),
        `search:${budget}`,
        `search:${2 * budget}`,
        `map:${2 * budget}`,
      ],
      history: ["full", "none", "window:4", "mask:4", "cache-aware:4", "summary:2000", "memory:12"],
      layout: ["stable"],
    };
  }
  return {
    select: [
      "none",
      "brief",
      ...(repoTokens < TINY_REPO_TOKENS ? ["changed"] : []),
      ...(repoTokens > LARGE_REPO_TOKENS ? [`search:${budget}`] : []),
    ],
    history: ["full", "cap:2000", "mask:4", "at-rest:4", "cache-aware:4"],
    session: ["continue", "fresh", "memory:4"],
  };
}

/** For each kind of selection with a budget, one with twice the largest. None once that could send no more. */
export function widerSelections({ select = [] }: Grid, { repoTokens, roomTokens }: Fit): string[] {
  const largest = new Map<string, number>();
  for (const part of select) {
    const [, kind, budget] = BUDGETED.exec(part) ?? [];
    if (kind) largest.set(kind, Math.max(largest.get(kind) ?? 0, Number(budget)));
  }
  return [...largest]
    .map(([kind, budget]) => ({ kind, budget, wider: Math.max(MIN_BUDGET, 2 * budget) }))
    .filter(({ budget, wider }) => budget < repoTokens && wider <= roomTokens)
    .map(({ kind, wider }) => `${kind}:${wider}`);
}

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
