import { delimiter, resolve } from "node:path";
import { InputError } from "../../core/errors.ts";
import { isExecutable } from "../../workspace/commands/confine/paths.ts";
import { findWindowsProgram } from "../../workspace/commands/windows-command.ts";
import type { AgentFile } from "./agent-file.ts";
import { namedIn } from "./file-fields.ts";
import { openScratch } from "./scratch.ts";

const VERSION_TIMEOUT_SECONDS = 120;

/** A bare name is looked for on PATH. A path is relative to the agent file or else, as the program runs there, to the repo. */
export function locate(
  program: string,
  { folder }: Pick<AgentFile, "folder">,
  root = folder,
): string | undefined {
  const name = program.replaceAll("{folder}", folder);
  if (process.platform === "win32") return findWindowsProgram(name, folder, process.env);
  const folders = name.includes("/") ? [folder, root] : (process.env.PATH ?? "").split(delimiter);
  return folders.map((each) => resolve(each, name)).find(isExecutable);
}

/** The words of a command, with the program and its own files as absolute paths. */
export const commandPaths = (line: readonly string[], file: Pick<AgentFile, "folder">): string[] =>
  namedIn(line, file.folder).map((word, at) => (at === 0 && locate(word, file)) || word);

export const pathsIn = (file: AgentFile): string[] =>
  [file.start, file.resume ?? []].flatMap((line) => commandPaths(line, file));

export function requireInstalled(file: AgentFile, root: string): void {
  for (const [program = ""] of [file.start, file.resume ?? file.start]) {
    if (program.includes("{home}") || locate(program, file, root)) continue;
    throw new InputError(
      `The agent ${file.name} needs the program "${program}", which was not found or cannot be run. ` +
        "Install it and put it on PATH, or correct the agent file. token-bench doctor lists what it finds.",
    );
  }
}

/** Asks the program, with a fresh home. Undefined where its file names no way to, or it does not say. */
export async function versionOf(file: AgentFile): Promise<string | undefined> {
  const [name, ...args] = file.version ?? [];
  const program = name && locate(name, file);
  if (!program) return undefined;
  const scratch = openScratch({
    named: commandPaths(file.version ?? [], file),
    folder: file.folder,
    readable: file.readable ?? [],
    allowNetwork: false,
  });
  try {
    const env = Object.fromEntries(Object.entries(file.env).filter(([, value]) => !value.includes("{")));
    const command = [program, ...args.map((arg) => arg.replaceAll("{folder}", file.folder))];
    const { stdout } = await scratch.run({
      command,
      cwd: scratch.home,
      env,
      timeoutSeconds: VERSION_TIMEOUT_SECONDS,
    });
    return /\d+\.\d+(\.\d+)?(-[\w.]+)?/.exec(stdout)?.[0];
  } finally {
    scratch.remove();
  }
}
