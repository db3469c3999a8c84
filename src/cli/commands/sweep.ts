import type { Command } from "commander";
import { DEFAULT_SWEEP_BASELINE } from "../../core/defaults.ts";
import type { SweepOptions } from "../../library/sweep.ts";
import { finishRun } from "../finish-run.ts";
import { repeatable } from "../flags.ts";
import { interruptSignal } from "../interrupt.ts";
import { outputWidth, print, printJson } from "../print.ts";
import { addBackendFlags, addOutputFlags, addScenarioFlags, addTrialFlags } from "../run-flags.ts";

const EXAMPLES = `Examples:
  token-bench sweep --scenario mine.yaml --provider ollama --max-tokens 5000000
  token-bench sweep --select search:1000 --select search:4000 --history mask:4

The baseline is the first --strategy (default: ${DEFAULT_SWEEP_BASELINE}, or native with --agent).
Further ones replace the default grid.
`;

async function run({
  json,
  all,
  ...options
}: SweepOptions & { json?: boolean; all?: boolean }): Promise<void> {
  const [{ runSweep }, { terminalHost }, { keepHeapLevel }, { renderRun }] = await Promise.all([
    import("../../library/sweep.ts"),
    import("../host.ts"),
    import("../heap.ts"),
    import("../../report/run/report.ts"),
  ]);
  keepHeapLevel();
  const saved = await runSweep(options, terminalHost(interruptSignal()));
  finishRun(saved, options, () =>
    json
      ? printJson(saved.sweep)
      : print(renderRun(saved.results, { width: outputWidth(), all, sweep: saved.sweep })),
  );
}

export function addSweepCommand(program: Command): void {
  const command = program
    .command("sweep")
    .description("screen many strategies offline, then confirm the best on a model")
    .addHelpText("before", EXAMPLES)
    .action(run);
  addScenarioFlags(command).optionsGroup("Grid:");
  for (const axis of ["select", "history", "layout", "session"])
    command.option(`--${axis} <part>`, "repeatable (default: fitted to the agent and the repo)", repeatable);
  addBackendFlags(command);
  addTrialFlags(command).option("--resume", "continue the round on the model");
  addOutputFlags(command);
}
