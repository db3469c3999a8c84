import type { Entry, Turn } from "../../conversation/transcript.ts";
import type { Query } from "../search/search.ts";
import type { Helpers, SelectPart, SelectView } from "../types.ts";

const RECENT_TURNS = 3;

/**
 * The last few steps, each as one turn. Files and tool output are left out, as they would make every earlier choice
 * look relevant.
 */
export function recentTurns(history: readonly Turn[]): Turn[] {
  const steps: { index: number; entries: Entry[] }[] = [];
  let isMidStep = false;
  for (const { index, entries } of history) {
    if (!isMidStep || entries.some(({ kind }) => kind === "task")) steps.push({ index, entries: [] });
    steps.at(-1)?.entries.push(...entries.filter(({ kind }) => kind !== "file" && kind !== "tool"));
    isMidStep = entries.some(({ kind }) => kind === "tool");
  }
  return steps.slice(-RECENT_TURNS);
}

export function queryOf(view: SelectView, { count }: Helpers, budgetTokens: number): Query {
  return {
    task: view.task,
    recent: recentTurns(view.history).map(({ entries }) =>
      entries.flatMap((entry) => ("text" in entry ? [entry.text] : [])).join("\n"),
    ),
    budgetTokens,
    count,
    skip: new Set(view.conventionsPath === undefined ? [] : [view.conventionsPath]),
  };
}

export function selectBySearch(budgetTokens: number): SelectPart {
  return async (view, helpers) => {
    const { searchRepo } = await import("../search/search.ts");
    const choices = await searchRepo(view.repo, queryOf(view, helpers, budgetTokens));
    return { excerpts: choices.map(({ excerpt }) => excerpt) };
  };
}
