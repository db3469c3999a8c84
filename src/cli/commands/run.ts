import { type Command, Option } from "commander";
import { textOf, toolsAsMessages } from "../../conversation/messages.ts";
import { DEFAULT_PERTURBED_TRIALS } from "../../core/defaults.ts";
import type { RunOptions } from "../../run/options.ts";
import { finishRun } from "../finish-run.ts";
import { interruptSignal } from "../interrupt.ts";
import { outputWidth, print, printJson } from "../print.ts";
import {
  addBackendFlags,
  addOutputFlags,
  addScenarioFlags,
  addTrialFlags,
  shard,
  trialCount,
} from "../run-flags.ts";

const EXAMPLES = `Examples:
  token-bench run --provider ollama --pull
  token-bench run --scenario long-session --provider offline --ablate
  token-bench run --strategy append-only --strategy cache-aware --trials auto
  token-bench run --agent claude-code --provider anthropic --max-usd 10 --allow-commands
  token-bench run --resume --trials 20
`;

async function showPrompts(options: RunOptions, json: boolean): Promise<void> {
  const [{ prepareRun }, { dryRun }] = await Promise.all([
    import("../../run/setup.ts"),
    import("../../run/dry-run.ts"),
  ]);
  const requests = await dryRun(await prepareRun(options));
  const note =
    "Dry run: no model was called. Replies and summaries inside later prompts are offline stand-ins.";
  if (json) return printJson({ note, requests });
  for (const { variant, step, purpose, inputTokens, overflow, tools, messages } of requests) {
    const call = purpose === "step" ? "" : `, ${purpose} call`;
    print(
      `===== ${variant}, ${step}${call}: ${inputTokens} input tokens${overflow ? ", overflow" : ""} =====`,
    );
    for (const { content } of toolsAsMessages(tools)) print(`----- tools -----\n${content}`);
    for (const message of messages) print(`----- ${message.role} -----\n${textOf(message)}`);
    print("");
  }
  print(note);
}

async function run({
  json = false,
  all,
  dryRun,
  ...options
}: RunOptions & { json?: boolean; all?: boolean; dryRun?: boolean }): Promise<void> {
  if (dryRun) return showPrompts(options, json);
  const [{ runAndPublish }, { terminalHost }, { keepHeapLevel }, { renderRun }] = await Promise.all([
    import("../../library/run.ts"),
    import("../host.ts"),
    import("../heap.ts"),
    import("../../report/run/report.ts"),
  ]);
  keepHeapLevel();
  const saved = await runAndPublish(options, terminalHost(interruptSignal()));
  finishRun(saved, options, () =>
    json ? printJson(saved.results) : print(renderRun(saved.results, { width: outputWidth(), all })),
  );
}

export function addRunCommand(program: Command): void {
  const command = program
    .command("run")
    .description("put a scenario through each strategy and report (the default)")
    .addHelpText("before", EXAMPLES)
    .action(run);
  addScenarioFlags(command)
    .option("--ablate", "run the baseline, each technique of the second strategy alone, and all together")
    .addOption(new Option("--dry-run", "print the exact prompts, and call no model"));
  addBackendFlags(command).option("--from <folder>", "the saved run that replay answers from");
  addTrialFlags(command)
    .option(
      "--trials <count|auto>",
      "matched trials; auto stops once the verdict is clear (default: 1)",
      trialCount,
    )
    .option(
      "--perturb",
      `vary file order, unrelated files and spacing over trials (default: ${DEFAULT_PERTURBED_TRIALS}); name the steps that flip`,
    )
    .option("--shard <I/N>", "this machine's share of the trials", shard)
    .option("--resume", "continue the newest run in the results folder; with more --trials, extend it");
  addOutputFlags(command);
}
