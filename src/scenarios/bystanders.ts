import { posix } from "node:path";
import type { Repo } from "../repo/snapshot.ts";
import type { CheckResult } from "../workspace/check-result.ts";
import { deletedPaths, editedFiles } from "./changes.ts";
import type { Commit } from "./history/commit.ts";
import { isCode, isNamedTest, isProse, runnerLanguageOf } from "./history/file-roles.ts";
import { workingFiles } from "./history/reference.ts";
import { testsUsing } from "./history/users.ts";
import { bySuite, judged, passedIn, passedInBoth } from "./runners/must-pass.ts";
import type { TestRun } from "./runners/run-tests.ts";

// A step's own guards were chosen for what its commit changed. These are for whatever else an arm changed.

const MAX_FILES = 50;

/**
 * The test files of what an arm changed, nearest first. `own` are those that the check runs. If it `hasGuards`, they
 * already cover the commit's code.
 */
export function testsOfOtherChanges(
  commit: Commit,
  repo: Repo,
  own: readonly string[],
  hasGuards: boolean,
): string[] {
  const { start, end, isTest } = commit;
  const guarded = new Set(hasGuards ? workingFiles(commit).map(({ path }) => path) : []);
  const changed = [...editedFiles(start, repo).map(({ path }) => path), ...deletedPaths(start, repo)].filter(
    (path) =>
      !guarded.has(path) && !isTest(path) && !isProse(path) && repo.get(path)?.text !== end.get(path)?.text,
  );
  const rings = changed.map((path) => testsUsing([path], end));
  // Code that no test names may still be loaded, as a plug-in or a program is.
  const isUntraced = changed.some((path, at) => start.has(path) && isCode(path) && rings[at]?.length === 0);
  const nearestFirst = [
    ...rings.flatMap((each) => each[0] ?? []),
    ...rings.flat(2),
    ...(isUntraced ? [...end.keys()].filter(isNamedTest) : []),
  ];
  const languages = new Set(own.map(runnerLanguageOf));
  const isRun = (path: string): boolean =>
    own.some((each) => (path.endsWith(".go") ? posix.dirname(each) === posix.dirname(path) : each === path));
  return [...new Set(nearestFirst)]
    .filter((path) => isTest(path) && languages.has(runnerLanguageOf(path)) && !isRun(path))
    .slice(0, MAX_FILES);
}

/** Runs of some test files. Those on history are the same for every arm. */
export interface Runs {
  onCommit(files: readonly string[], nth: number): Promise<TestRun>;
  onParent(files: readonly string[]): Promise<TestRun>;
  onArm(files: readonly string[]): Promise<TestRun>;
}

const showsNothing = (run: TestRun): boolean => !run.result.passed && passedIn(run).size === 0;

/** The failure, if the arm breaks a test that passes both before and after the commit. */
export async function brokenAmong(files: readonly string[], runs: Runs): Promise<CheckResult | undefined> {
  if (files.length === 0) return undefined;
  const half = Math.floor(files.length / 2);
  // One file that cannot run here must not excuse the others.
  const apart = async (): Promise<CheckResult | undefined> =>
    half > 0
      ? ((await brokenAmong(files.slice(0, half), runs)) ?? brokenAmong(files.slice(half), runs))
      : undefined;

  const first = await runs.onCommit(files, 1);
  if (!first.hasExited) return brokenAmong(files.slice(0, Math.floor(Math.sqrt(files.length - 1))), runs);
  if (showsNothing(first)) return apart();
  const run = await runs.onArm(files);
  const all = { mustPass: bySuite(passedInBoth(first, first)), ignoreExitCode: !first.result.passed };
  if (judged(run, all).passed) return undefined;

  const [before, second] = [await runs.onParent(files), await runs.onCommit(files, 2)];
  if (showsNothing(before)) return apart();
  const passedBefore = passedIn(before);
  const steady = {
    mustPass: bySuite(passedInBoth(first, second).filter((id) => passedBefore.has(id))),
    ignoreExitCode: [first, second, before].some(({ result }) => !result.passed),
  };
  // These tests were not proved when the step was mined, so a failure must repeat.
  if (judged(run, steady).passed) return undefined;
  const verdict = judged(await runs.onArm(files), steady);
  return verdict.passed ? undefined : verdict;
}
