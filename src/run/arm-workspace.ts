import { StoppedError } from "../core/errors.ts";
import type { Repo } from "../repo/snapshot.ts";
import { layoutOf } from "../scenarios/grader.ts";
import { testsToRun } from "../scenarios/history/commit.ts";
import { workspaceAround } from "../scenarios/history/workspace.ts";
import { whyBehindLink } from "../scenarios/links.ts";
import { COMMAND_TIMEOUT_SECONDS, PYTHON_TIMEOUT_SECONDS } from "../scenarios/load.ts";
import { commitOf, type Step } from "../scenarios/scenario.ts";
import { withTestPaths } from "../scenarios/test-command.ts";
import type { Workspace } from "../workspace/workspace.ts";
import type { RunContext } from "./context.ts";

export function workspaceOf(
  { header, scenario, grader, allowCommands }: RunContext,
  step: Step,
  repo: Repo,
): Workspace {
  const { base, key } = step;
  const shownTests = base?.withTests ? testsToRun(commitOf(scenario, base.commit)) : [];
  const commandFor = (paths: readonly string[]): string[] =>
    withTestPaths(scenario.testCommand ?? [], paths, shownTests, repo);
  const timeoutSeconds = Math.max(
    COMMAND_TIMEOUT_SECONDS,
    base && key.check.kind === "command" ? key.check.timeoutSeconds : 0,
  );

  const runTests: Workspace["runTests"] = (paths) => {
    if (!allowCommands)
      throw new StoppedError("A test run was not recorded. Add --allow-commands to run it here.");
    const command = commandFor(paths);
    return grader.runCheck(
      { kind: "command", command, timeoutSeconds, hidesAnswers: true, base },
      workspace.repo,
    );
  };
  let current = repo;
  const workspace: Workspace = {
    original: repo,
    get repo() {
      return current;
    },
    // A program's changes come from disk, with the real values in them.
    set repo(changed) {
      current = scenario.secrets.hideIn(changed);
    },
    masked: scenario.secrets.masked,
    whyUnwritable: (path) => whyBehindLink(scenario, step, path),
    runPython: (code) =>
      grader.runCheck(
        { kind: "python", code, hidesAnswers: true, timeoutSeconds: PYTHON_TIMEOUT_SECONDS },
        workspace.repo,
      ),
    runTests: header.settings.offersTests ? runTests : undefined,
    testCommand: header.settings.offersTests ? commandFor([]) : undefined,
    async copyTo(folder) {
      const { copyTo } = await import("../workspace/commands/command-check.ts");
      const seen = { command: [], hidesAnswers: true, base: base && { ...base, withTests: false } };
      const parents = base && workspaceAround(commitOf(scenario, base.commit).git)?.parents;
      await copyTo(folder, layoutOf(scenario, seen, workspace.repo), parents);
    },
  };
  return workspace;
}
