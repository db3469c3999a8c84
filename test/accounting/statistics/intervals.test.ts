import fc from "fast-check";
import { expect, test } from "vitest";
import { passRateInterval, savingInterval } from "../../../src/accounting/statistics/intervals.ts";

const near = (...values: number[]) => values.map((value) => expect.closeTo(value, 6));
const average = (values: number[]) => values.reduce((a, b) => a + b) / values.length;

// g = [-1 / b.mean(), 1 / v.mean()]; r = crit(5, 6, 0.025) * sqrt(g @ np.cov(b, v) @ g / 6)
// 100 * (1 - v.mean() / b.mean() * np.exp([r, -r])), with crit as in distributions.test.ts
test("the saving's interval agrees with SciPy", () => {
  const interval = savingInterval([102, 98, 110, 95, 130, 101], [41, 37, 52, 36, 49, 44]);
  expect(interval).toEqual(near(52.02523583, 65.43214367));
});

test("noise that both arms of a trial share does not widen the saving's interval", () => {
  expect(savingInterval([100, 300, 900], [25, 75, 225])).toEqual(near(75, 75));
});

test("one trial, or a baseline that cost nothing, gives no interval", () => {
  expect(savingInterval([], [])).toBeUndefined();
  expect(savingInterval([100], [40])).toBeUndefined();
  expect(savingInterval([0, 0], [1, 2])).toBeUndefined();
});

test("a variant that cost nothing saves everything", () => {
  expect(savingInterval([3, 4], [0, 0])).toEqual([100, 100]);
});

test("costs that do not pair up are refused", () => {
  expect(() => savingInterval([1, 2, 3], [1, 2])).toThrow(RangeError);
});

test("the saving's interval is finite, holds the estimate, stays within 100% and ignores the unit", () => {
  const cost = fc.integer({ min: 1, max: 1_000_000 });
  fc.assert(
    fc.property(fc.array(fc.tuple(cost, cost), { minLength: 2 }), (trials) => {
      const baseline = trials.map(([first]) => first);
      const variant = trials.map(([, second]) => second);
      const [low, high] = savingInterval(baseline, variant) ?? [Number.NaN, Number.NaN];
      const estimate = 100 * (1 - average(variant) / average(baseline));
      expect(Number.isFinite(low)).toBe(true);
      expect(low).toBeLessThanOrEqual(estimate + 1e-6);
      expect(high).toBeGreaterThanOrEqual(estimate - 1e-6);
      expect(high).toBeLessThanOrEqual(100);
      const inDollars = (costs: number[]) => costs.map((tokens) => tokens * 1.5e-7);
      expect(savingInterval(inDollars(baseline), inDollars(variant))?.[1]).toBeCloseTo(high, 4);
    }),
    { seed: 1 },
  );
});

// low(x) = optimize.brentq(lambda m: capital(x / m)[-1] - 40, 1e-9, x.mean()); high(x) = 1 - low(1 - x),
// with capital as in verdict.test.ts
test("the pass rate's interval agrees with SciPy", () => {
  const shares = [6, 5, 6, 4, 6, 3, 5, 6, 6, 2].map((steps) => steps / 6);
  expect(passRateInterval(shares)).toEqual(near(0.5099488189609461, 0.9680952441671293));
  expect(passRateInterval(Array(10).fill(1))).toEqual(near(0.657332581632064, 1));
  expect(passRateInterval(Array(10).fill(0))).toEqual(near(0, 1 - 0.657332581632064));
});

test("no trials give no pass rate", () => {
  expect(passRateInterval([])).toBeUndefined();
});

test("the pass rate's interval holds the mean, always has width, and ignores the order of trials", () => {
  const share = fc.integer({ min: 0, max: 24 }).map((steps) => steps / 24);
  fc.assert(
    fc.property(fc.array(share, { minLength: 1 }), (shares) => {
      const [low, high] = passRateInterval(shares) ?? [Number.NaN, Number.NaN];
      expect([0, low, average(shares), high, 1]).toEqual(
        [0, low, average(shares), high, 1].sort((a, b) => a - b),
      );
      expect(high - low).toBeGreaterThan(0.1);
      expect(passRateInterval(shares.toReversed())).toEqual(near(low, high));
    }),
    { seed: 1 },
  );
});

test("thousands of passes followed by as many failures do not overflow", () => {
  const interval = passRateInterval([...Array(5000).fill(1), ...Array(5000).fill(0)]);
  expect(interval).toEqual([expect.closeTo(0.485, 2), expect.closeTo(0.515, 2)]);
});
