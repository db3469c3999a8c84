import { existsSync } from "node:fs";
import { delimiter, resolve } from "node:path";
import { InputError } from "../../core/errors.ts";
import { findWindowsProgram } from "./windows-command.ts";

export function programNotFound(program: string): InputError {
  const fix = /\s/.test(program)
    ? "No shell is used: give the program and each argument as its own item, such as [npm, test]."
    : "Install it or put it on PATH, or correct the check's `command`.";
  return new InputError(`The check's program "${program}" was not found. ${fix}`);
}

export function isOnPath(program: string, cwd: string): boolean {
  if (process.platform === "win32") return findWindowsProgram(program, cwd, process.env) !== undefined;
  const folders = (process.env.PATH ?? "/usr/bin:/bin").split(delimiter);
  return folders.some((folder) => existsSync(resolve(cwd, folder, program)));
}
