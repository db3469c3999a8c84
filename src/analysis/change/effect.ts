import { tQuantile } from "../../accounting/statistics/distributions.ts";
import { sum } from "../../core/sum.ts";
import type { Effect } from "../findings.ts";

/** One session's amount, such as dollars, and count, such as requests, in each group that is compared with its like. */
export type Tallies = ReadonlyMap<string, { readonly amount: number; readonly count: number }>;

const LEAST_SESSIONS = 5;
/** A change this small is seldom worth the wait, so the sessions needed are never given for a smaller one. */
const SMALLEST_SOUGHT_PCT = 10;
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

/** How the amount for each count changed, with a session as the unit. */
export function effectOf(before: readonly Tallies[], after: readonly Tallies[]): Effect {
  const [was, is] = [totalOf(before), totalOf(after)];
  const estimate = logRatio(was, is);
  const fewest = Math.min(before.length, after.length);
  const parts = [
    ...variances(before.map((session) => logRatio(without(was, session), is))),
    ...variances(after.map((session) => logRatio(was, without(is, session)))),
  ];
  const variance = sum(parts);
  const pct = Number.isFinite(estimate) ? percent(estimate) : null;
  const sought = Math.max(SMALLEST_SOUGHT_PCT, Math.round(Math.abs(pct ?? 0)));
  const lacking = Math.max(0, LEAST_SESSIONS - fewest);
  if (pct === null || !Number.isFinite(variance))
    return {
      pct,
      rangePct: null,
      verdict: "unclear",
      ...(lacking > 0 && { needs: { moreSessions: lacking, pct: sought } }),
    };

  // Where a few long sessions make most of the variance, it is known only as well as those few show it.
  const bearing = variance ** 2 / (sum(parts, (part) => part ** 2) || 1);
  const half = tQuantile(0.975, Math.max(1, Math.min(parts.length - 2, 2 * bearing))) * Math.sqrt(variance);
  const rangePct = [percent(estimate - half), percent(estimate + half)] as const;
  // Sums of the same amounts in another order differ in their last digits.
  if (lacking === 0 && Math.abs(estimate) > half + 1e-9)
    return { pct, rangePct, verdict: estimate < 0 ? "lower" : "higher" };

  const soughtLog = Math.max(Math.abs(estimate), Math.log1p(SMALLEST_SOUGHT_PCT / 100));
  const typical = (2 * before.length * after.length) / (before.length + after.length);
  const wanted = typical * ((HALF_RANGES_TO_SHOW * 1.96 * Math.sqrt(variance)) / soughtLog) ** 2;
  const moreSessions = Math.max(1, lacking, Number(Math.ceil(wanted - fewest).toPrecision(2)));
  return { pct, rangePct, verdict: "unclear", needs: { moreSessions, pct: sought } };
}
