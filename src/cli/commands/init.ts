import { existsSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import type { Command } from "commander";
import { InputError } from "../../core/errors.ts";
import { shellQuote } from "../../core/text.ts";
import { jsonFlag } from "../flags.ts";
import { print, printJson } from "../print.ts";

const isInGitRepo = (folder: string): boolean =>
  existsSync(join(folder, ".git")) || (dirname(folder) !== folder && isInGitRepo(dirname(folder)));

async function run(path: string, { json }: { json?: boolean }): Promise<void> {
  if (existsSync(path))
    throw new InputError(`${path} already exists, and is left as it is. Give init another file name.`);
  const [{ starterScenario }, { writeWhole }, { proposeTestCommand }] = await Promise.all([
    import("../../scenarios/starter.ts"),
    import("../../journal/folders.ts"),
    import("../../scenarios/propose-test.ts"),
  ]);
  const root = resolve(".");
  writeWhole(path, starterScenario(basename(root) || "repo", root, resolve(path)));
  if (json) return printJson({ file: path });
  const file = shellQuote(path);
  print(
    `Wrote ${path}. Put your own tasks in it, then:\n  token-bench validate ${file}\n  token-bench --scenario ${file} --provider offline`,
  );
  if (!isInGitRepo(root)) return;
  print(
    `This is a git repo, so mine can write the tasks for you, from its commits:\n  token-bench mine --test ${shellQuote(proposeTestCommand(root))} --allow-commands`,
  );
}

export function addInitCommand(program: Command): void {
  program
    .command("init")
    .description("write a commented starter scenario for the current repo")
    .argument("[file]", "where to write it", "token-bench.yaml")
    .addOption(jsonFlag())
    .addHelpText("before", "Examples:\n  token-bench init\n  token-bench init benchmarks/checkout.yaml\n")
    .action(run);
}
