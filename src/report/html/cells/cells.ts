import type { Attempt } from "../../../journal/record.ts";
import type { Arm } from "../arms.ts";

export type Outcome = "pass" | "fail" | "overflow";

/** One step of one arm, over every counted trial. */
export interface Cell {
  readonly arm: Arm;
  /** Undefined for the smoke test. */
  readonly stepIndex: number | undefined;
  readonly stepName: string;
  readonly outcomes: readonly Outcome[];
}

/** A cell in one trial, both by position. */
export interface Visit {
  readonly cell: number;
  readonly trial: number;
}

const FIRST_TRIALS = 3;

/** Row by row: each step with a cell for each arm, then the smoke test. */
export function cellRows(
  arms: readonly Arm[],
  stepIds: readonly string[],
  trials: readonly Attempt[],
): Cell[][] {
  const steps = stepIds.map((stepName, stepIndex) =>
    arms.map((arm): Cell => {
      const outcomes = trials.map((_, trial): Outcome => {
        const step = arm.variant.steps[trial * stepIds.length + stepIndex];
        return step?.passed ? "pass" : step?.overflow ? "overflow" : "fail";
      });
      return { arm, stepIndex, stepName, outcomes };
    }),
  );
  if (arms.every(({ variant }) => variant.smokePassed === null)) return steps;
  const smoke = arms.map((arm): Cell => {
    const outcomes = arm.variant.trials.map(({ smokePassed }): Outcome => (smokePassed ? "pass" : "fail"));
    return { arm, stepIndex: undefined, stepName: "Smoke test", outcomes };
  });
  return [...steps, smoke];
}

const firstFailure = ({ outcomes }: Cell): number => outcomes.findIndex((outcome) => outcome !== "pass");

/** Most worth showing first: the first trial, each cell's first failure, the next trials, other failures, the rest. */
export function visitsByInterest(cells: readonly Cell[]): Visit[] {
  return cells
    .flatMap((each, cell) => {
      const failure = firstFailure(each);
      return each.outcomes.map((outcome, trial) => {
        const ranks = [trial === 0, trial === failure, trial < FIRST_TRIALS, outcome !== "pass", true];
        return { cell, trial, rank: ranks.indexOf(true) };
      });
    })
    .sort((a, b) => a.rank - b.rank || a.trial - b.trial);
}
