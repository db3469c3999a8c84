import { oneLine } from "../../core/text.ts";
import { type Repo, withFiles } from "../../repo/snapshot.ts";
import { MODES } from "../../workspace/git.ts";
import { type Commit, testsToRun, usersOfSupport } from "../history/commit.ts";
import { isCode } from "../history/file-roles.ts";
import { bySuite, idOf, passedIn, passedInBoth } from "../runners/must-pass.ts";
import type { TestRun } from "../runners/run-tests.ts";
import type { Expected } from "../scenario.ts";
import { fillTests, takesTests } from "../test-command.ts";
import { NO_TESTS, ONLY_TESTS } from "./candidates.ts";
import { chooseGuards, type GuardMemory, isInFile } from "./guards.ts";

type Words = readonly string[];

/** Runs a command on `repo` with the commit's tests laid over it, just as a step's check will. */
export type RunTests = (
  command: Words,
  repo: Repo,
  options?: { readonly timeoutSeconds?: number; readonly asTyped?: boolean },
) => Promise<TestRun>;

export interface Trial {
  readonly commit: Commit;
  readonly command: Words;
  readonly timeoutSeconds: number;
  readonly memory: GuardMemory;
  readonly run: RunTests;
}

export type Proof =
  ({ readonly command: Words } & Expected) | { readonly reason: string; readonly output?: string };

export const PASSES_BEFORE = "its tests pass before the change";
export const IGNORES_COPY =
  "its tests pass even with all code in the copy broken, so they load it from elsewhere, such as an editable install";
/** A wrapper may pass the flags that ask for a report on to a program that does not know them. */
const REPORT_FLAG = /-(junitxml|json|outputFile|(test-)?reporter)\b/;
const FLAKY = "its tests are flaky";

/** Why a commit cannot be a step, where that shows without running anything. */
function obstacleIn(commit: Commit, command: Words): string | undefined {
  const { tests, fix, given, before, after } = commit;
  if (tests.length === 0) return NO_TESTS;
  if (fix.length + given.length === 0) return ONLY_TESTS;
  const submodule = given.find((path) => (after.get(path) ?? before.get(path))?.mode === MODES.submodule);
  if (submodule) return `it changes the submodule ${submodule}, which no agent can do`;
  if (fix.length === 0)
    return `apart from tests it changes only binary, lock, secret or very large files, which no agent can edit`;
  if (takesTests(command) && testsToRun(commit).length === 0)
    return "it only deletes tests or changes data that none names, so there is no test file to run";
  return undefined;
}

const CAUSE = /^.*(\w*Error\b.*:|\berror(\[\w+\]| \w+)?:|\bpanic:|\.go:\d+:|not found|No module named).*$/m;

/** The first failure that the runner reports or prints. Its last line often says only how long it took. */
function failureIn({ tests, hasExited, result: { reason = "", output } }: TestRun): string {
  if (!hasExited) return reason;
  const failed = tests.find(({ status }) => status === "failed");
  const printed = CAUSE.exec(output)?.[0].replace(/^\W+/, "") ?? output.trim().split("\n").at(-1);
  const parts = [failed?.name, failed?.message || printed].filter(Boolean);
  return oneLine(parts.join(": ") || reason, 200);
}

const failsOnCommit = (run: TestRun): Proof => ({
  reason: `its tests fail on the commit itself: ${failureIn(run)}`,
  output: run.result.output,
});

function passesBefore({ given }: Commit): Proof {
  const files = oneLine(given.join(", "), 100);
  return { reason: files ? `${PASSES_BEFORE}, given ${files}, which no agent can edit` : PASSES_BEFORE };
}

/** For a runner that names no tests. These runs are of the command as typed, which is what the check runs. */
async function proveByExitCode({ commit, run }: Trial, command: Words, hasPassed: boolean): Promise<Proof> {
  if ((await run(command, commit.start, { asTyped: true })).result.passed)
    return hasPassed ? { reason: `${FLAKY}: a second run passed before the change` } : passesBefore(commit);
  const again = await run(command, withFiles(commit.start, commit.fix), { asTyped: true });
  if (again.result.passed) return { command };
  const reason = `${FLAKY}: a second run failed on the commit`;
  return hasPassed ? { reason, output: again.result.output } : failsOnCommit(again);
}

