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
import { localDate, projectName } from "../names.ts";
import { THINKING_WARNING } from "../notes.ts";
import type { AnalyzeOptions } from "../options.ts";
import type { LifetimeTally } from "../session/cache-lifetime.ts";
import type { LabelledCosts, SessionCosts } from "../session/costs.ts";
import { adviseOnBreaks } from "./break-advice.ts";
import { effortCosts } from "./efforts.ts";
import { liveTest } from "./live-test.ts";
import { modelCosts } from "./models.ts";
import { combinedByFile, withProjectFile } from "./paste.ts";
import { breakEvenPct, NO_DIFFERENCE_USD, savingOver } from "./saving.ts";
import { type Setting, settingsFor } from "./settings.ts";
import { subagentCosts } from "./subagents.ts";

const BUILDERS = "your own agent";
const MAX_NAMED_SERVERS = 8;
/** A gentler value of a setting is advised if it saves this share of what the best one does. */
const ABOUT_THE_SAME = 0.8;

function rereadSentence({ editsWhereChanged, blindEdits, blindPctWhereChanged }: Saving): string {
  if (editsWhereChanged === 0)
    return "The sessions this affects hold no edit, so they cannot show what it would break.";
  const edits = plural(editsWhereChanged, "edit");
  return blindEdits === 0
    ? `In the sessions this affects, none of ${edits} would have needed a file read again. Other harm does not show in a log.`
    : `In the sessions that it changes, at least ${formatCount(blindEdits)} of ${edits} (${formatPercent(blindPctWhereChanged)}) would need a file read again. The saving allows for that.`;
}

const waitSentence = (compactions: number): string =>
  compactions > 0 ? ` You would wait for ${plural(compactions, "more compaction")}.` : "";

/** What a setting would have saved in one log, and the edits that it would have left blind. */
function effectIn(logs: readonly SessionCosts[], prefix: FixedPrefix) {
  const timelyTasks = sum(logs, ({ lifetime }) => lifetime.timelyTasks);
  // A cache that would have lasted still breaks, for other reasons, as often as it did at the other new tasks.
  const holdShare = 1 - sum(logs, ({ lifetime }) => lifetime.brokenTasks) / (timelyTasks || 1);
  const hourUsd = ({ recoveredUsd, premiumUsd }: LifetimeTally["hour"]["main"]): number =>
    recoveredUsd * holdShare - premiumUsd;
  const hasSubagents = logs.some(({ lifetime }) => lifetime.hour.subagents.premiumUsd > 0);
  const fromCounts: Readonly<Record<string, (log: SessionCosts) => number>> = {
    "cache:1h": ({ lifetime: { hour } }) => hourUsd(hour.main) + hourUsd(hour.subagents),
    "cache:1h-main": ({ lifetime: { hour } }) => (hasSubagents ? hourUsd(hour.main) : 0),
    "cache:5m": ({ lifetime }) => lifetime.shortSavingUsd,
    "standard-speed": ({ fastPremiumUsd }) => fastPremiumUsd,
    "few-tools": fewToolsUsd,
    "unused-servers": (log) => unusedServersUsd(log, prefix),
  };
  return ({ name }: Setting, log: LabelledCosts) => {
    const { baselineUsd, edits, unseenEdits } = log.atEachPrice[0];
    const played = log.settings.find(({ strategy }) => strategy === name);
    return {
      project: log.projectLabel,
      baselineUsd,
      savedUsd: played ? baselineUsd - played.usdWithRereads : (fromCounts[name]?.(log) ?? 0),
      edits,
      blindEdits: played?.blindEdits ?? 0,
      unseenEdits: played ? unseenEdits : 0,
      compactions: played?.compactions ?? 0,
    };
  };
}

/** The name of the project that holds most of a saving, over all of its checkouts, if one does. */
function mainProject({ usdSaved, byProject }: Saving, logs: readonly LabelledCosts[]): string | undefined {
  const names = new Map(
    logs.filter(({ project }) => project).map((log) => [log.projectLabel, projectName(log)]),
  );
  const savedIn = (name: string): number =>
    sum(byProject, (each) => (names.get(each.project) === name ? each.usdSaved : 0));
  return byProject
    .flatMap(({ project }) => names.get(project) ?? [])
    .find((name) => savedIn(name) > usdSaved / 2);
}

