import { spawnSync } from "node:child_process";
import { existsSync, realpathSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, isAbsolute, join, resolve, sep } from "node:path";
import { InputError } from "../../core/errors.ts";
import { openGit } from "../../workspace/git.ts";

/** Where logins and keys are kept, under the user's real home folder. */
const PRIVATE =
  ".ssh .aws .gnupg .docker .kube .config .netrc .npmrc .git-credentials .claude .claude.json .codex .pi .gemini";

const BASE = [
  "--ro-bind",
  "/",
  "/",
  "--dev",
  "/dev",
  "--proc",
  "/proc",
  "--unshare-pid",
  "--die-with-parent",
];

let works: boolean | undefined;

/** Many containers have bubblewrap, but not the rights that it needs. */
export function hasBubblewrap(): boolean {
  works ??= spawnSync("bwrap", [...BASE, "/bin/sh", "-c", ":"], { stdio: "ignore" }).status === 0;
  return works;
}

const realPaths = (paths: readonly string[]): string[] => [
  ...new Set(paths.filter((path) => isAbsolute(path) && existsSync(path)).map((path) => realpathSync(path))),
];

const holds = (folder: string, path: string): boolean => path === folder || path.startsWith(folder + sep);

/** Where else a folder's later states can be read: the history of each checkout around it, and its twin in other worktrees. */
export function historyOf(root: string): string[] {
  const around = (folder: string): string[] => [
    join(folder, ".git"),
    ...(dirname(folder) === folder ? [] : around(dirname(folder))),
  ];
  const paths = around(realpathSync(root));
  try {
    const git = openGit(root);
    const listed = (label: string, ...args: string[]): string[] =>
      git
        .text("-c", "core.quotePath=false", ...args)
        .split("\n")
        .flatMap((line) => (line.startsWith(label) ? line.slice(label.length) : []));
    const [history = "", prefix = ""] = listed("", "rev-parse", "--git-common-dir", "--show-prefix");
    paths.push(
      resolve(root, history),
      ...listed("alternate: ", "count-objects", "-v"),
      ...listed("worktree ", "worktree", "list", "--porcelain").map((top) => join(top, prefix)),
    );
  } catch (error) {
    // The folder is in no checkout, or git is not installed.
    if (!(error instanceof InputError)) throw error;
  }
  return paths;
}

/** Whether one of these folders holds a part of the command, and so cannot be hidden from it. */
export const holdsProgram = (folders: readonly string[], command: readonly string[]): boolean =>
  realPaths(folders).some((folder) => realPaths(command).some((file) => holds(folder, file)));

/**
 * The command inside bubblewrap, where that works. It can then write only to `scratch` and /tmp, and cannot read
 * `hidden` or the user's logins. A folder that holds the program itself stays readable.
 */
export function confined(
  command: readonly string[],
  scratch: string,
  hidden: readonly string[],
): readonly string[] {
  if (!hasBubblewrap()) return command;
  const needed = realPaths([...command, process.execPath]);
  const paths = realPaths([...hidden, ...PRIVATE.split(" ").map((name) => join(homedir(), name))]);
  const [readable, covered] = [true, false].map((isNeeded) =>
    paths.filter((path) => needed.some((file) => holds(path, file)) === isNeeded),
  ) as [string[], string[]];
  return [
    "bwrap",
    ...BASE,
    ...["--bind-try", "/tmp", "/tmp"],
    ...readable.flatMap((path) => ["--ro-bind", path, path]),
    ...covered
      .filter((path) => !covered.some((other) => other !== path && holds(other, path)))
      .flatMap((path) =>
        statSync(path).isDirectory() ? ["--tmpfs", path] : ["--ro-bind", "/dev/null", path],
      ),
    ...["--bind", scratch, scratch, "--"],
    ...command,
  ];
}

/** One sentence for the start of a run, on what programs and add-ons can reach. */
export function reachNotice(allowNetwork: boolean): string {
  if (!hasBubblewrap())
    return "Warning: bubblewrap is missing or does not work here, so nothing is confined: programs and add-ons can read your home folder and reach the network.";
  return `Your home folder is hidden from programs and add-ons, and the network is ${allowNetwork ? "open" : "closed"} to them.`;
}
