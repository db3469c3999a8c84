import { expect, test } from "vitest";
import { compareFingerprints } from "../../../src/accounting/statistics/fingerprint.ts";
import { seededRandom } from "../../../src/accounting/statistics/random.ts";

const rows = (count: number, row: (trial: number) => number[]) =>
  Array.from({ length: count }, (_, trial) => row(trial));

// stats.permutation_test over all 462 splits, alternative="greater", of g @ inv(np.corrcoef(X.T) + 0.25 * I) @ g,
// where g is the difference of the groups' means in stats.zscore(X). Ours samples splits, with an error of 0.01.
test("the p-value agrees with SciPy's exact permutation test, and repeats", () => {
  const base = [
    [7, 410, 3],
    [8, 455, 4],
    [7, 398, 3],
    [9, 501, 3],
    [8, 470, 5],
    [7, 420, 4],
  ];
  const next = [
    [8, 430, 4],
    [9, 462, 5],
    [8, 441, 3],
    [7, 380, 4],
    [9, 490, 5],
  ];
  const result = compareFingerprints(base, next);
  expect(Math.abs(result.pValue - 0.3051948051948052)).toBeLessThan(0.025);
  expect(compareFingerprints(base, next)).toEqual(result);
});

test("a changed column is named among constant, collinear and unchanged ones", () => {
  const run = (files: number) => rows(6, (trial) => [0.1, 400 + trial, 800 + 2 * trial, files, trial % 2]);
  const { pValue, changedColumns } = compareFingerprints(run(3), run(4));
  expect(pValue).toBeLessThan(0.01);
  expect(changedColumns).toEqual([3]);
});

test("a shift against the columns' correlation is seen though no column shows it alone", () => {
  const run = (shift: number) => rows(20, (trial) => [trial + shift, trial - shift]);
  const { pValue, changedColumns } = compareFingerprints(run(0), run(3));
  expect(pValue).toBeLessThan(0.05);
  expect(changedColumns).toEqual([]);
});

test("a change is seen with more columns than trials", () => {
  const random = seededRandom(1);
  const run = (shift: number) => rows(5, () => Array.from({ length: 12 }, () => shift + random()));
  expect(compareFingerprints(run(0), run(1)).pValue).toBeLessThan(0.05);
});

test("identical, single and missing trials show no change", () => {
  const unchanged = { pValue: 1, changedColumns: [] };
  const same = (count: number) => rows(count, () => [6, 0.1]);
  expect(compareFingerprints(same(3), same(7))).toEqual(unchanged);
  expect(compareFingerprints([[1, 2]], [[3, 9]])).toEqual(unchanged);
  expect(compareFingerprints([], same(2))).toEqual(unchanged);
});

test("rows of different widths are refused", () => {
  expect(() => compareFingerprints([[1, 2]], [[1]])).toThrow(RangeError);
});

test("runs that behave alike are rarely said to differ", () => {
  const random = seededRandom(1);
  const run = () =>
    rows(5, () => {
      const calls = Math.floor(3 * random());
      return [calls, 500 * calls + 100 * random() ** 3, 6];
    });
  const results = Array.from({ length: 400 }, () => compareFingerprints(run(), run()));
  // 20 are expected, with a standard deviation of 4.4.
  expect(results.filter(({ pValue }) => pValue <= 0.05).length).toBeLessThan(30);
  expect(results.filter(({ changedColumns }) => changedColumns.length > 0).length).toBeLessThan(30);
});
