import { startBetting } from "./betting.ts";
import { seededRandom } from "./random.ts";
import { median } from "./sample.ts";

export type Verdict = "pass" | "fail" | "inconclusive";

export interface MarginTest {
  /** The share of steps that may be lost, from 0 to 1. */
  readonly margin: number;
  /** The chance of each kind of wrong verdict, already split across variants. */
  readonly alpha: number;
}

const FORECAST_RUNS = 201;
const FORECAST_HORIZON_TRIALS = 1000;

/** Gives a function that takes each trial's difference in turn and says what the evidence then shows. */
function startTest({ margin, alpha }: MarginTest): (difference: number) => Verdict {
  const betOnPass = startBetting();
  const betOnFail = startBetting();
  // A margin of 1 would divide by zero. Paying less than the fair odds keeps the test valid.
  const passPrice = Math.max(1 - margin, Number.EPSILON);
  return (difference) => {
    if (!(Math.abs(difference) <= 1)) throw new RangeError(`${difference} is no difference of two shares`);
    // Both payoffs average exactly 1 where the mean difference is -margin.
    if (betOnPass((1 + difference) / passPrice) >= 1 / alpha) return "pass";
    return betOnFail((1 - difference) / (1 + margin)) >= 1 / alpha ? "fail" : "inconclusive";
  };
}

/**
 * Whether the variant is no worse than the baseline, within the margin. `differences` holds each trial's share
 * of steps passed, variant minus baseline, in trial order. It may be asked after every trial. The first verdict
 * reached stands, so a run that stops there agrees with one that goes on.
 */
export function judge(
  differences: readonly number[],
  test: MarginTest,
): { verdict: Verdict; decidedAtTrial?: number } {
  const observe = startTest(test);
  for (const [index, difference] of differences.entries()) {
    const verdict = observe(difference);
    if (verdict !== "inconclusive") return { verdict, decidedAtTrial: index + 1 };
  }
  return { verdict: "inconclusive" };
}

/**
 * The median number of further trials until a verdict, if they resemble those so far: 0 once there is one,
 * undefined without trials or where no end is in sight.
 */
export function expectedFurtherTrials(differences: readonly number[], test: MarginTest): number | undefined {
  if (differences.length === 0) return undefined;
  if (judge(differences, test).verdict !== "inconclusive") return 0;
  const random = seededRandom(1);
  const playOn = (): number => {
    const observe = startTest(test);
    for (const difference of differences) observe(difference);
    for (let further = 1; further <= FORECAST_HORIZON_TRIALS; further++) {
      const resampled = differences[Math.floor(random() * differences.length)] ?? 0;
      if (observe(resampled) !== "inconclusive") return further;
    }
    return Number.POSITIVE_INFINITY;
  };
  const further = median(Array.from({ length: FORECAST_RUNS }, playOn));
  return Number.isFinite(further) ? further : undefined;
}
