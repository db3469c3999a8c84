import { type Bill, inputUsdOf } from "../accounting/prices/charge.ts";
import { median } from "../accounting/statistics/sample.ts";
import { sum } from "../core/sum.ts";
import type { Request, Session } from "../logs/session.ts";
import type { Fit, Pair, SimulatorError } from "./findings.ts";

/** The simulator beside the provider, over the counted requests for which `billsOf` has both. */
export function fitOf(
  { conversations }: Session,
  billsOf: (request: Request) => readonly [simulated: Bill | undefined, recorded: Bill | undefined],
): Fit {
  const pair = () => ({ simulated: 0, recorded: 0 });
  const fit = {
    inputUsd: pair(),
    cacheReadTokens: pair(),
    cacheWriteTokens: pair(),
    afterCompactionUsd: pair(),
  };
  function add(side: "simulated" | "recorded", bill: Bill, isAfterCompaction: boolean): void {
    fit.inputUsd[side] += inputUsdOf(bill);
    fit.cacheReadTokens[side] += bill.cacheReadTokens;
    fit.cacheWriteTokens[side] += bill.cacheWriteTokens;
    if (isAfterCompaction) fit.afterCompactionUsd[side] += inputUsdOf(bill);
  }
  for (const { requests, earlier } of conversations) {
    for (const own of requests) {
      const [simulated, recorded] = billsOf(own);
      if (!own.isCounted || !simulated || !recorded) continue;
      add("simulated", simulated, own === requests[0] && !!earlier);
      add("recorded", recorded, own === requests[0] && !!earlier);
    }
  }
  return fit;
}

function errorPct(pairs: readonly Pair[]): number | null {
  const recorded = sum(pairs, (pair) => pair.recorded);
  return recorded > 0 ? 100 * (sum(pairs, (pair) => pair.simulated) / recorded - 1) : null;
}

export function simulatorError(fits: readonly Fit[]): SimulatorError | null {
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
