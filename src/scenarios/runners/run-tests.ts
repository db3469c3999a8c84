import type { Repo } from "../../repo/snapshot.ts";
import { capOutput } from "../../workspace/check-result.ts";
import type { CommandCheck, Execution, Reporting } from "../../workspace/commands/command-check.ts";
import type { Commit } from "../history/commit.ts";
import { isNodeTest, spelledOut, splitVariables } from "../test-command.ts";
import { withLiteralPaths } from "./node-paths.ts";
import type { TestResult } from "./reports.ts";
import { runnerOf } from "./runners.ts";

export interface TestRun extends Omit<Execution, "report"> {
  readonly tests: readonly TestResult[];
}

interface Context {
  /** Where the command's scripts and tests are looked up. */
  readonly repo: Repo;
  readonly commit?: Commit | undefined;
  /** Otherwise the runner is not asked to name its tests. */
  readonly readsReport: boolean;
}

/** Runs a check's command, and reads what its runner says of each test. */
export async function runTests(
  run: (check: CommandCheck) => Promise<Execution>,
  check: CommandCheck,
  { repo, commit, readsReport }: Context,
): Promise<TestRun> {
  const { variables, command } = splitVariables(check.command);
  const line = spelledOut(command, repo);
  const runner = readsReport ? runnerOf(command, line, commit) : undefined;
  const reporting: Reporting = {
    isPrinted: runner?.isPrinted,
    launch(file, cwd) {
      const inherited = { ...process.env, ...variables };
      const { command: words, env } = runner?.launch({ file, cwd, inherited }) ?? { command };
      return {
        command: isNodeTest(line) ? withLiteralPaths(words, repo, cwd, inherited.PATH) : words,
        env: { ...variables, ...env },
      };
    },
  };
  const { report, result, ...rest } = await run({ ...check, command, reporting });
  const { tests, output = "" } = runner?.read(report) ?? { tests: [] };
  return { ...rest, tests, result: { ...result, output: capOutput(output + result.output) } };
}
