import { sum } from "../../core/sum.ts";
import { plural } from "../../core/text.ts";
import { isBefore } from "../../logs/formats/plain-fields.ts";
import { SKILLS_KEEP_CACHE_FROM } from "../../logs/formats/signs.ts";
import type { Advice, CacheBreak } from "../findings.ts";
import type { LabelledCosts } from "../session/costs.ts";
import { command, type HowTo } from "./paste.ts";
import { savingOver } from "./saving.ts";

/** Fewer are chance, and no habit. */
const LEAST_BREAKS = 3;

interface Remedy {
  readonly title: string;
  readonly change: string;
  /** Ends "The cache broke N times just after". */
  readonly after: string;
  readonly howTo?: HowTo;
}

const REMEDIES: Readonly<Record<NonNullable<CacheBreak["trigger"]>, Remedy>> = {
  skill: {
    title: "Update Claude Code",
    change: `Update Claude Code: before ${SKILLS_KEEP_CACHE_FROM}, skills often broke the cache.`,
    after: "a skill started or ended",
    howTo: command("claude update"),
  },
  "tool loaded": {
    title: "Load tools early",
    change:
      "Name the tools that a session will need in its first prompt, so that they load while it is short.",
    after: "the agent loaded a tool",
  },
  server: {
    title: "Connect MCP servers first",
    change: "Connect MCP servers before a session's first prompt, and repair or remove those that drop out.",
    after: "an MCP server connected or disconnected",
  },
  resumed: {
    title: "Leave sessions open",
    change: "Leave a session open over a short pause, instead of quitting and resuming it.",
    after: "a session was resumed, before its cache would have expired",
  },
  effort: {
    title: "Keep one effort in a session",
    change: "Set the effort at the start of a session, and keep it.",
    after: "the effort changed",
  },
  mode: {
    title: "Keep one mode in a session",
    change: "Choose the mode at the start of a session, and keep it.",
    after: "the mode changed",
  },
};

/** For each avoidable thing that keeps breaking one client's cache. */
export function adviseOnBreaks(client: string, logs: readonly LabelledCosts[]): Advice[] {
  const isUpdated = logs.some(({ version }) => version && !isBefore(version, SKILLS_KEEP_CACHE_FROM));
  return Object.entries(REMEDIES).flatMap(([trigger, { title, change, after, howTo }]) => {
    const breaks = logs.map(({ cacheBreaks }) => cacheBreaks.filter((each) => each.trigger === trigger));
    const count = breaks.flat().length;
    if (count < LEAST_BREAKS || (trigger === "skill" && isUpdated)) return [];
    const { usdSaved, savedPct, rangeUsd, byProject, objection } = savingOver(
      logs.map(({ projectLabel, atEachPrice: [{ baselineUsd }] }, index) => ({
        project: projectLabel,
        baselineUsd,
        savedUsd: sum(breaks[index] ?? [], ({ usd }) => usd),
        edits: 0,
        blindEdits: 0,
        unseenEdits: 0,
      })),
      { keepsText: true },
    );
    if (objection) return [];
    return {
      title,
      change,
      client,
      setting: howTo?.setting ?? null,
      paste: howTo?.paste ?? [],
      strategy: null,
      usdSaved,
      savedPct,
      rangeUsd: [0, rangeUsd[1]],
      byProject,
      risk: `The cache broke ${plural(count, "time")} just after ${after}. The saving is all that those breaks cost, so it is the most to expect: some may have had another cause.`,
      test: null,
    };
  });
}
