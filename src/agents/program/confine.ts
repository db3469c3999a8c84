import { realpathSync } from "node:fs";
import { join, resolve } from "node:path";
import { InputError } from "../../core/errors.ts";
import { hasBubblewrap, isNetworkClosed } from "../../workspace/commands/confine/bubblewrap.ts";
import { holds, realPaths, upFrom } from "../../workspace/commands/confine/paths.ts";
import { openGit } from "../../workspace/git.ts";

export { hasBubblewrap };

/** Where else a folder's later states can be read: the history of each checkout around it, and its twin in other worktrees. */
export function historyOf(root: string): string[] {
  const paths = upFrom(realpathSync(root)).map((folder) => join(folder, ".git"));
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

/** One sentence for the start of a run, on what programs and add-ons can reach. */
export function reachNotice(allowNetwork: boolean): string {
  if (!hasBubblewrap())
    return "Warning: bubblewrap is missing or does not work here, so nothing is confined: programs and add-ons can read your home folder and reach the network.";
  const hidden = "Your home folder is hidden from programs and add-ons";
  if (isNetworkClosed({ allowNetwork })) return `${hidden}, and the network is closed to them.`;
  return allowNetwork
    ? `${hidden}. They may reach the network.`
    : `Warning: bubblewrap cannot close the network here. ${hidden}, but they can reach any address.`;
}

/** Follows a failure that the confinement may have caused. It is empty, or a sentence that lacks its full stop. */
export function reachHint(allowNetwork: boolean): string {
  if (!hasBubblewrap()) return "";
  const network = isNetworkClosed({ allowNetwork }) ? "; for the network, add --allow-network" : "";
  return `. If it needs your home folder, list the path in its file's \`readable\`${network}`;
}
