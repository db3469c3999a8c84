import { statSync } from "node:fs";
import { dirname } from "node:path";
import { formatCount, formatPercent } from "../../core/format.ts";
import { sum } from "../../core/sum.ts";
import { plural, shellQuote } from "../../core/text.ts";
import type {
  Advice,
  Analysis,
  Checkable,
  FixedPrefix,
  Saving,
  SettingTotal,
  WhatIfResults,
} from "../findings.ts";
import { fewToolsUsd, fixedPrefixOf, unusedServersUsd } from "../fixed-prefix.ts";
import { localDate } from "../names.ts";
import { THINKING_WARNING } from "../notes.ts";
import type { AnalyzeOptions } from "../options.ts";
import type { SessionCosts } from "../session/costs.ts";
import { adviseOnBreaks } from "./break-advice.ts";
import { liveTest } from "./live-test.ts";
import { breakEvenPct, NO_DIFFERENCE_USD, savingOver } from "./saving.ts";
import { type Setting, settingsFor } from "./settings.ts";
import { subagentCosts } from "./subagents.ts";

const BUILDERS = "your own agent";
const MAX_NAMED_SERVERS = 8;

function rereadSentence({ editsWhereChanged, blindEdits, blindPctWhereChanged }: Saving): string {
  if (editsWhereChanged === 0)
    return "The sessions this affects hold no edit, so they cannot show what it would break.";
  const edits = plural(editsWhereChanged, "edit");
  return blindEdits === 0
    ? `In the sessions this affects, none of ${edits} would have needed a file read again. Other harm does not show in a log.`
    : `In the sessions this affects, at least ${formatCount(blindEdits)} of ${edits} (${formatPercent(blindPctWhereChanged)}) would have needed a file read again. That cost is included.`;
}

/** What a setting would have saved in one log, and the edits that it would have left blind. */
function effectIn(logs: readonly SessionCosts[], prefix: FixedPrefix) {
  const timelyTasks = sum(logs, ({ lifetime }) => lifetime.timelyTasks);
  // A cache that would have lasted still breaks, for other reasons, as often as it did at the other new tasks.
  const holdShare = 1 - sum(logs, ({ lifetime }) => lifetime.brokenTasks) / (timelyTasks || 1);
  const fromCounts: Readonly<Record<string, (log: SessionCosts) => number>> = {
    "cache:1h": ({ lifetime }) => lifetime.hourRecoveredUsd * holdShare - lifetime.hourPremiumUsd,
    "cache:5m": ({ lifetime }) => lifetime.shortSavingUsd,
    "few-tools": fewToolsUsd,
    "unused-servers": (log) => unusedServersUsd(log, prefix),
  };
  return ({ name }: Setting, log: SessionCosts) => {
    const { baselineUsd, edits } = log.atEachPrice[0];
    const played = log.settings.find(({ strategy }) => strategy === name);
    const savedUsd = played ? baselineUsd - played.usdWithRereads : (fromCounts[name]?.(log) ?? 0);
    return { baselineUsd, savedUsd, edits, blindEdits: played?.blindEdits ?? 0 };
  };
}

function adviceOn(
  setting: Setting,
  total: Omit<SettingTotal, "isAdvised">,
  { unusedServers }: FixedPrefix,
): Advice {
  const { client, usdSaved, savedPct, rangeUsd } = total;
  const servers =
    setting.name === "unused-servers" ? `: ${unusedServers.slice(0, MAX_NAMED_SERVERS).join(", ")}` : "";
  return {
    title: setting.title,
    change: `${setting.change.slice(0, -1)}${servers}.`,
    client,
    setting: setting.setting + servers,
    paste: setting.paste,
    strategy: null,
    usdSaved,
    savedPct,
    rangeUsd,
    risk: setting.policy ? `${setting.risk} ${rereadSentence(total)}` : setting.risk,
    test: setting.tested ? liveTest(client, setting.tested) : null,
  };
}

