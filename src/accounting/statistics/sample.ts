import { sum } from "../../core/sum.ts";

/** Summed around the first value, so that equal values give exactly that value and no variance. */
export function mean(values: readonly number[]): number {
  const origin = values[0] ?? Number.NaN;
  return origin + sum(values.map((value) => value - origin)) / values.length;
}

/** The unbiased sample variance. Needs two values. */
export function variance(values: readonly number[]): number {
  const centre = mean(values);
  return sum(values.map((value) => (value - centre) ** 2)) / (values.length - 1);
}

/** The middle value, or the mean of the middle two. */
export function median(values: readonly number[]): number {
  const sorted = Float64Array.from(values).sort();
  return ((sorted[(sorted.length - 1) >> 1] ?? Number.NaN) + (sorted[sorted.length >> 1] ?? Number.NaN)) / 2;
}
