import { formatCount, formatPercent, formatUsd } from "../core/format.ts";
import { sum } from "../core/sum.ts";
import { plural } from "../core/text.ts";
import type { Fit, Outcome, Pair, Recommendation, SimulatorError, WhatIf, WhatIfTotal } from "./types.ts";

const DOUBTS = {
  "no usage": "without recorded usage the simulator's error is unknown",
  "unknown cache": "that is without cache, as this price's cache rules are unknown",
} as const;

/** One log's part in an outcome. */
export interface LogOutcome {
  readonly fit: Fit;
  /** Why no measured error covers this log's what-ifs, if none does. */
  readonly doubt: keyof typeof DOUBTS | undefined;
  readonly pricedRequests: number;
  /** The simulated bill of the log as it happened. */
  readonly baselineUsd: number;
  readonly whatIf: readonly WhatIf[];
}

function errorPct(pairs: readonly Pair[]): number | null {
  const recorded = sum(pairs, (pair) => pair.recorded);
  return recorded > 0 ? 100 * (sum(pairs, (pair) => pair.simulated) / recorded - 1) : null;
}

function median(values: readonly number[]): number {
  const sorted = values.toSorted((a, b) => a - b);
  return ((sorted[(sorted.length - 1) >> 1] ?? 0) + (sorted[sorted.length >> 1] ?? 0)) / 2;
}

function simulatorError(fits: readonly Fit[]): SimulatorError | null {
  const bills = fits.map((fit) => fit.inputUsd).filter(({ recorded }) => recorded > 0);
  const inputBillPct = errorPct(bills);
  if (inputBillPct === null) return null;
  const byLog = bills.map((bill) => errorPct([bill]) ?? 0);
  return {
    inputBillPct,
    marginPct:
      (100 * sum(bills, (bill) => Math.abs(bill.simulated - bill.recorded))) /
      sum(bills, (bill) => bill.recorded),
    medianLogPct: median(byLog.map(Math.abs)),
    worstLogPct: byLog.reduce((worst, each) => (Math.abs(each) > Math.abs(worst) ? each : worst)),
    cacheReadPct: errorPct(fits.map((fit) => fit.cacheReadTokens)),
    cacheWritePct: errorPct(fits.map((fit) => fit.cacheWriteTokens)),
    afterCompactionPct: errorPct(fits.map((fit) => fit.afterCompactionUsd)),
  };
}

function totalWhatIfs(logs: readonly LogOutcome[]): WhatIfTotal[] {
  const priced = logs.filter((log) => log.pricedRequests > 0);
  const baselineUsd = sum(priced, (log) => log.baselineUsd);
  const requests = sum(priced, (log) => log.pricedRequests);
  return (priced[0]?.whatIf ?? []).map(({ strategy }, index) => {
    const parts = priced.flatMap((log) => log.whatIf[index] ?? []);
    const usd = sum(parts, (part) => part.usd);
    const savingUsd = baselineUsd - usd;
    return {
      strategy,
      inputTokens: sum(parts, (part) => part.inputTokens),
      usd,
      noCacheUsd: sum(parts, (part) => part.noCacheUsd),
      helperCalls: sum(parts, (part) => part.helperCalls),
      keepsConversation: parts.every((part) => part.keepsConversation),
      savingUsd,
      savingPct: baselineUsd > 0 ? (100 * savingUsd) / baselineUsd : 0,
      reReadsToErase: savingUsd > 0 && usd > 0 ? Math.ceil((savingUsd * requests) / usd) : null,
    };
  });
}

/** Says so where most of a saving comes from one of several logs, as it may then not repeat. */
function concentration({ strategy, savingUsd }: WhatIfTotal, logs: readonly LogOutcome[]): string {
  const savings = logs.map(
    ({ baselineUsd, whatIf }) =>
      baselineUsd - (whatIf.find((each) => each.strategy === strategy)?.usd ?? baselineUsd),
  );
  const largestUsd = savings.reduce((most, each) => Math.max(most, each), 0);
  return logs.length > 2 && largestUsd > savingUsd / 2
    ? ` One log alone saves ${formatUsd(largestUsd)}.`
    : "";
}

const nothing = (reason: string): Recommendation => ({ strategy: null, text: `Change nothing: ${reason}.` });

function recommend(logs: readonly LogOutcome[], allowed: ReadonlySet<string>): Recommendation {
  const [best] = totalWhatIfs(logs)
    .filter(({ strategy }) => allowed.has(strategy))
    .sort((a, b) => a.usd - b.usd);
  if (!best || best.reReadsToErase === null) {
    return nothing("no strategy that keeps every task and reply, or a summary of them, is cheaper");
  }
  const saving = `at most ${formatUsd(best.savingUsd)} (${formatPercent(best.savingPct)})`;
  const error = simulatorError(logs.map((log) => log.fit));
  const doubt = logs[0]?.doubt;
  if (doubt || !error) return nothing(`${best.strategy} saves ${saving}, but ${DOUBTS[doubt ?? "no usage"]}`);
  const margin = `the simulator's error of ${formatPercent(error.marginPct)}`;
  if (best.savingPct <= error.marginPct)
    return nothing(`${best.strategy} saves ${saving}, which is within ${margin}`);
  const reReads = `${formatCount(best.reReadsToErase)} extra re-read${best.reReadsToErase === 1 ? "" : "s"}`;
  return {
    strategy: best.strategy,
    text: `Try ${best.strategy}: it saves ${saving}, which is beyond ${margin}. ${reReads} would erase that.${concentration(best, logs)}`,
  };
}

/** One log's error cannot vouch for another's saving, so only logs with a measured error count, if there are any. */
function recommendOnEvidence(logs: readonly LogOutcome[], whatIf: readonly WhatIfTotal[]): Recommendation {
  const priced = logs.filter((log) => log.pricedRequests > 0);
  if (priced.length === 0) return nothing("no request has a price, so no strategy was priced");
  const allowed = new Set(whatIf.filter((each) => each.keepsConversation).map(({ strategy }) => strategy));
  const measured = priced.filter(({ doubt }) => !doubt);
  if (measured.length === 0 || measured.length === priced.length) return recommend(priced, allowed);
  const { strategy, text } = recommend(measured, allowed);
  return {
    strategy,
    text: `${text} This counts only the ${plural(measured.length, "log")} with recorded usage.`,
  };
}

export function outcomeOf(logs: readonly LogOutcome[]): Outcome {
  const error = simulatorError(logs.map((log) => log.fit));
  const whatIf = totalWhatIfs(logs);
  return { error, whatIf, recommendation: recommendOnEvidence(logs, whatIf) };
}
