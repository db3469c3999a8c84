import { seededRandom } from "../../accounting/statistics/random.ts";
import { sum } from "../../core/sum.ts";

const RESAMPLES = 1000;
/** Fewer logs than this cannot show how a saving varies. */
export const LEAST_LOGS_FOR_RANGE = 5;

/**
 * The middle 95% of the totals that other sets of such logs would give, found by drawing from these with
 * replacement. With too few logs to tell, it takes in no saving at all.
 */
export function rangeOfTotal(savings: readonly number[]): [number, number] {
  if (savings.every((saving) => saving === 0)) return [0, 0];
  const random = seededRandom(1);
  const totals = new Float64Array(RESAMPLES);
  const { length } = savings;
  for (let draw = 0; draw < RESAMPLES; draw++) {
    let total = 0;
    for (let left = length; left > 0; left--) total += savings[Math.floor(random() * length)] as number;
    totals[draw] = total;
  }
  totals.sort();
  const ends = [sum(savings), totals[RESAMPLES * 0.025] ?? 0, totals[RESAMPLES * 0.975 - 1] ?? 0];
  if (savings.length < LEAST_LOGS_FOR_RANGE) ends.push(0);
  return [Math.min(...ends), Math.max(...ends)];
}