async function proveFiles(trial: Trial, own: Words): Promise<Proof> {
  const { commit, timeoutSeconds, memory, run } = trial;
  const [parent, fixed] = [commit.start, withFiles(commit.start, commit.fix)];
  const commandWith = (guards: Words): Words => fillTests(trial.command, [...own, ...guards], commit.end);

  const before = await run(commandWith([]), parent);
  if (before.result.passed) return passesBefore(commit);
  const after = await run(commandWith([]), fixed);
  const passedBefore = passedIn(before);
  const mended = passedInBoth(after, after).filter((id) => !passedBefore.has(id));
  if (mended.length === 0 || !after.hasExited) {
    const refusesFlags = after.tests.length === 0 && REPORT_FLAG.test(after.result.output);
    if (!after.result.passed && !refusesFlags) return failsOnCommit(after);
    if (passedIn(after).size === 0 && after.tests.length > 0)
      return { reason: "its tests are all skipped here" };
    // What failed before was no named test: a type check, say, or a script.
    if (after.tests.length === 0) return proveByExitCode(trial, commandWith([]), after.result.passed);
  }

  const keepsMended = (again: TestRun): boolean =>
    mended.length === 0
      ? again.result.passed
      : passedInBoth(after, again).some((id) => !passedBefore.has(id));
  const { files, run: guarded } = takesTests(trial.command)
    ? await chooseGuards({
        commit,
        own,
        ownRun: after,
        timeoutSeconds,
        memory,
        run: (guards, limit) => run(commandWith(guards), fixed, { timeoutSeconds: limit }),
        isSound: (again) => again.hasExited && keepsMended(again),
      })
    : { files: [], run: await run(commandWith([]), fixed) };
  if (!guarded.hasExited || !keepsMended(guarded))
    return { reason: `${FLAKY}: a second run failed on the commit`, output: guarded.result.output };

  const ownSuites = new Set(after.tests.map(({ suite }) => suite));
  const others = guarded.tests.filter(({ suite, status }) => !ownSuites.has(suite) && status === "passed");
  const isProven = (path: string): boolean => {
    const tests = others.filter((test) => isInFile(test, path));
    return tests.length > 0 && tests.every((test) => memory.steady.has(idOf(test)));
  };
  const beforeAgain = await run(commandWith(files.filter((path) => !isProven(path))), parent);
  const passedAgain = passedIn(beforeAgain);
  const ownTests = passedInBoth(after, guarded).filter((id) => passedBefore.has(id) === passedAgain.has(id));
  if (beforeAgain.result.passed || (mended.length > 0 && ownTests.every((id) => passedBefore.has(id))))
    return { reason: `${FLAKY}: a second run passed before the change` };

  for (const id of passedInBoth(guarded, beforeAgain)) memory.steady.add(id);
  const guards = others.map(idOf).filter((id) => memory.steady.has(id));
  const required = new Set([...ownTests, ...guards]);
  const hasUnsteady = guards.length < others.length || ownTests.length < passedInBoth(after, guarded).length;
  const ignoreExitCode = mended.length > 0 && (hasUnsteady || !after.result.passed || !guarded.result.passed);
  return {
    command: commandWith(files),
    mustPass: bySuite([...required]),
    ignoreExitCode: ignoreExitCode || undefined,
  };
}

/** Finds a check that fails on the commit's parent and passes with its fix, twice over. */
export async function prove(trial: Trial): Promise<Proof> {
  const { commit, command } = trial;
  const obstacle = obstacleIn(commit, command);
  if (obstacle) return { reason: obstacle };
  const own = testsToRun(commit);
  const proof = await proveFiles(trial, own);
  if (!("reason" in proof && proof.reason.startsWith(PASSES_BEFORE) && takesTests(command))) return proof;
  const further = usersOfSupport(commit).filter((path) => !own.includes(path));
  return further.length > 0 ? proveFiles(trial, [...own, ...further]) : proof;
}

/** Tests that pass when no source file even parses are not running the copy's code. */
export async function exercisesCopy({ commit, command, run }: Trial): Promise<boolean> {
  const broken = [...commit.start.values()]
    .filter(({ path }) => isCode(path))
    .map((file) => ({ ...file, text: ")(\n" }));
  const { result } = await run(
    fillTests(command, testsToRun(commit), commit.end),
    withFiles(commit.start, broken),
  );
  return !result.passed;
}
