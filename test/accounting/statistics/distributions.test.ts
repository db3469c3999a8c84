import { expect, test } from "vitest";
import { betaQuantile, skewedCriticalValue } from "../../../src/accounting/statistics/distributions.ts";

// Reference values in this folder are from SciPy 1.17.1 and NumPy 2.4.6.

// stats.beta.ppf(probability, a, b)
test.each([
  [2.5, 3, 0.025, 0.10668666993087078],
  [29, 1, 0.05, 0.9018553723227043],
  [0.4, 80, 0.001, 2.9421934305757956e-10],
])("the quantile of beta(%d, %d) at %d agrees with SciPy", (a, b, probability, expected) => {
  expect(betaQuantile(a, b, probability) / expected).toBeCloseTo(1, 9);
});

// crit(df, n, alpha) = stats.t.ppf(1 - alpha, df) + 2.5 * (2 * stats.norm.ppf(alpha)**2 + 1) / (6 * sqrt(n))
test.each([
  [1, 2, 0.025, 15.264433879803835],
  [4, 5, 0.025, 4.3944112792958165],
  [17, 10, 0.05, 2.584341597207149],
  [999, 1000, 0.001, 3.363238880573408],
])("the critical value for %d degrees and %d trials at %d agrees with SciPy", (df, n, alpha, expected) => {
  expect(skewedCriticalValue(df, n, alpha)).toBeCloseTo(expected, 8);
});
