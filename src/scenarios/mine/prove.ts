import { oneLine } from "../../core/text.ts";
import { type Repo, withFiles } from "../../repo/snapshot.ts";
import type { CheckResult } from "../../workspace/check-result.ts";
import { MODES } from "../../workspace/git.ts";
import { type Commit, testsToRun } from "../history/commit.ts";
import { isCode } from "../history/file-roles.ts";
import { takesTests } from "../test-command.ts";
import { testPlanOf } from "./runners.ts";

/** Runs a command on `repo` with the commit's tests laid over it, just as a step's check will. */
export type RunTests = (
  command: readonly string[],
  repo: Repo,
) => Promise<CheckResult & { readonly printed: string }>;

export type Proof =
  { readonly command: readonly string[] } | { readonly reason: string; readonly output?: string };

export const PASSES_BEFORE = "its tests pass before the change";
export const IGNORES_COPY =
  "its tests pass even with all code in the copy broken, so they load it from elsewhere, such as an editable install";

/** Why a commit cannot be a step, where that shows without running anything. */
function obstacleIn(commit: Commit, command: readonly string[]): string | undefined {
  const { fix, given, before, after } = commit;
  const submodule = given.find((path) => (after.get(path) ?? before.get(path))?.mode === MODES.submodule);
  if (submodule) return `it changes the submodule ${submodule}, which no agent can do`;
  if (fix.length === 0)
    return `apart from tests it changes only binary, lock, secret or very large files, which no agent can edit`;
  if (takesTests(command) && testsToRun(commit).length === 0)
    return "it only deletes tests or changes their data, so there is no test file to run";
  return undefined;
}

/** A runner's last line sums up. A run that was cut short has none. */
function endingOf({ reason = "", output }: CheckResult): string {
  const last = output
    .replace(/[=\s]+$/, "")
    .split("\n")
    .at(-1)
    ?.replace(/^=+/, "");
  return oneLine(reason.startsWith("timed out") || !last ? reason : last, 120);
}

/** Finds a command that fails on the commit's parent and passes with its fix, twice over. */
export async function prove(commit: Commit, command: readonly string[], run: RunTests): Promise<Proof> {
  const obstacle = obstacleIn(commit, command);
  if (obstacle) return { reason: obstacle };
  const [parent, fixed] = [commit.start, withFiles(commit.start, commit.fix)];
  const plan = testPlanOf(command, commit);

  const before = await run(plan.listing, parent);
  if (before.passed) {
    const given = oneLine(commit.given.join(", "), 100);
    return { reason: given ? `${PASSES_BEFORE}, given ${given}, which no agent can edit` : PASSES_BEFORE };
  }
  const after = await run(plan.listing, fixed);
  const check = after.passed ? plan.whole : plan.flipped(before.printed, after.printed);
  if (!check)
    return { reason: `its tests fail on the commit itself: ${endingOf(after)}`, output: after.output };

  const unsteady = after.passed
    ? "its tests are flaky"
    : "the tests that it mends are flaky, or depend on others";
  if ((await run(check, parent)).passed)
    return { reason: `${unsteady}: a second run passed before the change` };
  const again = await run(check, fixed);
  return again.passed
    ? { command: check }
    : { reason: `${unsteady}: a second run failed on the commit`, output: again.output };
}

/** Tests that pass when no source file even parses are not running the copy's code. */
export async function exercisesCopy(
  commit: Commit,
  command: readonly string[],
  run: RunTests,
): Promise<boolean> {
  const broken = [...commit.start.values()]
    .filter(({ path }) => isCode(path))
    .map((file) => ({ ...file, text: ")(\n" }));
  return !(await run(testPlanOf(command, commit).whole, withFiles(commit.start, broken))).passed;
}
