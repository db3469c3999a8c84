import { type Command, InvalidArgumentError } from "commander";
import type { AnalyzeOptions } from "../../what-if/analyze.ts";
import { DEFAULT_SUMMARY_TOKENS, DEFAULT_WHAT_IFS } from "../../what-if/defaults.ts";
import { jsonFlag, pricesFlag, repeatable, wholeNumber } from "../flags.ts";
import { notify, outputWidth, print, printJson, progressBar } from "../print.ts";

const EXAMPLES = `Examples:
  token-bench analyze                       # Claude Code's and Codex's own logs
  token-bench analyze --since 7d --all
  token-bench analyze logs/ --strategy mask:4 --strategy ./my-strategy.ts
`;

/** Less than this is read before a bar could be. */
const LEAST_BYTES_FOR_BAR = 10 * 2 ** 20;

interface Flags extends Omit<AnalyzeOptions, "paths" | "onProgress"> {
  readonly json?: boolean;
  readonly all?: boolean;
  readonly html?: string;
}

/** In `--html logs/*`, the first log would otherwise be taken for the page and overwritten. */
function pagePath(text: string): string {
  if (/\.html?$/i.test(text)) return text;
  throw new InvalidArgumentError("Give a file name that ends in .html.");
}

async function run(paths: string[], { json, all, html, ...options }: Flags): Promise<void> {
  const { analyzeLogs } = await import("../../what-if/analyze.ts");
  const bar = progressBar("Reading logs");
  const onProgress = (done: number, total: number): void => {
    if (total >= LEAST_BYTES_FOR_BAR) bar.update(done, total);
  };
  const analysis = await analyzeLogs({ ...options, paths, onProgress }).finally(bar.finish);
  if (html !== undefined) {
    await (await import("../../report/html/analysis-page.ts")).writeAnalysisPage(analysis, html);
    notify(`Saved ${html}`);
  }
  if (json) return printJson(analysis);
  const { renderAnalysis } = await import("../../report/analysis-text.ts");
  print(renderAnalysis(analysis, outputWidth(), all));
}

export function addAnalyzeCommand(program: Command): void {
  program
    .command("analyze")
    .description("show what your agent logs cost, and what another history strategy would have")
    .argument("[paths...]", "log files and folders (default: those of Claude Code and Codex)")
    .option("--since <when>", "only requests from this date, time or age on: 2026-06-01, 12h, 7d, 4w")
    .option(
      "--strategy <strategy>",
      `repeatable; a history part, preset, recipe or module (default: ${DEFAULT_WHAT_IFS.join(", ")})`,
      repeatable,
    )
    .option(
      "--summary-tokens <n>",
      "size at which each summary is charged",
      wholeNumber(1, 100_000),
      DEFAULT_SUMMARY_TOKENS,
    )
    .option("--price <model>", "repeatable; price every request as this model (default: its own)", repeatable)
    .addOption(pricesFlag())
    .option("--all", "list every log, cache break, skipped file and price")
    .option("--show-text", "show the start of the dearest tool calls; no other log text is ever printed")
    .option("--html <file>", "also write the report as one page", pagePath)
    .addOption(jsonFlag())
    .addHelpText("before", EXAMPLES)
    .action(run);
}
