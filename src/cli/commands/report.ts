import type { Command } from "commander";
import { DEFAULT_RESULTS_DIR } from "../../core/defaults.ts";
import type { ReportOptions } from "../../library/report.ts";
import { notifySaved } from "../finish-run.ts";
import { outputWidth, print, printJson } from "../print.ts";
import { addOutputFlags } from "../run-flags.ts";

const EXAMPLES = `Examples:
  token-bench report results --price claude-sonnet-4.5 --price gpt-5
  token-bench report shard-1 shard-2 shard-3 --results-dir merged
  token-bench report results --rules scenario.yaml
`;

async function run(
  folders: string[],
  { json, all, ...options }: ReportOptions & { json?: boolean; all?: boolean },
): Promise<void> {
  const [{ report }, { renderRun }] = await Promise.all([
    import("../../library/report.ts"),
    import("../../report/run/report.ts"),
  ]);
  const results = await report(folders, options);
  notifySaved(options.resultsDir ?? DEFAULT_RESULTS_DIR, options);
  if (json) printJson(results);
  else print(renderRun(results, { width: outputWidth(), all }));
}

export function addReportCommand(program: Command): void {
  const command = program
    .command("report")
    .description("rebuild a saved run's outputs at any prices, or merge its shards")
    .argument("<folders...>", "a run's folder, or a results folder for its newest run")
    .option("--baseline <strategy>", "measure savings against this strategy of the run")
    .option("--rules <file>", "judge the run by the rules in this YAML file, such as its edited scenario")
    .addHelpText("before", EXAMPLES)
    .action(run);
  addOutputFlags(command);
}