function adviceOn(
  setting: Setting,
  total: Omit<SettingTotal, "isAdvised">,
  { unusedServers }: FixedPrefix,
  logs: readonly LabelledCosts[],
): Advice {
  const { client, usdSaved, savedPct, rangeUsd, byProject, addedCompactions } = total;
  const servers =
    setting.name === "unused-servers" ? `: ${unusedServers.slice(0, MAX_NAMED_SERVERS).join(", ")}` : "";
  const main = mainProject(total, logs);
  return {
    title: setting.title,
    change: `${setting.change.slice(0, -1)}${servers}.`,
    client,
    setting: setting.setting + servers,
    paste: main ? withProjectFile(setting.paste, main) : setting.paste,
    strategy: null,
    usdSaved,
    savedPct,
    rangeUsd,
    byProject,
    risk: setting.policy
      ? `${setting.risk}${waitSentence(addedCompactions)} ${rereadSentence(total)}`
      : setting.risk,
    test: setting.tested ? liveTest(client, setting.tested) : null,
  };
}

const kindOf = ({ name }: Setting): string | undefined => name.split(":")[0];

function adviseClient(client: string, logs: readonly LabelledCosts[]) {
  const prefix = fixedPrefixOf(client, logs);
  const effect = effectIn(logs, prefix);
  const tried = settingsFor(client)
    .map((setting) => {
      const { name, title, change, tested } = setting;
      const effects = logs.map((log) => effect(setting, log));
      const addedCompactions = sum(effects, ({ compactions }) => compactions);
      return {
        setting,
        total: {
          name,
          client,
          title,
          change,
          addedCompactions,
          ...savingOver(effects, { keepsText: !tested }),
        },
      };
    })
    .filter(({ total }) => Math.abs(total.usdSaved) > NO_DIFFERENCE_USD || total.blindEdits > 0)
    .sort((a, b) => b.total.usdSaved - a.total.usdSaved);
  const sound = tried.filter(({ total }) => total.objection === null);
  const advised = [...new Set(sound.map(({ setting }) => kindOf(setting)))].flatMap((kind) => {
    const values = sound.filter(({ setting }) => kindOf(setting) === kind);
    const enoughUsd = ABOUT_THE_SAME * (values[0]?.total.usdSaved ?? 0);
    return values
      .filter(({ total }) => total.usdSaved >= enoughUsd)
      .sort((a, b) => (b.setting.leeway ?? 0) - (a.setting.leeway ?? 0))
      .slice(0, 1);
  });
  return {
    prefix,
    settings: tried.map((each) => ({ ...each.total, isAdvised: advised.includes(each) })),
    advice: [
      ...advised.map(({ setting, total }) => adviceOn(setting, total, prefix, logs)),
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
      byProject: best.byProject,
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
  { paths = [], project = [] }: AnalyzeOptions,
): (Advice & Checkable)[] {
  const check = [
    "token-bench analyze",
    ...foldersOf(paths).map(shellQuote),
    ...project.map((name) => `--project ${shellQuote(name)}`),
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
  logs: readonly LabelledCosts[],
  results: WhatIfResults,
  options: AnalyzeOptions,
): Pick<Analysis, "advice" | "combined" | "models" | "efforts" | "settings" | "subagents" | "fixedPrefixes"> {
  const usable = logs.filter(takesSettings);
  const clients = [...new Set(usable.map((log) => log.client))].sort().map((client) =>
    adviseClient(
      client,
      usable.filter((log) => log.client === client),
    ),
  );
  // One who names strategies has a use for them.
  const isBuilder =
    !!options.strategy?.length || logs.every(({ client }) => settingsFor(client).length === 0);
  const advice = [...clients.flatMap(({ advice }) => advice), ...(isBuilder ? adviseBuilders(results) : [])];
  return {
    advice: withChecks(
      advice.sort((a, b) => b.usdSaved - a.usdSaved),
      logs,
      options,
    ),
    combined: combinedByFile(advice.flatMap(({ paste }) => paste)),
    models: modelCosts(logs),
    efforts: effortCosts(logs),
    settings: clients.flatMap(({ settings }) => settings),
    subagents: subagentCosts(logs),
    fixedPrefixes: clients.map(({ prefix }) => prefix),
  };
}
