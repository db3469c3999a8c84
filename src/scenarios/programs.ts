import { existsSync } from "node:fs";
import { delimiter, resolve } from "node:path";
import { InputError } from "../core/errors.ts";
import { findWindowsProgram } from "../workspace/commands/windows-command.ts";
import type { Scenario } from "./scenario.ts";

export function programNotFound(program: string): InputError {
  const fix = /\s/.test(program)
    ? "No shell is used: give the program and each argument as its own item, such as [npm, test]."
    : "Install it or put it on PATH, or correct the check's `command`.";
  return new InputError(`The check's program "${program}" was not found. ${fix}`);
}

function isOnPath(program: string, cwd: string): boolean {
  if (process.platform === "win32") return findWindowsProgram(program, cwd, process.env) !== undefined;
  const folders = (process.env.PATH ?? "/usr/bin:/bin").split(delimiter);
  return folders.some((folder) => existsSync(resolve(cwd, folder, program)));
}

/** Finds a mistyped program before a model is called. One given by path is left alone, as an edit may make it. */
export function requirePrograms({ steps, smoke, root, testCommand }: Scenario, offersTests = false): void {
  const checks = [...steps.map(({ key }) => key.check), smoke];
  const commands = checks.map((check) => (check?.kind === "command" ? check.command : undefined));
  for (const [program] of [...commands, offersTests ? testCommand : undefined].map(
    (command) => command ?? [],
  )) {
    if (program && !/[\\/]/.test(program) && !isOnPath(program, root)) throw programNotFound(program);
  }
}
