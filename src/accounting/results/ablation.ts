import type { Results, Saving } from "./types.ts";

export interface Contribution {
  /** "select=search:2000 alone", or "all together". */
  readonly technique: string;
  readonly saving: Saving;
  /** The change in steps passed, with its sign: "+2", "±0". */
  readonly stepsChange: string;
}

/** What each variant of an ablation changed, and what that brought. */
export function contributionsOf({ variants: [baseline, ...others], savings }: Results): Contribution[] {
  if (!baseline) return [];
  const baseParts = baseline.recipe.split(",");
  return others.map((variant, index) => {
    const changed = variant.recipe.split(",").filter((part) => !baseParts.includes(part));
    const gained = Number((variant.stepsPassed - baseline.stepsPassed).toFixed(1));
    return {
      technique: changed.length === 1 ? `${changed[0]} alone` : "all together",
      saving: savings[index] as Saving,
      stepsChange: gained === 0 ? "±0" : `${gained > 0 ? "+" : ""}${gained}`,
    };
  });
}
