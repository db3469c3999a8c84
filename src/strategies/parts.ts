import { BUILT_IN_PROGRAMS } from "./agent-names.ts";
import { atRest } from "./history/at-rest.ts";
import { cacheAware } from "./history/cache-aware.ts";
import { capHistory } from "./history/cap.ts";
import { fullHistory } from "./history/full.ts";
import { maskHistory } from "./history/mask.ts";
import { memoryHistory } from "./history/memory.ts";
import { noHistory } from "./history/none.ts";
import { summaryHistory } from "./history/summary.ts";
import { windowHistory } from "./history/window.ts";
import { selectAll } from "./select/all.ts";
import { selectBrief } from "./select/brief.ts";
import { selectChanged } from "./select/changed.ts";
import { selectWithMap } from "./select/map.ts";
import { selectByModel } from "./select/model.ts";
import { selectBySearch } from "./select/search.ts";
import { gatedSession, memorySession } from "./session/memory.ts";
import type { HistoryPart, Layout, SelectPart, SessionPart } from "./types.ts";

export interface PartEntry<Part> {
  /** As it is typed, with its number in capitals if it takes one: `search:BUDGET`. */
  readonly usage: string;
  readonly about: string;
  create(amount: number): Part;
}

const part = <Part>(usage: string, create: (amount: number) => Part, about: string): PartEntry<Part> => ({
  usage,
  create,
  about,
});

export interface Parts {
  readonly agent: string;
  readonly select: SelectPart;
  readonly history: HistoryPart;
  readonly layout: Layout;
  readonly session: SessionPart;
  readonly "add-on": string | undefined;
  readonly model: string | undefined;
}

export type Axis = keyof Parts;
export const AXES: readonly Axis[] = ["agent", "select", "history", "layout", "session", "add-on", "model"];

export const PARTS: { readonly [A in Axis]: readonly PartEntry<Parts[A]>[] } = {
  agent: [
    part("one-shot", () => "one-shot", "One request for each step"),
    part("tools", () => "tools", "The built-in loop: the model calls tools until it replies without one"),
    ...BUILT_IN_PROGRAMS.map((name) =>
      part(name, () => name, "Your own installed program. Needs --allow-commands"),
    ),
  ],
  select: [
    part("all", () => selectAll, "Every file, at every step"),
    part("changed", () => selectChanged, "Each file once, then again when it changes or leaves the history"),
    part(
      "search:BUDGET",
      selectBySearch,
      "The definitions that the task's words lead to, up to BUDGET tokens",
    ),
    part("map:BUDGET", selectWithMap, "Search, plus the other files' signatures, together up to BUDGET"),
    part(
      "model",
      () => selectByModel,
      "A counted call reads an outline, restates the task and names the files",
    ),
    part<SelectPart>("none", () => () => ({ excerpts: [] }), "No files: the agent finds them"),
    part("brief", () => selectBrief, "A counted call restates the task and names files, but none is sent"),
  ],
  history: [
    part("full", () => fullHistory, "Every earlier turn, as it was sent"),
    part("none", () => noHistory, "No earlier turns"),
    part("window:N", windowHistory, "The last N turns"),
    part("mask:N", maskHistory, "Every N turns, blank files and tool output older than N turns"),
    part(
      "summary:THRESHOLD",
      summaryHistory,
      "Past THRESHOLD tokens, a counted call folds it into three sentences",
    ),
    part("memory:N", memoryHistory, "One line for each of the last N turns, written by a counted call"),
    part("cache-aware:N", cacheAware, "Like mask:N, but only when that pays at the primary price"),
    part("cap:TOKENS", capHistory, "Cut each tool result to TOKENS tokens, from its start and its end"),
    part(
      "at-rest:N",
      atRest,
      "Like mask:N, but only once the cache has expired, or at a new task if much would go",
    ),
  ],
  layout: [
    part<Layout>("plain", () => "plain", "The task, then the files, with the conventions among them"),
    part<Layout>(
      "stable",
      () => "stable",
      "The conventions in a fixed prefix; then the files, then the task",
    ),
  ],
  session: [
    part<SessionPart>("continue", () => () => undefined, "One conversation for all steps"),
    part<SessionPart>("fresh", () => () => ({ records: [] }), "A new conversation for each step"),
    part(
      "memory:N",
      memorySession,
      "A new one, opened with a line on each of the last N steps, from a counted call",
    ),
    part(
      "gated:N",
      gatedSession,
      "Like memory:N, but only if a counted call judges that the task refers back",
    ),
  ],
  "add-on": [
    part("none", () => undefined, "Requests go straight to the model"),
    ...["headroom", "lean-ctx", "sqz"].map((name) =>
      part(
        name,
        () => name,
        "Your own installed copy, between the agent and the model. Needs --allow-commands",
      ),
    ),
  ],
  model: [part("NAME", () => undefined, "This arm's model, on the run's provider")],
};
