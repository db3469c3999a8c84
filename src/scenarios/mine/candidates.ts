import { statSync } from "node:fs";
import { InputError, messageOf } from "../../core/errors.ts";
import { isAgentFile } from "../../repo/agent-files.ts";
import { type Git, openGit } from "../../workspace/git.ts";
import { isTestFile, mayBeSource } from "../history/file-roles.ts";

export interface Candidate {
  readonly id: string;
  readonly subject: string;
  /** Why it cannot be a step, going by the names of its files alone. */
  readonly obstacle: string | undefined;
}

export const NO_TESTS = "it changes no test";
export const ONLY_TESTS = "it changes only tests";

export function openHistory(root: string): Git {
  if (!statSync(root, { throwIfNoEntry: false })?.isDirectory())
    throw new InputError(`The repo ${root} is not a folder. Give --repo the folder of a git repo.`);
  const git = openGit(root);
  let isCheckout: boolean;
  try {
    isCheckout = git.text("rev-parse", "--is-inside-work-tree").trim() === "true";
  } catch (error) {
    if (!messageOf(error).includes("not a git repository")) throw error;
    throw new InputError(`${root} is not a git repo, so it has no history to mine. Give --repo a clone.`);
  }
  if (!isCheckout) throw new InputError(`${root} has no files checked out. Give --repo an ordinary clone.`);
  if (git.text("rev-list", "--ignore-missing", "--max-count=1", "HEAD", "--") === "")
    throw new InputError(`${root} has no commits yet, so there is nothing to mine.`);
  return git;
}

export const isShallow = (git: Git): boolean =>
  git.text("rev-parse", "--is-shallow-repository").trim() === "true";

/** The commits along first parents, newest first. */
export function* candidatesOf(git: Git, maxCommits: number): Generator<Candidate> {
  for (const line of git.list(
    "log",
    "-z",
    "--first-parent",
    `--max-count=${maxCommits}`,
    "--format=%H %P%n%s",
    "HEAD",
    "--",
  )) {
    const [ids = "", subject = ""] = line.split("\n");
    const [id = "", parent] = ids.split(" ");
    if (!parent) {
      const obstacle = isShallow(git)
        ? "this shallow clone lacks its parent; git fetch --unshallow brings the rest"
        : "it is the first commit, with no parent to start from";
      yield { id, subject, obstacle };
      continue;
    }
    const paths = git
      .list("diff-tree", "-r", "-z", "--name-only", "--no-renames", "--relative", parent, id, "--")
      .filter((path) => !isAgentFile(path));
    const hasSource = paths.some((path) => !isTestFile(path) || mayBeSource(path));
    yield { id, subject, obstacle: !paths.some(isTestFile) ? NO_TESTS : hasSource ? undefined : ONLY_TESTS };
  }
}
