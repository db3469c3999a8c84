import { type Command, InvalidArgumentError, Option } from "commander";
import {
  DEFAULT_SUMMARY_TOKENS,
  DEFAULT_WHAT_IFS,
  GROUPINGS,
  type Grouping,
} from "../../analysis/defaults.ts";
import type { Analysis } from "../../analysis/findings.ts";
import type { AnalyzeOptions } from "../../analysis/options.ts";
import { jsonFlag, pricesFlag, repeatable, wholeNumber } from "../flags.ts";
import { keepHeapLevel, tuneForShortWork } from "../heap.ts";
import { notify, outputWidth, print, printJson, progressBar } from "../print.ts";

const EXAMPLES = `Examples:
  token-bench analyze                       # your agents' own logs, and what to change
  token-bench analyze --since 7d --all
  token-bench analyze team-logs/ --by folder
  token-bench analyze --by month --csv months.csv
  token-bench analyze logs/ --strategy mask:4 --strategy ./my-strategy.ts
`;

/** Less than this is read before a bar could be. */
const LEAST_BYTES_FOR_BAR = 10 * 2 ** 20;

/** A session is held whole, so past this size its garbage is collected sooner, at some cost in time. */
const LARGE_LOG_BYTES = 20 * 2 ** 20;

/** From here on, or a tenth of it in one log, the work lasts long enough to repay full compiling. */
const LONG_WORK_BYTES = 500 * 2 ** 20;

interface Flags extends Omit<AnalyzeOptions, "paths" | "onProgress" | "onNotice" | "signal"> {
  readonly json?: boolean;
  readonly all?: boolean;
  readonly html?: string;
  readonly csv?: string;
  readonly by?: Grouping;
}

/** In `--html logs/*`, the first log would otherwise be taken for the output and overwritten. */
const outputPath =
  (ending: string, pattern: RegExp) =>
  (text: string): string => {
    if (pattern.test(text)) return text;
    throw new InvalidArgumentError(`Give a file name that ends in ${ending}.`);
  };

async function withProgress<T>(
  read: (onProgress: NonNullable<AnalyzeOptions["onProgress"]>) => Promise<T>,
): Promise<T> {
  const bar = progressBar("Reading logs");
  let isTuned = false;
  return read((done, total, largest) => {
    if (!isTuned && largest > LARGE_LOG_BYTES) keepHeapLevel();
    if (!isTuned && total < LONG_WORK_BYTES && largest < LONG_WORK_BYTES / 10) tuneForShortWork();
    isTuned = true;
    if (total >= LEAST_BYTES_FOR_BAR && process.stderr.isTTY) bar.update(done, total);
  }).finally(bar.finish);
}

async function saveCsv(
  file: string,
  make: (tables: typeof import("../../report/analysis/csv.ts")) => string,
): Promise<void> {
  (await import("../../journal/folders.ts")).writeWhole(
    file,
    make(await import("../../report/analysis/csv.ts")),
  );
  notify(`Saved ${file}`);
}

async function savePage(analysis: Analysis, file: string): Promise<void> {
  await (await import("../../report/analysis/page.ts")).writeAnalysisPage(analysis, file);
  notify(`Saved ${file}`);
}

async function analyze(paths: string[], options: AnalyzeOptions, showsStrategies = true): Promise<Analysis> {
  const { analyzeLogs } = await import("../../analysis/analyze.ts");
  return withProgress((onProgress) =>
    analyzeLogs({ ...options, paths, onProgress, onNotice: notify }, showsStrategies),
  );
}

async function runTotals(
  paths: string[],
  by: Grouping,
  { json, csv, html, all: _, ...options }: Omit<Flags, "by">,
): Promise<void> {
  const { totalLogs } = await import("../../analysis/totals.ts");
  const totals = await withProgress((onProgress) => totalLogs(by, { ...options, paths, onProgress }));
  if (html !== undefined) await savePage(await analyze(paths, options), html);
  if (csv !== undefined) await saveCsv(csv, ({ totalsCsv }) => totalsCsv(totals));
  if (json) return printJson(totals);
  print((await import("../../report/analysis/totals.ts")).renderTotals(totals, outputWidth()));
}

async function run(paths: string[], { by, ...flags }: Flags): Promise<void> {
  if (by) return runTotals(paths, by, flags);
  const { json, all, html, csv, ...options } = flags;
  const asksStrategies = options.strategy !== undefined || new Set(options.price).size > 1;
  const analysis = await analyze(paths, options, Boolean(asksStrategies || json || all || html || csv));
  if (html !== undefined) await savePage(analysis, html);
  if (csv !== undefined) await saveCsv(csv, ({ whatIfCsv }) => whatIfCsv(analysis));
  if (json) return printJson(analysis);
  const { renderAnalysis } = await import("../../report/analysis/report.ts");
  print(renderAnalysis(analysis, outputWidth(), { all, asksStrategies }));
}

export function addAnalyzeCommand(program: Command): void {
  program
    .command("analyze")
    .description("show what your agent logs cost, and what to change")
    .argument(
      "[paths...]",
      "log files and folders (default: those of Claude Code, Codex, pi, Gemini CLI, Copilot CLI and opencode)",
    )
    .option("--since <when>", "only requests from this date, time or age on: 2026-06-01, 12h, 7d, 4w")
    .option("--until <when>", "only requests before this date, time or age")
    .option("--project <name>", "repeatable; only this project, as --by project names it", repeatable)
    .addOption(
      new Option("--by <group>", "print only the totals of each group, with no advice")
        .choices(GROUPINGS)
        .conflicts(["strategy", "showText", "changedOn", "versus", "addOn"]),
    )
    .option(
      "--changed-on <when>",
      "compare the sessions that began before this date or time with those after",
    )
    .option(
      "--versus <path>",
      "repeatable; compare the plain paths, as before, with these logs, as after",
      repeatable,
    )
    .option(
      "--add-on <name|file>",
      "repeatable; what rtk, headroom, lean-ctx, sqz or your own add-on would have saved",
      repeatable,
    )
    .option("--allow-commands", "let an add-on run on this machine, and be given the text of your logs")
    .option("--allow-network", "let an add-on reach the network")
    .option(
      "--strategy <strategy>",
      `repeatable; a history part, preset, recipe or module (default: ${DEFAULT_WHAT_IFS.join(", ")})`,
      repeatable,
    )
    .option(
      "--summary-tokens <n>",
      `size at which each summary is charged (default: ${DEFAULT_SUMMARY_TOKENS}, or a client's usual size)`,
      wholeNumber(1, 100_000),
    )
    .option("--price <model>", "repeatable; price every request as this model (default: its own)", repeatable)
    .addOption(pricesFlag())
    .option("--no-cache", "neither read nor write the saved costs of each log")
    .option("--all", "show every tip, note and table")
    .option(
      "--show-text",
      "show the programs, flags and files of the most expensive tool calls, and no other value",
    )
    .option("--html <file>", "also write the report as one page", outputPath(".html", /\.html?$/i))
    .option(
      "--csv <file>",
      "also write the table of --by, or else of the strategies",
      outputPath(".csv", /\.csv$/i),
    )
    .addOption(jsonFlag())
    .addHelpText("before", EXAMPLES)
    .action(run);
}
