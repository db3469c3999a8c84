import { type Bill, inputUsdOf } from "../../accounting/prices/charge.ts";
import type { SizedRequest, SizedSession } from "../measuring/measure.ts";
import type { Fit } from "../types.ts";

/** The simulator beside the provider, over the counted requests for which `billsOf` has both. */
export function fitOf(
  { conversations }: SizedSession,
  billsOf: (request: SizedRequest) => readonly [simulated: Bill | undefined, recorded: Bill | undefined],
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
  for (const { sized, earlier } of conversations) {
    for (const own of sized) {
      const [simulated, recorded] = billsOf(own);
      if (!own.request.isCounted || !simulated || !recorded) continue;
      add("simulated", simulated, own.turn === 0 && !!earlier);
      add("recorded", recorded, own.turn === 0 && !!earlier);
    }
  }
  return fit;
}
