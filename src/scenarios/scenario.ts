import { type Message, shows } from "../conversation/messages.ts";
import { renderExcerpt } from "../conversation/transcript.ts";
import type { Rules } from "../core/rules.ts";
import type { Secrets } from "../repo/secrets.ts";
import type { Repo } from "../repo/snapshot.ts";
import type { Commit } from "./history/commit.ts";

/** Says that files come from history: from this commit's parent, with or without the commit's tests laid over them. */
export interface Base {
  readonly commit: string;
  readonly withTests: boolean;
}

/** What a test runner must report for a check to pass. */
export interface Expected {
  /** Names of tests, by the file, module or package that the runner puts them in. */
  readonly mustPass?: Readonly<Record<string, readonly string[]>>;
  /** Other tests fail even with the reference, so the exit code says nothing. */
  readonly ignoreExitCode?: boolean;
}

export interface CommandSpec extends Expected {
  readonly command: readonly string[];
  /** An agent reads the output, so files that hold answers stay out of its copy. */
  readonly hidesAnswers?: boolean;
  readonly base?: Base;
}

export type CodeCheck = { readonly timeoutSeconds: number; readonly base?: Base } & (
  | ({ readonly kind: "python"; readonly code: string } & Pick<CommandSpec, "hidesAnswers">)
  | ({ readonly kind: "command" } & CommandSpec)
);

export type Check = CodeCheck | { readonly kind: "equals"; readonly value: unknown };

/** What no strategy may see. */
export interface AnswerKey {
  readonly check: Check;
  readonly needs: readonly string[];
  readonly reference: string | undefined;
}

export interface Step {
  readonly id: string;
  readonly task: string;
  readonly file: string | undefined;
  readonly key: AnswerKey;
  /** The step starts from this commit's parent, whatever the arm did before. */
  readonly commit?: string;
  /** What the `test` tool runs on. A step with no commit keeps that of the step before. */
  readonly base?: Base;
}

export interface Scenario {
  readonly name: string;
  readonly builtIn: boolean;
  /** Covers the steps with their keys, and the smoke test. */
  readonly stepsHash: string;
  readonly repoHash: string;
  readonly root: string;
  /** As the first step finds it. Here, in the commits and in the steps, secrets are masked. */
  readonly repo: Repo;
  readonly secrets: Secrets;
  /** By full id. */
  readonly commits: ReadonlyMap<string, Commit>;
  /** Absolute paths inside `root` that are no part of the repo. */
  readonly excluded: readonly string[];
  /** Absolute paths of other scenarios, saved results and secret files inside `root`. */
  readonly hiddenFromAgents: readonly string[];
  /** How many files were left out of the repo and why, and where secrets are masked. */
  readonly leftOutNote: string | undefined;
  readonly conventionsPath: string | undefined;
  readonly strategies: readonly string[] | undefined;
  /** What the `test` tool runs. */
  readonly testCommand: readonly string[] | undefined;
  readonly rules: Rules | undefined;
  readonly steps: readonly Step[];
  readonly smoke: CodeCheck | undefined;
}

export function hasCheck(scenario: Scenario, kind: Check["kind"]): boolean {
  return scenario.smoke?.kind === kind || scenario.steps.some(({ key }) => key.check.kind === kind);
}

export function missingNeeds({ needs }: AnswerKey, messages: readonly Pick<Message, "content">[]): string[] {
  return needs.filter((need) => !messages.some((message) => shows(message, need)));
}

/** The needs that no strategy could meet: they are neither in what was said so far nor in the repo as it is now. */
export function unmeetableNeeds(key: AnswerKey, said: readonly string[], repo: Repo): string[] {
  const files = [...repo.values()].map(({ path, text }) => renderExcerpt({ path, text, scope: "whole" }));
  return missingNeeds(
    key,
    [...said, ...files].map((content) => ({ content })),
  );
}

export const commitOf = ({ commits }: Scenario, id: string): Commit => commits.get(id) as Commit;

/** The repo that a step starts from, given the one that the step before left. */
export const startOf = (scenario: Scenario, { commit }: Step, left: Repo): Repo =>
  commit ? commitOf(scenario, commit).start : left;
