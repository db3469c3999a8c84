import { startBetting } from "./betting.ts";
import { skewedCriticalValue } from "./distributions.ts";
import { mean, variance } from "./sample.ts";

type Interval = readonly [low: number, high: number];

/** The chance of missing on each side of a 95% interval. */
const TAIL = 0.025;
const BISECTIONS = 24;

/**
 * A 95% interval, in percent, for 100 * (1 - mean(variant) / mean(baseline)), from the costs of paired trials.
 * It is the delta method on the logarithm of the ratio, widened for skew. Costs have no upper bound, so it is
 * approximate. Undefined for fewer than two trials, or a baseline that cost nothing.
 */
export function savingInterval(
  baseline: readonly number[],
  variant: readonly number[],
): Interval | undefined {
  const trials = baseline.length;
  if (variant.length !== trials) throw new RangeError("Paired trials need one cost from each arm");
  const baselineMean = mean(baseline);
  const variantMean = mean(variant);
  if (trials < 2 || !(baselineMean > 0)) return undefined;
  if (variantMean === 0) return [100, 100];

  const residuals = baseline.map((cost, trial) => (variant[trial] ?? 0) / variantMean - cost / baselineMean);
  const reach = skewedCriticalValue(trials - 1, trials, TAIL) * Math.sqrt(variance(residuals) / trials);
  const ratio = variantMean / baselineMean;
  return [100 * (1 - ratio * Math.exp(reach)), 100 * (1 - ratio * Math.exp(-reach))];
}

/**
 * A 95% interval, from 0 to 1, for the mean of the trials' shares of steps passed: the means that betting
 * cannot rule out. It holds for any distribution, and whenever the run was stopped.
 */
export function passRateInterval(shares: readonly number[]): Interval | undefined {
  if (shares.length === 0) return undefined;
  return [lowestPlausibleMean(shares), 1 - lowestPlausibleMean(shares.map((share) => 1 - share))];
}

function lowestPlausibleMean(shares: readonly number[]): number {
  let ruledOut = 0;
  let plausible = mean(shares);
  if (plausible === 0) return 0;
  for (let step = 0; step < BISECTIONS; step++) {
    const candidate = (ruledOut + plausible) / 2;
    const bet = startBetting();
    let capital = 1;
    for (const share of shares) capital = bet(share / candidate);
    if (capital >= 1 / TAIL) ruledOut = candidate;
    else plausible = candidate;
  }
  return ruledOut;
}