function adviseClient(client: string, logs: readonly SessionCosts[]) {
  const prefix = fixedPrefixOf(client, logs);
  const effect = effectIn(logs, prefix);
  const tried = settingsFor(client)
    .map((setting) => {
      const saving = savingOver(logs.map((log) => effect(setting, log)));
      return {
        setting,
        total: { name: setting.name, client, title: setting.title, change: setting.change, ...saving },
      };
    })
    .filter(({ total }) => Math.abs(total.usdSaved) > NO_DIFFERENCE_USD || total.blindEdits > 0)
    .sort((a, b) => b.total.usdSaved - a.total.usdSaved);
  const sound = tried.filter(({ total }) => total.objection === null);
  const kindOf = ({ name }: Setting): string | undefined => name.split(":")[0];
  const best = sound.filter(
    ({ setting }, index) => sound.findIndex((each) => kindOf(each.setting) === kindOf(setting)) === index,
  );
  return {
    prefix,
    settings: tried.map((each) => ({ ...each.total, isAdvised: best.includes(each) })),
    advice: [
      ...best.map(({ setting, total }) => adviceOn(setting, total, prefix)),
      ...adviseOnBreaks(client, logs),
    ],
  };
}

/** No client lets its user choose a history part. */
function adviseBuilders({ recommendation, whatIf }: WhatIfResults): Advice[] {
  return whatIf
    .filter(({ strategy }) => strategy === recommendation.strategy)
    .map((best) => ({
      title: `In an agent of your own, use ${best.strategy}`,
      change: `Only if you build your own agent: manage its history with ${best.strategy} (${best.about}).`,
      client: BUILDERS,
      setting: null,
      paste: [],
      strategy: best.strategy,
      usdSaved: best.usdSaved,
      savedPct: best.savedPct,
      rangeUsd: best.rangeUsd,
      risk: `${rereadSentence(best)}${best.invalidatesThinking ? ` ${THINKING_WARNING}` : ""}`,
      test: liveTest("tools", {
        strategy:
          /^[\w:+-]+$/.test(best.strategy) && best.strategy.includes(":")
            ? `history=${best.strategy}`
            : best.strategy,
      }),
    }));
}

const DELETES_LOGS: Readonly<Record<string, string>> = {
  "claude-code":
    "Claude Code deletes logs after 30 days. To compare later, raise cleanupPeriodDays in ~/.claude/settings.json.",
  "gemini-cli":
    "Gemini CLI deletes logs after 30 days. To compare later, raise general.sessionRetention.maxAge in its settings.",
};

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

function withChecks(
  advice: readonly Advice[],
  sessions: readonly SessionCosts[],
  paths: readonly string[],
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

/** A setting's what-if rests on what the client's real cache did. */
const takesSettings = ({ atEachPrice: [first] }: SessionCosts): boolean =>
  first.isAnchored && first.pricedRequests > 0;

export function advise(
  logs: readonly SessionCosts[],
  results: WhatIfResults,
  { strategy = [], paths = [] }: AnalyzeOptions,
): Pick<Analysis, "advice" | "settings" | "subagents" | "fixedPrefixes"> {
  const usable = logs.filter(takesSettings);
  const clients = [...new Set(usable.map((log) => log.client))].sort().map((client) =>
    adviseClient(
      client,
      usable.filter((log) => log.client === client),
    ),
  );
  // One who names strategies has a use for them.
  const isBuilder = strategy.length > 0 || logs.every(({ client }) => settingsFor(client).length === 0);
  const advice = [...clients.flatMap(({ advice }) => advice), ...(isBuilder ? adviseBuilders(results) : [])];
  return {
    advice: withChecks(
      advice.sort((a, b) => b.usdSaved - a.usdSaved),
      logs,
      paths,
    ),
    settings: clients.flatMap(({ settings }) => settings),
    subagents: subagentCosts(logs),
    fixedPrefixes: clients.map(({ prefix }) => prefix),
  };
}
