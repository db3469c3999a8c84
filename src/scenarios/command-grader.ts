import { type Repo, withFiles } from "../repo/snapshot.ts";
import type { CheckResult } from "../workspace/check-result.ts";
import { inScratchCopy, type Layout } from "../workspace/commands/command-check.ts";
import { inWorkspace } from "./history/workspace.ts";
import { bySuite, judged, passedInBoth } from "./runners/must-pass.ts";
import { runnerOf, runReported, type TestRun } from "./runners/runners.ts";
import { type CodeCheck, commitOf, type Scenario } from "./scenario.ts";
import { spelledOut } from "./test-command.ts";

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
    const runner = readsReport
      ? runnerOf(command, spelledOut(command, commit?.end ?? scenario.repo))
      : undefined;
    return inScratchCopy(layout, (run) =>
      runReported(run, { ...layout, command, timeoutSeconds, hiddenEnv }, runner),
    );
  }

  const onCommit = new Map<string, Promise<TestRun>>();
  function runOnCommit(check: CommandCheck, id: string, nth: number): Promise<TestRun> {
    const { start, fix } = commitOf(scenario, id);
    const key = JSON.stringify([id, check.command, nth]);
    if (!onCommit.has(key)) onCommit.set(key, execute(check, withFiles(start, fix), true));
    return onCommit.get(key) as Promise<TestRun>;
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

  return async (check, repo) => {
    if (check.mustPass) return judged(await execute(check, repo, true), check);
    if (check.base?.withTests && !check.hidesAnswers) return againstCommit(check, check.base.commit, repo);
    return (await execute(check, repo, false)).result;
  };
}
