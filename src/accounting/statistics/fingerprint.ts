import { sum } from "../../core/sum.ts";
import { seededRandom, subset } from "./random.ts";
import { mean } from "./sample.ts";

type Column = readonly number[];

const PERMUTATIONS = 1999;
const CHANGED_AT_P_VALUE = 0.05;
/** Added to the diagonal of the correlation matrix, which constant or collinear columns make singular. */
const RIDGE = 0.25;
/** Splits that tie in exact arithmetic must also tie after rounding. */
const TIE_TOLERANCE = 1e-9;

/**
 * Whether two runs behave alike. Each row is a trial, each column something counted in it. `pValue` is from a
 * permutation test on a ridge-regularized Hotelling statistic. `changedColumns` are those that differ on their
 * own, at 5% for all columns together, so it can be empty where only a combination has changed.
 */
export function compareFingerprints(
  base: readonly (readonly number[])[],
  next: readonly (readonly number[])[],
): { pValue: number; changedColumns: number[] } {
  const rows = [...base, ...next];
  const width = rows[0]?.length ?? 0;
  if (rows.some((row) => row.length !== width))
    throw new RangeError("Fingerprints must have the same columns");
  if (base.length === 0 || next.length === 0) return { pValue: 1, changedColumns: [] };

  // Both runs are pooled, so the scaling is the same for every split and is done once.
  const columns = Array.from({ length: width }, (_, index) =>
    standardize(rows.map((row) => row[index] ?? 0)),
  );
  const whitened = whiten(columns);
  const trials = rows.map((_, trial) => trial);
  const observed = trials.slice(0, base.length);
  const random = seededRandom(1);
  const splits = Array.from({ length: PERMUTATIONS }, () => subset(trials, base.length, random));

  const distance = (group: Column): number => sum(whitened.map((column) => squaredGap(column, group)));
  const largestGaps = splits.map((group) => Math.max(...columns.map((column) => squaredGap(column, group))));
  return {
    pValue: tailShare(splits.map(distance), distance(observed)),
    changedColumns: columns.flatMap((column, index) =>
      tailShare(largestGaps, squaredGap(column, observed)) <= CHANGED_AT_P_VALUE ? [index] : [],
    ),
  };
}

/** For a centred column, this is proportional to the squared difference of the two groups' means. */
const squaredGap = (column: Column, group: readonly number[]): number =>
  group.reduce((total, trial) => total + (column[trial] ?? 0), 0) ** 2;

/** The observed split counts as one of the permutations, which keeps the p-value valid. */
const tailShare = (permuted: readonly number[], observed: number): number =>
  (1 + permuted.filter((value) => value >= observed - TIE_TOLERANCE).length) / (permuted.length + 1);

const dot = (a: Column, b: Column): number => sum(a.map((value, index) => value * (b[index] ?? 0)));

function toUnitLength(column: Column): Column {
  const length = Math.sqrt(dot(column, column));
  return length === 0 ? column : column.map((value) => value / length);
}

function standardize(column: Column): Column {
  const centre = mean(column);
  return toUnitLength(column.map((value) => value - centre));
}

/**
 * Columns whose squared gaps add up to g' (R + RIDGE * I)^-1 g, for gaps g and correlations R. It is
 * Gram-Schmidt, with the ridge appended to the columns as extra rows.
 */
function whiten(columns: readonly Column[]): Column[] {
  const basis: Column[] = [];
  for (const [index, column] of columns.entries()) {
    let rest: Column = [...column, ...columns.map((_, other) => (other === index ? Math.sqrt(RIDGE) : 0))];
    for (const axis of basis) {
      const overlap = dot(rest, axis);
      rest = rest.map((value, row) => value - overlap * (axis[row] ?? 0));
    }
    basis.push(toUnitLength(rest));
  }
  return basis;
}
