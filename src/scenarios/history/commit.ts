import { type Reason, reasonByName } from "../../repo/leave-out.ts";
import { repoFileOf } from "../../repo/load.ts";
import type { Secrets } from "../../repo/secrets.ts";
import { type Repo, type RepoFile, repoOf } from "../../repo/snapshot.ts";
import { type Git, MODES, type Tree, type TreeEntry } from "../../workspace/git.ts";
import { withAgentFiles } from "./agent-files.ts";
import { isNamedTest, isTestFile, runnableTests } from "./file-roles.ts";
import { sourceAmongTests } from "./lookalikes.ts";
import { testsUsing } from "./users.ts";

/** A commit against its first parent, split into its tests and its fix. */
export interface Commit {
  readonly git: Git;
  readonly id: string;
  /** The files of the parent and of the commit, without secrets, scenarios and saved results. */
  readonly before: Tree;
  readonly after: Tree;
  /** The text files of each. */
  readonly start: Repo;
  readonly end: Repo;
  /** Whether a path is a test's, or that of data or set-up for one. */
  isTest(path: string): boolean;
  /** The test files that it adds, changes or deletes. */
  readonly tests: readonly string[];
  /** Its other changes to text files. One that it deletes is empty here, as that is all an edit can do to it. */
  readonly fix: readonly RepoFile[];
  /** Its changes that no agent could make, as to a binary or lock file. They come with the tests. */
  readonly given: readonly string[];
  /** The parent's files that are left out as secret. */
  readonly secretPaths: readonly string[];
}

const MAX_FILE_BYTES = 2 ** 20;
const KEPT_OFF_DISK: readonly unknown[] = ["secret", "scenario file", "benchmark results"] satisfies Reason[];

function reasonUnread(path: string, { mode, bytes }: TreeEntry, isLetIn: boolean): Reason | undefined {
  if (mode === MODES.link || mode === MODES.submodule) return "special file";
  if (/(^|\/)node_modules\//.test(path)) return "ignored";
  const reason = reasonByName(path);
  if (reason && !(reason === "secret" && isLetIn)) return reason;
  return bytes > MAX_FILE_BYTES ? "too large" : undefined;
}

/**
 * Gives a function that reads a commit, with `agentFiles` in place of its own if they are given. A file that several
 * commits share is one object, so work on it is shared too. With `secrets`, its text files are masked.
 */
export function commitReader(git: Git, secrets?: Secrets): (id: string, agentFiles?: Tree) => Commit {
  const known = new Map<string, RepoFile | Reason>();
  const isLetIn = (path: string): boolean => secrets?.isLetIn(path) ?? false;
  const whyUnread = ([path, entry]: [string, TreeEntry]): Reason | undefined =>
    reasonUnread(path, entry, isLetIn(path));

  function snapshot(revision: string, agentFiles: Tree | undefined): [Tree, Repo, string[]] {
    const tree = git.tree(revision);
    const entries = [...(agentFiles ? withAgentFiles(tree, agentFiles) : tree)];
    const keyOf = ([path, { id }]: [string, TreeEntry]): string => `${id} ${path}`;
    const unread = entries.filter((entry) => !known.has(keyOf(entry)) && !whyUnread(entry));
    const contents = git.read(unread.map(([, entry]) => entry));
    for (const [index, entry] of unread.entries())
      known.set(keyOf(entry), repoFileOf(entry[0], contents[index] as Buffer, isLetIn(entry[0])));
    const outcomes = entries.map((entry) => whyUnread(entry) ?? known.get(keyOf(entry)));
    // A key that is committed among the tests is their fixture.
    const isOnDisk = ([path]: [string, TreeEntry], index: number): boolean =>
      !KEPT_OFF_DISK.includes(outcomes[index]) || (outcomes[index] === "secret" && isTestFile(path));
    const repo = repoOf(outcomes.filter((each) => typeof each === "object"));
    const secretPaths = entries.filter((_, index) => outcomes[index] === "secret").map(([path]) => path);
    return [new Map(entries.filter(isOnDisk)), secrets?.hideIn(repo) ?? repo, secretPaths];
  }

  return (id, agentFiles) => {
    const [[before, start, secretPaths], [after, end]] = [
      snapshot(`${id}^`, agentFiles),
      snapshot(id, agentFiles),
    ];
    const changed = [...new Set([...before.keys(), ...after.keys()])]
      .filter((path) => before.get(path)?.id !== after.get(path)?.id)
      .sort();
    const isText = (path: string): boolean =>
      before.has(path) === start.has(path) && after.has(path) === end.has(path);
    const source = new Set([...sourceAmongTests(start), ...sourceAmongTests(end)]);
    const isTest = (path: string): boolean => isTestFile(path) && !source.has(path);
    const others = changed.filter((path) => !isTest(path));
    return {
      git,
      id,
      before,
      after,
      start,
      end,
      secretPaths,
      isTest,
      tests: changed.filter(isTest),
      fix: others
        .filter(isText)
        .map((path) => end.get(path) ?? { ...(start.get(path) as RepoFile), text: "" }),
      given: others.filter((path) => !isText(path)),
    };
  };
}

/** The test files that use the support modules or the data that the commit changes. */
export function usersOfSupport({ tests, after, end }: Commit): string[] {
  const support = tests.filter((path) => after.has(path) && !isNamedTest(path));
  return testsUsing(support, end)[0] ?? [];
}

/** What `{tests}` stands for. */
export function testsToRun(commit: Commit): string[] {
  const changed = runnableTests(commit.tests.filter((path) => commit.after.has(path)));
  if (changed.some(isNamedTest)) return changed;
  // Code that no test uses is itself a test, under a name of its own.
  const unused = changed.filter((path) => testsUsing([path], commit.end).length === 0);
  return unused.length === changed.length && unused.length > 0
    ? unused
    : [...usersOfSupport(commit), ...unused];
}
