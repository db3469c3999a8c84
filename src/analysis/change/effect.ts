import { tQuantile } from "../../accounting/statistics/distributions.ts";
import { sum } from "../../core/sum.ts";
import type { Effect } from "../findings.ts";

/** One session's amount, such as dollars, and count, such as requests, in each group that is compared with its like. */
export type Tallies = ReadonlyMap<string, { readonly amount: number; readonly count: number }>;

/** One session's tallies for each factor of a product, such as dollars a request and requests a task. */
export type Factors = readonly Tallies[];

export const LEAST_SESSIONS = 5;
/** A smaller change counts as none, so the sessions needed are never given for one. */
export const SMALLEST_SOUGHT_PCT = 10;
/** A change shows four times in five once it is this many half-ranges large. */
const HALF_RANGES_TO_SHOW = 1.43;

type Totals = Map<string, { amount: number; count: number }>;

function totalOf(sessions: readonly Tallies[]): Totals {
  const totals: Totals = new Map();
  for (const [group, { amount, count }] of sessions.flatMap((tallies) => [...tallies])) {
    const sums = totals.get(group) ?? { amount: 0, count: 0 };
    totals.set(group, { amount: sums.amount + amount, count: sums.count + count });
  }
  return totals;
}

function without(totals: Totals, session: Tallies): Totals {
  const rest = new Map(totals);
  for (const [group, { amount, count }] of session) {
    const sums = totals.get(group) ?? { amount, count };
    rest.set(group, { amount: sums.amount - amount, count: sums.count - count });
  }
  return rest;
}

/** Both sides' rates under one mix of the groups. A group weighs much only if both sides have much of it. */
function logRatio(before: Totals, after: Totals): number {
  let [was, is] = [0, 0];
  for (const [group, old] of before) {
    const now = after.get(group);
    if (!now?.count || !old.count) continue;
    const weight = (old.count * now.count) / (old.count + now.count);
    was += (weight * old.amount) / old.count;
    is += (weight * now.amount) / now.count;
  }
  return Math.log(is / was);
}

/** The jackknife: each session's part of the variance, from how far the figure moves without it. */
function variances(estimates: readonly number[]): number[] {
  const { length } = estimates;
  const mean = sum(estimates) / length;
  return estimates.map((estimate) => ((length - 1) / length) * (estimate - mean) ** 2);
}

const percent = (logarithm: number): number => 100 * Math.expm1(logarithm);

/** Where the range holds zero and nothing that would count as a change. */
export const showsNoChange = ({ verdict, rangePct, needs }: Effect): boolean =>
  verdict === "unclear" && !needs && rangePct !== null;

/** How the product of the factors changed, with a session as the unit. */
export function effectOf(before: readonly Factors[], after: readonly Factors[]): Effect {
  const totals = (side: readonly Factors[]): Totals[] =>
    (before[0] ?? after[0] ?? []).map((_, at) => totalOf(side.map((factors) => factors[at] as Tallies)));
  const less = (side: readonly Totals[], session: Factors): Totals[] =>
    side.map((each, at) => without(each, session[at] as Tallies));
  const logProduct = (old: readonly Totals[], now: readonly Totals[]): number =>
    sum(old.map((each, at) => logRatio(each, now[at] as Totals)));
  const [was, is] = [totals(before), totals(after)];
  const estimate = was.length > 0 ? logProduct(was, is) : Number.NaN;
  if (!Number.isFinite(estimate)) return { pct: null, rangePct: null, verdict: "unclear" };

  const earlier = variances(before.map((session) => logProduct(less(was, session), is)));
  const later = variances(after.map((session) => logProduct(was, less(is, session))));
  const parts = [...earlier, ...later];
  const variance = sum(parts);
  const pct = percent(estimate);
  const soughtLog = Math.max(Math.abs(estimate), Math.log1p(SMALLEST_SOUGHT_PCT / 100));
  // Only the later side can grow, so the earlier one's variance stays.
  const room = (soughtLog / (HALF_RANGES_TO_SHOW * 1.96)) ** 2 - (sum(earlier) || 0);
  const wanted = Math.ceil((after.length * (sum(later) || 0)) / room) - after.length;
  const needs = {
    moreSessions:
      room > 0 && before.length >= LEAST_SESSIONS
        ? Math.max(1, LEAST_SESSIONS - after.length, Number(wanted.toPrecision(2)))
        : null,
    pct: Math.max(SMALLEST_SOUGHT_PCT, Math.round(Math.abs(pct))),
  };
  if (!Number.isFinite(variance)) return { pct, rangePct: null, verdict: "unclear", needs };

  // Where a few long sessions make most of the variance, it is known only as well as those few show it.
  const bearing = variance ** 2 / (sum(parts, (part) => part ** 2) || 1);
  const half = tQuantile(0.975, Math.max(1, Math.min(parts.length - 2, 2 * bearing))) * Math.sqrt(variance);
  const rangePct = [percent(estimate - half), percent(estimate + half)] as const;
  const hasEnough = Math.min(before.length, after.length) >= LEAST_SESSIONS;
  // Sums of the same amounts in another order differ in their last digits.
  if (hasEnough && Math.abs(estimate) > half + 1e-9)
    return { pct, rangePct, verdict: estimate < 0 ? "lower" : "higher" };
  const isSettled = hasEnough && rangePct.every((end) => Math.abs(end) <= SMALLEST_SOUGHT_PCT);
  return { pct, rangePct, verdict: "unclear", ...(!isSettled && { needs }) };
}
