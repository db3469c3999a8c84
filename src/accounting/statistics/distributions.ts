import { createRequire } from "node:module";

interface Cephes {
  incbi(a: number, b: number, probability: number): number;
  ndtri(probability: number): number;
  stdtri(degreesOfFreedom: number, probability: number): number;
}

// The package's ES module must be awaited before use and resolves to no types. Its CommonJS build is ready at once.
const cephes: Cephes = createRequire(import.meta.url)("cephes");

export const betaQuantile = (a: number, b: number, probability: number): number =>
  cephes.incbi(a, b, probability);

export const tQuantile = (probability: number, degreesOfFreedom: number): number =>
  cephes.stdtri(Math.round(degreesOfFreedom), probability);

/** A little over an exponential distribution's 2. A few trials rarely show their skew, so it is assumed. */
const ASSUMED_SKEWNESS = 2.5;

/**
 * How many standard errors a mean cost must be allowed on one side. Student's t alone is too short for skewed
 * data, so the first Cornish-Fisher term of the t statistic is added.
 */
export function skewedCriticalValue(degreesOfFreedom: number, trials: number, alpha: number): number {
  const allowance = (ASSUMED_SKEWNESS * (2 * cephes.ndtri(alpha) ** 2 + 1)) / (6 * Math.sqrt(trials));
  return cephes.stdtri(degreesOfFreedom, 1 - alpha) + allowance;
}
