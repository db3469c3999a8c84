import { type Command, Option } from "commander";
import { DEFAULT_MINE } from "../../core/defaults.ts";
import { plural, shellQuote } from "../../core/text.ts";
import type { Mined, MineOptions } from "../../library/mine.ts";
import { decimal, jsonFlag, wholeNumber } from "../flags.ts";
import { interruptSignal } from "../interrupt.ts";
import { notify, print, printJson } from "../print.ts";
import { allowCommandsFlag } from "../run-flags.ts";

const EXAMPLES = `Examples:
  token-bench mine --repo ../shop --test "python -m pytest {tests}" --allow-commands
  token-bench mine --repo ../api --test "go test {tests}" --steps 12 --allow-commands
`;

function summaryOf({ file, steps, skipped }: Mined): string {
  const counts = new Map<string, number>();
  for (const { reason } of skipped) {
    const [kind = ""] = reason.split(/[:,;]/);
    counts.set(kind, (counts.get(kind) ?? 0) + 1);
  }
  const lines = [
    `Kept ${steps.length} of ${plural(steps.length + skipped.length, "commit")}.`,
    ...[...counts].map(([kind, count]) => `  ${count} skipped: ${kind}`),
  ];
  const byExitCode = steps.filter(({ gradedBy }) => gradedBy === "exit code").length;
  if (byExitCode > 0)
    lines.push(`The exit code alone decides ${plural(byExitCode, "step")}, as the runner names no tests.`);
  if (file === null) return lines.join("\n");
  const next = `token-bench --scenario ${shellQuote(file)} --agent tools --provider offline --allow-commands`;
  return [...lines, `Wrote ${file}. Next:`, `  ${next}`].join("\n");
}

async function run({ json, ...options }: MineOptions & { json?: boolean }): Promise<void> {
  const { mineScenario } = await import("../../library/mine.ts");
  const mined = await mineScenario(options, { notify, signal: interruptSignal() });
  if (json) printJson(mined);
  else print(summaryOf(mined));
  if (mined.file === null) {
    notify(`error: no commit could be kept, so nothing was written. ${mined.shortfall}`);
    process.exitCode = 2;
  } else if (mined.shortfall)
    notify(`Warning: found only ${plural(mined.steps.length, "step")}. ${mined.shortfall}`);
}

export function addMineCommand(program: Command): void {
  program
    .command("mine")
    .description("write a scenario from the commits of a git repo")
    .option("--repo <folder>", "the repo, which is only read", DEFAULT_MINE.repo)
    .option(
      "--test <command>",
      "runs the tests; {tests} stands for a commit's test files; auto guesses from the repo's files",
    )
    .option("--steps <count>", "how many commits to keep", wholeNumber(1, 1000), DEFAULT_MINE.steps)
    .option("--out <file>", "where to write the scenario", DEFAULT_MINE.out)
    .addOption(
      new Option("--task <kind>", "give the message with the changed tests, or alone")
        .choices(["tests", "message"])
        .default(DEFAULT_MINE.task),
    )
    .option("--max-commits <count>", "how far back to look", wholeNumber(1), DEFAULT_MINE.maxCommits)
    .option("--timeout <seconds>", "for one run of the tests (default: 120)", decimal(0.1, 86_400))
    .addOption(allowCommandsFlag())
    .addOption(jsonFlag())
    .addHelpText("before", EXAMPLES)
    .action(run);
}
