import fc from "fast-check";
import { expect, test } from "vitest";
import { judgeCostIncrease, judgeUnpairedShares } from "../../../src/accounting/statistics/unpaired.ts";

const alpha = 0.05;
const times = (count: number, value: number): number[] => Array(count).fill(value);
const passes = (passed: number, trials: number) => [...times(passed, 1), ...times(trials - passed, 0)];
const steps = (base: number[], next: number[], margin = 0.1) =>
  judgeUnpairedShares(base, next, { margin, alpha });
const cost = (base: number[], next: number[], maxIncrease = 0.05) =>
  judgeCostIncrease(base, next, { maxIncrease, alpha });

// The difference in rates, plus or minus np.hypot of each rate's distance to its one-sided bound from
// stats.binomtest(k, n, alternative=...).proportion_ci(0.95)
test("all-or-nothing trials turn at the margins that SciPy's exact binomial bounds give", () => {
  expect(steps(passes(18, 20), passes(27, 30), 0.161006)).toBe("pass");
  expect(steps(passes(18, 20), passes(27, 30), 0.161005)).toBe("inconclusive");
  expect(steps(passes(18, 20), passes(9, 30), 0.353832)).toBe("fail");
  expect(steps(passes(18, 20), passes(9, 30), 0.353833)).toBe("inconclusive");
});

// np.quantile(rng.dirichlet(np.ones(11), 1_000_000) @ np.r_[0, shares], 0.05) is 0.575
test("partial passes turn within 0.01 of Gaffke's bound as NumPy samples it", () => {
  const shares = [6, 5, 6, 4, 6, 3, 5, 6, 6, 2].map((passed) => passed / 6);
  expect(steps([1], shares, 1 - 0.565)).toBe("pass");
  expect(steps([1], shares, 1 - 0.585)).toBe("inconclusive");
});

test("perfect runs pass from 29 trials, the fewest that rule out one failure in ten", () => {
  expect(steps(times(5, 1), times(29, 1))).toBe("pass");
  expect(steps(times(5, 1), times(28, 1))).toBe("inconclusive");
  expect(steps(times(10, 1), times(10, 1), 0.3)).toBe("pass");
});

test.each([
  [3, 0],
  [5, 1 / 3],
  [7, 1 / 2],
  [12, 2 / 3],
])("%d trials are the fewest that fail a drop from every step to a share of %d", (trials, share) => {
  expect(steps(times(trials, 1), times(trials, share))).toBe("fail");
  expect(steps(times(trials - 1, 1), times(trials - 1, share))).toBe("inconclusive");
});

test("single trials and empty runs decide nothing", () => {
  expect([steps([1], [0]), steps([1], [1]), steps([], [1]), cost([1], [9, 9]), cost([], [])]).toEqual(
    Array(5).fill("inconclusive"),
  );
});

// optimize.brentq for the k at which t = stats.ttest_ind(next, base * (1 + k), equal_var=False) has
// t.statistic = ±crit(round(t.df), 6, 0.05), with crit as in distributions.test.ts
test("the cost verdict turns at the limits that SciPy's Welch test gives", () => {
  const base = [102, 98, 110, 95, 130, 101];
  const next = [128, 141, 119, 150, 133, 137, 126, 160];
  const verdicts = [0.088636, 0.088637, 0.551218, 0.551219].map((limit) => cost(base, next, limit));
  expect(verdicts).toEqual(["fail", "inconclusive", "inconclusive", "pass"]);
});

test("costs that never vary compare exactly, free ones too", () => {
  expect(cost(times(3, 0.1), times(7, 0.1), 0)).toBe("pass");
  expect(cost(times(3, 100), times(3, 106))).toBe("fail");
  expect(cost([0, 0], [0, 0])).toBe("pass");
  expect(cost([0, 0], [1, 1])).toBe("fail");
});

test("no run fails against itself, at any size, margin or alpha", () => {
  const run = fc.array(
    fc.integer({ min: 0, max: 1000 }).map((passed) => passed / 1000),
    { minLength: 1, maxLength: 300, size: "max" },
  );
  const limit = fc.constantFrom(0, 0.1, 1);
  fc.assert(
    fc.property(run, limit, fc.constantFrom(1e-6, 0.05, 0.49), (values, allowed, level) => {
      expect(judgeUnpairedShares(values, values, { margin: allowed, alpha: level })).not.toBe("fail");
      expect(judgeCostIncrease(values, values, { maxIncrease: allowed, alpha: level })).not.toBe("fail");
    }),
    { seed: 1, numRuns: 500 },
  );
});
