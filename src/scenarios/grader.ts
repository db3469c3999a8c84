import { applyReply } from "../agents/one-shot/edits/apply-reply.ts";
import { InputError } from "../core/errors.ts";
import { oneLine } from "../core/text.ts";
import { type Repo, type RepoFile, withFiles } from "../repo/snapshot.ts";
import type { CheckResult } from "../workspace/check-result.ts";
import { type Sandbox, startSandbox } from "../workspace/sandbox/sandbox.ts";
import { gradeAnswer } from "./answers/grade-answer.ts";
import { type CodeCheck, hasCheck, type Scenario, type Step } from "./scenario.ts";

export interface Graded extends CheckResult {
  /** The repo that the next step sees. An edit that fails its check stays, as it would in a real session. */
  readonly repo: Repo;
}

export type RunCheck = (check: CodeCheck, repo: Repo) => Promise<CheckResult>;

export interface Grader {
  readonly runCheck: RunCheck;
  /** `runCheck` stands in for executing the check, where its result is known or not wanted. */
  grade(step: Step, reply: string, repo: Repo, runCheck?: RunCheck): Promise<Graded>;
  close(): Promise<void>;
}

export function requireCommandConsent(scenario: Scenario, allowCommands: boolean): void {
  if (allowCommands || !hasCheck(scenario, "command")) return;
  throw new InputError(
    `The scenario "${scenario.name}" has command checks, which run model-written code on this machine with no sandbox. ` +
      "Add --allow-commands to permit that.",
  );
}

export function editedFiles(original: Repo, current: Repo): RepoFile[] {
  return [...current.values()].filter(({ path, text }) => original.get(path)?.text !== text);
}

/** Code that was taken for an example may be what the check missed, so a failure names it. */
function withDroppedNote(result: CheckResult, dropped: readonly string[]): CheckResult {
  if (result.passed || dropped.length === 0) return result;
  return { ...result, reason: `${result.reason} (dropped as examples: ${oneLine(dropped.join("; "), 200)})` };
}

/** `hiddenEnv` names further variables that commands must not see. */
export function createGrader(scenario: Scenario, hiddenEnv: readonly string[] = []): Grader {
  // Started now where it is sure to be needed, so that it warms up during the first model call.
  let started = hasCheck(scenario, "python") ? startSandbox() : undefined;
  const sandbox = (): Sandbox => {
    started ??= startSandbox();
    return started;
  };

  const execute: RunCheck = async (check, repo) => {
    if (check.kind === "python") return sandbox().runPython(check.code, repo, check.timeoutSeconds);
    const { runCommandCheck } = await import("../workspace/commands/command-check.ts");
    const { command, timeoutSeconds } = check;
    const edited = editedFiles(scenario.repo, repo);
    return runCommandCheck({
      command,
      timeoutSeconds,
      root: scenario.root,
      edited,
      exclude: [...scenario.excluded, ...(check.hidesAnswers ? scenario.answerFiles : [])],
      hiddenEnv,
    });
  };

  /** CPython refuses some code that tree-sitter accepts, such as a bad indent or a stray `return`. */
  async function newSyntaxError(changed: readonly RepoFile[], repo: Repo): Promise<string | undefined> {
    for (const { path, text } of changed.filter((file) => file.path.endsWith(".py"))) {
      const error = await sandbox().syntaxError(text, path);
      if (!error) continue;
      const before = repo.get(path);
      if (!before || !(await sandbox().syntaxError(before.text, path)))
        return `the edit to ${path} does not parse: ${error}`;
    }
    return undefined;
  }

  return {
    runCheck: execute,
    async grade({ key: { check }, task, file }, reply, repo, runCheck = execute) {
      if (check.kind === "equals") return { ...gradeAnswer(reply, check.value, task), output: "", repo };
      const reject = (reason: string): Graded => ({ passed: false, reason, output: "", repo });

      const edit = await applyReply(repo, reply, file, task);
      if (!edit.ok) return reject(edit.reason);
      const syntaxError = await newSyntaxError(edit.changed, repo);
      if (syntaxError) return reject(syntaxError);
      const edited = withFiles(repo, edit.changed);
      return { ...withDroppedNote(await runCheck(check, edited), edit.dropped), repo: edited };
    },
    close: async () => started?.close(),
  };
}

/** The same grader, with every check going through `runCheck`. */
export function withCheckRunner(grader: Grader, runCheck: RunCheck): Grader {
  return {
    ...grader,
    runCheck,
    grade: (step, reply, repo, own = runCheck) => grader.grade(step, reply, repo, own),
  };
}
