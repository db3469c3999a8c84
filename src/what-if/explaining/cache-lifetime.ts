import { LIFETIME_OPTIONS } from "../../accounting/cache/rules.ts";
import type { RecordedUsage } from "../../logs/formats/reader.ts";
import { recordedBill } from "../pricing/prices.ts";
import type { Rated, Scene } from "../pricing/rates.ts";

/** What the other of Claude's two cache lifetimes would have changed in a session's recorded bill. */
export interface LifetimeTally {
  /** With an hour: what every write costs more, and what the pauses of up to an hour cost less if the cache holds. */
  hourPremiumUsd: number;
  hourRecoveredUsd: number;
  /** With five minutes: the cheaper writes, less the pauses that then lose the cache. */
  shortSavingUsd: number;
  /** New tasks that came within the lifetime, and those among them that lost the cache all the same. */
  timelyTasks: number;
  brokenTasks: number;
}

export const noLifetimeTally = (): LifetimeTally => ({
  hourPremiumUsd: 0,
  hourRecoveredUsd: 0,
  shortSavingUsd: 0,
  timelyTasks: 0,
  brokenTasks: 0,
});

/** The same request with this much read, and all else that it cached written for the given lifetime. */
function rewritten(usage: RecordedUsage, cacheReadTokens: number, hourLong: boolean): RecordedUsage {
  const cacheWriteTokens = usage.cacheReadTokens + usage.cacheWriteTokens - cacheReadTokens;
  return {
    ...usage,
    cacheReadTokens,
    cacheWriteTokens,
    hourWriteTokens: hourLong ? cacheWriteTokens : 0,
    outputTokens: 0,
  };
}

export function tallyLifetimes(tally: LifetimeTally, { steps, timed }: Scene, rated: readonly Rated[]): void {
  for (const [index, { anchor: usage, recorded, tariff, terms }] of rated.entries()) {
    const [step, time, before] = [steps[index], timed[index], rated[index - 1]?.anchor];
    const hasChoice = tariff.hourCard?.cache?.lifetimeSeconds !== tariff.card?.cache?.lifetimeSeconds;
    if (!usage || !recorded || !step || !time?.charge || !hasChoice) continue;
    const usdWith = (read: number, hourLong: boolean): number =>
      recordedBill(rewritten(usage, read, hourLong), tariff).withCacheUsd;
    const read = usage.cacheReadTokens;
    const goesOn =
      before && !time.modelChanged && !step.request.resumed && step.revisedFromTurn === undefined;
    const stored = goesOn
      ? Math.min(before.cacheReadTokens + before.cacheWriteTokens, read + usage.cacheWriteTokens)
      : 0;
    const isPause = time.idleSeconds >= LIFETIME_OPTIONS["5m"];

    if (goesOn && time.idleSeconds < (terms.rules?.lifetimeSeconds ?? 0) && step.startsTask) {
      tally.timelyTasks++;
      if (read < 0.95 * stored) tally.brokenTasks++;
    }
    if (time.asked.hourLong) {
      // Whatever warmed a conversation's first request may have been more than five minutes old.
      tally.shortSavingUsd += recorded.withCacheUsd - usdWith(isPause || index === 0 ? 0 : read, false);
      continue;
    }
    tally.hourPremiumUsd += usdWith(read, true) - recorded.withCacheUsd;
    if (isPause && time.idleSeconds < LIFETIME_OPTIONS["1h"] && stored > read)
      tally.hourRecoveredUsd += usdWith(read, true) - usdWith(stored, true);
  }
}
