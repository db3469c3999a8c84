import type { Results } from "./accounting/results/types.ts";
import { analyzeLogs } from "./analysis/analyze.ts";
import type { Analysis } from "./analysis/findings.ts";
import { type AnalyzeOptions, checkOptions } from "./analysis/options.ts";
import { type Hooks, hostOf } from "./library/host.ts";
import { runAndPublish } from "./library/run.ts";
import type { RunOptions } from "./run/options.ts";

export type { Results } from "./accounting/results/types.ts";
export type { TextMessage as Message } from "./conversation/messages.ts";
export type { Entry, Excerpt, Turn } from "./conversation/transcript.ts";
export { InputError, StoppedError } from "./core/errors.ts";
export { type ReportOptions, report } from "./library/report.ts";
export { defineStrategy, type StrategyDefinition } from "./strategies/plugin.ts";
export { historyPart, selectPart } from "./strategies/recipe.ts";
export type { HistoryPart, SelectPart } from "./strategies/types.ts";
export type { Analysis, AnalyzeOptions, Hooks, RunOptions };

/** What agent logs cost, where the money went, and what to change, as the `analyze` command gives it. */
export async function analyze(options: AnalyzeOptions = {}): Promise<Analysis> {
  checkOptions(options);
  return analyzeLogs(options);
}

/** Runs a benchmark and saves it, as the `run` command does. `run.complete` is false if it stopped early. */
export async function run(options: RunOptions = {}, hooks: Hooks = {}): Promise<Results> {
  return (await runAndPublish(options, hostOf(hooks))).results;
}
