import { statSync } from "node:fs";
import { dirname } from "node:path";
import { sum } from "../../core/sum.ts";
import { shellQuote } from "../../core/text.ts";
import { localDate } from "../names.ts";
import type { SessionCosts } from "../session-costs.ts";
import type { Checkable } from "../types.ts";

const DELETES_LOGS: Readonly<Record<string, string>> = {
  "claude-code":
    "Claude Code deletes logs after 30 days. To compare later, raise cleanupPeriodDays in ~/.claude/settings.json.",
  "gemini-cli":
    "Gemini CLI deletes logs after 30 days. To compare later, raise general.sessionRetention.maxAge in its settings.",
};

export const breakEvenPct = (usdSaved: number, billUsd: number): number =>
  (100 * usdSaved) / (billUsd - usdSaved);

/** Sessions after the change will be new files, beside those that were named. */
const foldersOf = (paths: readonly string[]): string[] => [
  ...new Set(
    paths.map((path) => (statSync(path, { throwIfNoEntry: false })?.isFile() ? dirname(path) : path)),
  ),
];

/** Today's date would count today's earlier sessions as after the change, so it is then the minute after the last request. */
function todayAfter(sessions: readonly SessionCosts[]): string {
  const today = localDate(new Date());
  const lastMs = sessions
    .flatMap(({ requests }) => requests)
    .reduce((last, { atMs }) => Math.max(last, atMs), 0);
  return localDate(new Date(lastMs)) === today
    ? new Date(lastMs + 60_000).toISOString().replace(/:[\d.]+Z$/, "Z")
    : today;
}

export function withChecks<Advice extends { readonly client: string; readonly usdSaved: number }>(
  advice: readonly Advice[],
  sessions: readonly SessionCosts[],
  paths: readonly string[] = [],
): (Advice & Checkable)[] {
  const check = [
    "token-bench analyze",
    ...foldersOf(paths).map(shellQuote),
    "--changed-on",
    todayAfter(sessions),
  ].join(" ");
  return advice.map((each) => {
    const own = sessions.filter(({ client }) => client === each.client);
    const billUsd = sum(
      own.length > 0 ? own : sessions,
      ({ recorded, simulatedUsd }) => recorded?.withCacheUsd ?? simulatedUsd,
    );
    return {
      ...each,
      breakEvenRequestsPct: breakEvenPct(each.usdSaved, billUsd),
      check,
      checkWarning: DELETES_LOGS[each.client] ?? null,
    };
  });
}
