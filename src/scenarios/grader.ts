import { applyReply } from "../agents/one-shot/edits/apply-reply.ts";
import { InputError } from "../core/errors.ts";
import { hashText, oneLine } from "../core/text.ts";
import { restoredRepo } from "../repo/secrets.ts";
import { type Repo, type RepoFile, withFiles } from "../repo/snapshot.ts";
import type { CheckResult } from "../workspace/check-result.ts";
import type { Confined, Layout } from "../workspace/commands/command-check.ts";
import { type Sandbox, startSandbox } from "../workspace/sandbox/sandbox.ts";
import { gradeAnswer } from "./answers/grade-answer.ts";
import { deletedPaths, editedFiles } from "./changes.ts";
import type { commandGrader } from "./command-grader.ts";
import { withFixedTests } from "./fixed-tests.ts";
import { commitLayout, withTestsOf } from "./history/layout.ts";
import { referenceOf } from "./history/reference.ts";
import { whyBehindLink } from "./links.ts";
import {
  type CodeCheck,
  type CommandSpec,
  commitOf,
  hasCheck,
  type Scenario,
  type Step,
} from "./scenario.ts";

export interface Graded extends CheckResult {
  /** The repo that the next step sees. An edit that fails its check stays, as it would in a real session. */
  readonly repo: Repo;
  /** The reply held no edit that applies, or no clear value. */
  readonly unreadable?: boolean;
}

export type RunCheck = (check: CodeCheck, repo: Repo) => Promise<CheckResult>;

export interface Grader {
  readonly runCheck: RunCheck;
  /** `runCheck` stands in for executing the check, where its result is known or not wanted. */
  grade(step: Step, reply: string, repo: Repo, runCheck?: RunCheck): Promise<Graded>;
  /** Why one of these Python files no longer parses, if one does not. */
  newSyntaxError(changed: readonly RepoFile[], repo: Repo): Promise<string | undefined>;
  close(): Promise<void>;
}

export function requireCommandConsent(scenario: Scenario, allowCommands: boolean): void {
  if (allowCommands || !hasCheck(scenario, "command")) return;
  throw new InputError(
    `The scenario "${scenario.name}" has command checks, which run on this machine, with any code that a model writes. ` +
      "Add --allow-commands to permit that.",
  );
}

/** What to put on disk so that a command runs on an arm's `repo`. */
export function layoutOf(
  scenario: Scenario,
  { command, hidesAnswers, base, mustPass }: CommandSpec,
  repo: Repo,
): Layout {
  const { root, excluded, hiddenFromAgents, secrets } = scenario;
  const files = base
    ? commitLayout(commitOf(scenario, base.commit), repo, {
        testedBy: base.withTests ? command : undefined,
        byExitCode: !mustPass && !hidesAnswers,
        hidesFix: hidesAnswers,
      })
    : {
        // A copy of the folder lacks what is named as a secret.
        edited: [
          ...editedFiles(scenario.repo, repo),
          ...[...repo.values()].filter(({ path }) => secrets.isLetIn(path)),
        ],
        deleted: deletedPaths(scenario.repo, repo),
      };
  const exclude = [...excluded, ...(hidesAnswers ? hiddenFromAgents : [])];
  return { root, exclude, ...files, edited: secrets.restored(files.edited) };
}

/** The files that a reply changes. A commit's fix is known exactly, so it is not read back from its text. */
export async function editOf(
  scenario: Scenario,
  step: Step,
  reply: string,
  repo: Repo,
): ReturnType<typeof applyReply> {
  const commit = step.commit && reply === step.key.reference && commitOf(scenario, step.commit);
  if (commit && reply === referenceOf(commit)) return { ok: true, changed: commit.fix, dropped: [] };
  // A reply from a journal that was saved unmasked quotes the real values.
  const edit = await applyReply(repo, scenario.secrets.masked(reply), step.file, step.task);
  const reason = edit.ok && edit.changed.map(({ path }) => whyBehindLink(scenario, step, path)).find(Boolean);
  return reason ? { ok: false, reason } : edit;
}

/** Code that was taken for an example may be what the check missed, so a failure names it. */
function withDroppedNote(result: CheckResult, dropped: readonly string[]): CheckResult {
  if (result.passed || dropped.length === 0) return result;
  return { ...result, reason: `${result.reason} (dropped as examples: ${oneLine(dropped.join("; "), 200)})` };
}

/** `hiddenEnv` names further variables that commands must not see. */
export function createGrader(
  scenario: Scenario,
  hiddenEnv: readonly string[] = [],
  confined?: Confined,
): Grader {
  // Started now where it is sure to be needed, so that it warms up during the first model call.
  let started = !confined && hasCheck(scenario, "python") ? startSandbox() : undefined;
  const sandbox = (): Sandbox => {
    started ??= startSandbox();
    return started;
  };

  let commands: Promise<ReturnType<typeof commandGrader>> | undefined;
  const run: RunCheck = async (check, repo) => {
    const { timeoutSeconds, base } = check;
    if (check.kind === "python") {
      const files = base?.withTests ? withTestsOf(commitOf(scenario, base.commit), repo) : repo;
      return sandbox().runPython(check.code, restoredRepo(scenario.secrets, files), timeoutSeconds);
    }
    commands ??= import("./command-grader.ts").then(({ commandGrader }) =>
      commandGrader(scenario, hiddenEnv, (...given) => ({ ...layoutOf(scenario, ...given), confined })),
    );
    return (await commands)(check, repo);
  };
  const execute: RunCheck = async (check, repo) => {
    const result = await run(check, check.base || check.hidesAnswers ? repo : withFixedTests(scenario, repo));
    const output = scenario.secrets.hide(result.output);
    return scenario.secrets.masked({ ...result, output });
  };

  // Arms and trials often make the very same edit.
  const syntaxErrors = new Map<string, string | undefined>();
  async function syntaxErrorOf({ path, text }: RepoFile): Promise<string | undefined> {
    const key = hashText(`${path}\0${text}`);
    if (!syntaxErrors.has(key)) syntaxErrors.set(key, await sandbox().syntaxError(text, path));
    return syntaxErrors.get(key);
  }

  /** CPython refuses some code that tree-sitter accepts, such as a bad indent or a stray `return`. */
  async function newSyntaxError(changed: readonly RepoFile[], repo: Repo): Promise<string | undefined> {
    for (const file of changed.filter(({ path }) => path.endsWith(".py"))) {
      const error = await syntaxErrorOf(file);
      if (!error) continue;
      const before = repo.get(file.path);
      if (!before || !(await syntaxErrorOf(before)))
        return `the edit to ${file.path} does not parse: ${error}`;
    }
    return undefined;
  }

  return {
    runCheck: execute,
    newSyntaxError,
    async grade(step, reply, repo, runCheck = execute) {
      const {
        key: { check },
        task,
      } = step;
      if (check.kind === "equals") return { ...gradeAnswer(reply, check.value, task), output: "", repo };
      const reject = (reason: string): Graded => ({
        passed: false,
        reason,
        output: "",
        repo,
        unreadable: true,
      });

      const edit = await editOf(scenario, step, reply, repo);
      if (!edit.ok) return reject(edit.reason);
      // A commit's own tests say what parses, under the user's Python and not the sandbox's.
      const syntaxError = !step.commit && (await newSyntaxError(edit.changed, repo));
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
