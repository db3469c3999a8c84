import fc from "fast-check";
import { expect, test } from "vitest";
import { startBetting } from "../../../src/accounting/statistics/betting.ts";
import { expectedFurtherTrials, judge } from "../../../src/accounting/statistics/verdict.ts";

const DEFAULTS = { margin: 0.1, alpha: 0.05 };
const cycle = (pattern: number[], length: number) =>
  Array.from({ length }, (_, index) => pattern[index % pattern.length] ?? 0);

// capital(payoffs) = np.cumprod(1 - stakes + np.outer(payoffs, stakes), axis=0) @ split
test("the capital agrees with NumPy", () => {
  const bet = startBetting();
  const expected = [1.14956, 0.7108268, 1.204565072, 0.29757173912, 0.3583940466524];
  expect([1.2, 0.5, 2, 0, 1.5].map(bet)).toEqual(expected.map((capital) => expect.closeTo(capital, 10)));
});

// The first trial at which capital((1 + d) / (1 - margin)) or capital((1 - d) / (1 + margin)) is 1 / alpha.
test.each([
  [[0], 0.1, 0.05, "pass", 34],
  [[0], 0.1, 0.025, "pass", 41],
  [[0, -1 / 6, 1 / 6, 0], 0.1, 0.05, "pass", 36],
  [[-1 / 2, -1 / 3, -2 / 3], 0.1, 0.05, "fail", 12],
  [[0.5, 0], 0, 0.05, "pass", 17],
  [[0, 0, -1, 1], 0.25, 0.05, "pass", 77],
])(
  "%j at margin %d and alpha %d is decided where NumPy decides it",
  (pattern, margin, alpha, verdict, at) => {
    expect(judge(cycle(pattern, 500), { margin, alpha })).toEqual({ verdict, decidedAtTrial: at });
    expect(judge(cycle(pattern, at - 1), { margin, alpha })).toEqual({ verdict: "inconclusive" });
  },
);

test("no trials, and identical arms with no margin, are inconclusive", () => {
  expect(judge([], DEFAULTS).verdict).toBe("inconclusive");
  expect(judge(cycle([0], 5000), { margin: 0, alpha: 0.05 }).verdict).toBe("inconclusive");
});

test("a margin of all the steps passes whatever is not a total loss", () => {
  expect(judge([-1, -0.5], { margin: 1, alpha: 0.05 })).toEqual({ verdict: "pass", decidedAtTrial: 2 });
});

test.each([Number.NaN, 1.5, -2])("a difference of %d is refused", (difference) => {
  expect(() => judge([difference], DEFAULTS)).toThrow(RangeError);
});

test("a verdict stands whatever follows, and lies on the side of the margin that the trials do", () => {
  const trials = fc.array(
    fc.integer({ min: -6, max: 6 }).map((steps) => steps / 6),
    { maxLength: 80, size: "max" },
  );
  fc.assert(
    fc.property(trials, trials, fc.constantFrom(0, 0.1, 0.5), (first, later, margin) => {
      const result = judge(first, { margin, alpha: 0.05 });
      fc.pre(result.verdict !== "inconclusive");
      expect(judge([...first, ...later], { margin, alpha: 0.05 })).toEqual(result);
      const headroom = first.slice(0, result.decidedAtTrial).reduce((total, d) => total + d + margin, 0);
      expect(result.verdict).toBe(headroom > 0 ? "pass" : "fail");
    }),
    { seed: 1 },
  );
});

test("the forecast is exact for arms that always agree, and zero once there is a verdict", () => {
  expect(expectedFurtherTrials(cycle([0], 5), DEFAULTS)).toBe(29);
  expect(expectedFurtherTrials(cycle([0], 40), DEFAULTS)).toBe(0);
});

test("the forecast is longer for noisy arms, and repeats", () => {
  const noisy = [0.5, -0.5, 0, 0.5, -0.5];
  expect(expectedFurtherTrials(noisy, DEFAULTS)).toBeGreaterThan(60);
  expect(expectedFurtherTrials(noisy, DEFAULTS)).toBe(expectedFurtherTrials(noisy, DEFAULTS));
});

test("there is no forecast without trials, or for a variant that sits on the margin", () => {
  expect(expectedFurtherTrials([], DEFAULTS)).toBeUndefined();
  expect(expectedFurtherTrials([0, -0.2, 0, -0.2], DEFAULTS)).toBeUndefined();
});
