import { sum } from "../core/sum.ts";
import type { HeldLimit } from "../logs/session.ts";
import type { CostedLogs } from "./batch/cost-logs.ts";
import type { Limit } from "./findings.ts";
import type { RecordedCosts } from "./session/recorded.ts";

/** The time of one reset differs by some seconds from one reading to the next. */
const RESET_DRIFT_MS = 120_000;
/** With no time of reset, refusals in the same words and this close are of one window. */
const SAME_REFUSAL_MS = 12 * 3_600_000;

type Reading = HeldLimit & { readonly log: RecordedCosts };

const timeOf = ({ resetsMs, firstMs }: Reading): number => resetsMs ?? firstMs;

/** The readings of each window of each limit. */
function byWindow(readings: readonly Reading[]): Reading[][] {
  const windows: Reading[][] = [];
  const latest = new Map<string, Reading[]>();
  for (const reading of readings.toSorted((a, b) => timeOf(a) - timeOf(b))) {
    const { log, name, windowMinutes, resetsMs } = reading;
    const key = JSON.stringify([log.client, name, windowMinutes, resetsMs === undefined]);
    const window = latest.get(key);
    const reach = resetsMs === undefined ? SAME_REFUSAL_MS : RESET_DRIFT_MS;
    if (window?.[0] && timeOf(reading) - timeOf(window[0]) <= reach) window.push(reading);
    else windows.push(latest.set(key, [reading]).get(key) as Reading[]);
  }
  return windows;
}

function limitOf(readings: readonly Reading[], names: ReadonlyMap<RecordedCosts, string>): Limit {
  const fullest = readings.reduce((most, each) => ((each.usedPct ?? 0) >= (most.usedPct ?? 0) ? each : most));
  const { log, windowMinutes, resetsMs, usedPct } = fullest;
  const endMs = resetsMs ?? readings.reduce((last, { lastMs }) => Math.max(last, lastMs), 0);
  const startMs = windowMinutes ? endMs - 60_000 * windowMinutes : Number.NEGATIVE_INFINITY;
  const loggers = new Set(readings.map((each) => each.log));
  // Codex logs its limits in every session, which tells one account's sessions from another's. Claude Code does not.
  const goesByTime = log.client !== "codex" && windowMinutes !== undefined && resetsMs !== undefined;
  const sessions = [...names].flatMap(([session, name]) => {
    if (!loggers.has(session) && !(goesByTime && session.client === log.client)) return [];
    const within = session.requests.filter(({ atMs }) => atMs >= startMs && atMs <= endMs);
    // A fork repeats the readings of windows that ended before it began.
    const ran =
      within.length > 0 || (loggers.has(session) && session.requests.some(({ atMs }) => atMs <= endMs));
    return ran ? { name, usd: sum(within, ({ usd }) => usd) } : [];
  });
  const reachedMs = readings.reduce(
    (first, each) => (each.isReached ? Math.min(first, each.firstMs) : first),
    Number.POSITIVE_INFINITY,
  );
  const reached = Number.isFinite(reachedMs);
  return {
    client: log.client,
    windowMinutes: windowMinutes ?? null,
    resetsAt: resetsMs === undefined ? null : new Date(resetsMs).toISOString(),
    peakPct: usedPct ?? null,
    reached,
    reachedAt: reached ? new Date(reachedMs).toISOString() : null,
    sessions: sessions.sort((a, b) => b.usd - a.usd).map(({ name }) => name),
  };
}

/** Each window of a subscription's limits that the logs show, in order of time. `names` are those of the sessions. */
export function limitsIn({ sessions, idle, period }: CostedLogs, names: readonly string[]): Limit[] {
  // A session that was refused at once has no request.
  const readings = [...sessions, ...idle]
    .flatMap((log) => log.limits.map((each) => ({ ...each, log })))
    .filter(({ firstMs, lastMs }) => lastMs >= period.sinceMs && firstMs < period.untilMs);
  const named = new Map(sessions.map((session, at) => [session, names[at] ?? ""]));
  return byWindow(readings).map((window) => limitOf(window, named));
}
