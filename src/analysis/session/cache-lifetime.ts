import { LIFETIME_OPTIONS } from "../../accounting/cache/rules.ts";
import type { RecordedUsage } from "../../logs/formats/reader.ts";
import type { Session } from "../../logs/session.ts";
import type { Rates } from "./bill.ts";
import { recordedBill } from "./pricing.ts";

/** What the other of Claude's two cache lifetimes would have changed in a session's recorded bill. */
export interface LifetimeTally {
  /** With an hour: what every write costs more, and what the pauses of up to an hour cost less if the cache holds. */
  readonly hour: Record<"main" | "subagents", { premiumUsd: number; recoveredUsd: number }>;
  /** With five minutes: the cheaper writes, less the pauses that then lose the cache. */
  shortSavingUsd: number;
  /** New tasks that came within the lifetime, and those among them that lost the cache all the same. */
  timelyTasks: number;
  brokenTasks: number;
}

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

export function tallyLifetimes({ conversations }: Session, rates: Rates): LifetimeTally {
  const hour = { main: { premiumUsd: 0, recoveredUsd: 0 }, subagents: { premiumUsd: 0, recoveredUsd: 0 } };
  const tally = { hour, shortSavingUsd: 0, timelyTasks: 0, brokenTasks: 0 };
  const pairs = conversations.flatMap(({ requests, isSubagent }) =>
    requests.map((request, at) => ({
      request,
      previous: requests[at - 1],
      ownHour: isSubagent ? hour.subagents : hour.main,
    })),
  );
  for (const { request, previous, ownHour } of pairs) {
    const { anchor: usage, recorded, tariff, terms } = rates(request);
    const before = previous && rates(previous).anchor;
    const hasChoice = tariff.hourCard?.cache?.lifetimeSeconds !== tariff.card?.cache?.lifetimeSeconds;
    if (!usage || !recorded || !request.isCounted || !hasChoice) continue;
    const usdWith = (read: number, hourLong: boolean): number =>
      recordedBill(rewritten(usage, read, hourLong), tariff).withCacheUsd;
    const read = usage.cacheReadTokens;
    const goesOn = before && !request.modelChanged && !request.resumed && request.revised.length === 0;
    const stored = goesOn
      ? Math.min(before.cacheReadTokens + before.cacheWriteTokens, read + usage.cacheWriteTokens)
      : 0;
    const isPause = request.idleSeconds >= LIFETIME_OPTIONS["5m"];

    if (goesOn && request.idleSeconds < (terms.rules?.lifetimeSeconds ?? 0) && request.startsTask) {
      tally.timelyTasks++;
      if (read < 0.95 * stored) tally.brokenTasks++;
    }
    if (request.hourLong) {
      // Whatever warmed a conversation's first request may have been more than five minutes old.
      tally.shortSavingUsd += recorded.withCacheUsd - usdWith(isPause || !previous ? 0 : read, false);
      continue;
    }
    ownHour.premiumUsd += usdWith(read, true) - recorded.withCacheUsd;
    if (isPause && request.idleSeconds < LIFETIME_OPTIONS["1h"] && stored > read)
      ownHour.recoveredUsd += usdWith(read, true) - usdWith(stored, true);
  }
  return tally;
}
