import { type Repo, withFiles } from "../repo/snapshot.ts";
import type { CheckResult } from "../workspace/check-result.ts";
import { inScratchCopy, type Layout } from "../workspace/commands/command-check.ts";
import { brokenAmong, testsOfOtherChanges } from "./bystanders.ts";
import { testsToRun } from "./history/commit.ts";
import { inWorkspace } from "./history/workspace.ts";
import { bySuite, judged, passedInBoth } from "./runners/must-pass.ts";
import { runTests, type TestRun } from "./runners/run-tests.ts";
import { type CodeCheck, commitOf, type Scenario } from "./scenario.ts";
import { fillTests, takesTests } from "./test-command.ts";

type CommandCheck = Extract<CodeCheck, { kind: "command" }>;

/** Gives a function that runs a command check on an arm's files. */
export function commandGrader(
  scenario: Scenario,
  hiddenEnv: readonly string[],
  layoutOf: (check: CommandCheck, repo: Repo) => Layout,
): (check: CommandCheck, repo: Repo) => Promise<CheckResult> {
  function execute(check: CommandCheck, repo: Repo, readsReport: boolean): Promise<TestRun> {
    const { command, timeoutSeconds, base } = check;
    const commit = base && commitOf(scenario, base.commit);
    const files = layoutOf(check, repo);
    const layout = commit ? inWorkspace(files, commit, base.withTests) : files;
    const context = { repo: commit?.end ?? scenario.repo, commit, readsReport };
    return inScratchCopy(layout, (run) =>
      runTests(run, { ...layout, command, timeoutSeconds, hiddenEnv }, context),
    );
  }

  const onHistory = new Map<string, Promise<TestRun>>();
  /** The first or second run with a commit's fix, or the one without it. */
  function runOnCommit(check: CommandCheck, id: string, which: number | "parent"): Promise<TestRun> {
    const { start, fix } = commitOf(scenario, id);
    const key = JSON.stringify([id, check.command, which]);
    if (!onHistory.has(key))
      onHistory.set(key, execute(check, which === "parent" ? start : withFiles(start, fix), true));
    return onHistory.get(key) as Promise<TestRun>;
  }

  /** A commit's check that lists no tests asks for those that its command passes on the commit itself. */
  async function againstCommit(check: CommandCheck, id: string, repo: Repo): Promise<CheckResult> {
    const first = await runOnCommit(check, id, 1);
    const namesTests = first.result.passed && first.tests.length > 0;
    const run = await execute(check, repo, namesTests);
    if (!namesTests || !run.result.passed) return run.result;
    const verdict = (second: TestRun): CheckResult =>
      judged(run, { mustPass: bySuite(passedInBoth(first, second)) });
    // A name that is missing may be one that changes with each run.
    return verdict(first).passed ? run.result : verdict(await runOnCommit(check, id, 2));
  }

  /** A command with no `{tests}` has run every test already. */
  async function brokenElsewhere(
    check: CommandCheck,
    id: string,
    repo: Repo,
  ): Promise<CheckResult | undefined> {
    const { testCommand = [] } = scenario;
    if (!takesTests(testCommand)) return undefined;
    const commit = commitOf(scenario, id);
    const own = [...testsToRun(commit), ...check.command.filter((word) => commit.end.has(word))];
    const checkOf = (files: readonly string[]): CommandCheck => ({
      ...check,
      command: fillTests(testCommand, files, commit.end),
    });
    return brokenAmong(testsOfOtherChanges(commit, repo, own, Boolean(check.mustPass)), {
      onCommit: (files, nth) => runOnCommit(checkOf(files), id, nth),
      onParent: (files) => runOnCommit(checkOf(files), id, "parent"),
      // Tests that only just fit the time on the commit must not fail an arm by chance.
      onArm: (files) => execute({ ...checkOf(files), timeoutSeconds: 2 * check.timeoutSeconds }, repo, true),
    });
  }

  return async (check, repo) => {
    const id = check.base?.withTests && !check.hidesAnswers ? check.base.commit : undefined;
    let result: CheckResult;
    if (check.mustPass) result = judged(await execute(check, repo, true), check);
    else result = id ? await againstCommit(check, id, repo) : (await execute(check, repo, false)).result;
    return (id && result.passed && (await brokenElsewhere(check, id, repo))) || result;
  };
}
