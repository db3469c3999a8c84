import { betaQuantile, skewedCriticalValue } from "./distributions.ts";
import { mean, variance } from "./sample.ts";
import type { MarginTest, Verdict } from "./verdict.ts";

/**
 * Whether `next`'s mean share of steps passed is no lower than `base`'s minus the margin, for two independent
 * samples of fixed sizes. One-sided bounds on each mean are combined by square-and-add, as in Newcombe's
 * interval for a difference of proportions.
 */
export function judgeUnpairedShares(
  base: readonly number[],
  next: readonly number[],
  { margin, alpha }: MarginTest,
): Verdict {
  if (base.length === 0 || next.length === 0) return "inconclusive";
  const below = (shares: readonly number[]): number => mean(shares) - lowerBound(shares, alpha);
  const above = (shares: readonly number[]): number => below(shares.map((share) => 1 - share));
  const headroom = mean(next) - mean(base) + margin;
  if (headroom > Math.hypot(below(next), above(base))) return "pass";
  return -headroom > Math.hypot(above(next), below(base)) ? "fail" : "inconclusive";
}

/**
 * Gaffke's bound: a quantile of the randomly (Dirichlet) weighted mean of the shares and one unseen trial that
 * scores 0. That mean is taken to follow the beta distribution with its range, mean and variance, which for
 * all-or-nothing trials is exact and gives the Clopper-Pearson bound.
 */
function lowerBound(shares: readonly number[], alpha: number): number {
  const best = shares.reduce((highest, share) => Math.max(highest, share), 0);
  if (best === 0) return 0;
  const points = [0, ...shares.map((share) => share / best)];
  const centre = mean(points);
  const spread = (variance(points) * shares.length) / (points.length * (points.length + 1));
  const concentration = (centre * (1 - centre)) / spread - 1;
  return best * betaQuantile(centre * concentration, (1 - centre) * concentration, alpha);
}

/**
 * Whether `next`'s mean cost is at most `base`'s times 1 + maxIncrease (0.05 for 5%): Welch's test, widened for
 * skew. One trial shows no spread, so it decides nothing.
 */
export function judgeCostIncrease(
  base: readonly number[],
  next: readonly number[],
  { maxIncrease, alpha }: { readonly maxIncrease: number; readonly alpha: number },
): Verdict {
  const fewestTrials = Math.min(base.length, next.length);
  if (fewestTrials < 2) return "inconclusive";
  const allowed = base.map((cost) => cost * (1 + maxIncrease));
  const excess = mean(next) - mean(allowed);
  const nextNoise = variance(next) / next.length;
  const noise = nextNoise + variance(allowed) / base.length;
  if (noise === 0) return excess > 0 ? "fail" : "pass";

  const nextPart = nextNoise / noise;
  const welchDegrees = 1 / (nextPart ** 2 / (next.length - 1) + (1 - nextPart) ** 2 / (base.length - 1));
  const reach = skewedCriticalValue(Math.round(welchDegrees), fewestTrials, alpha) * Math.sqrt(noise);
  if (excess > reach) return "fail";
  return excess < -reach ? "pass" : "inconclusive";
}
