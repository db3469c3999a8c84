import type { Message } from "../conversation/messages.ts";
import { renderExcerpt } from "../conversation/transcript.ts";
import type { Repo } from "../repo/snapshot.ts";

export type CodeCheck =
  | { readonly kind: "python"; readonly code: string; readonly timeoutSeconds: number }
  | {
      readonly kind: "command";
      readonly command: readonly string[];
      readonly timeoutSeconds: number;
      /** An agent reads the output, so files that hold answers stay out of its copy. */
      readonly hidesAnswers?: boolean;
    };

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
}

export interface Scenario {
  readonly name: string;
  readonly builtIn: boolean;
  /** Covers the steps with their keys, and the smoke test. */
  readonly stepsHash: string;
  readonly repoHash: string;
  readonly root: string;
  readonly repo: Repo;
  /** Absolute paths inside `root` that are no part of the repo. */
  readonly excluded: readonly string[];
  /** Absolute paths of other scenarios and saved results inside `root`. */
  readonly answerFiles: readonly string[];
  /** How many files were left out of the repo, and why. */
  readonly leftOutNote: string | undefined;
  readonly conventionsPath: string | undefined;
  readonly strategies: readonly string[] | undefined;
  /** What the `test` tool runs. */
  readonly testCommand: readonly string[] | undefined;
  readonly steps: readonly Step[];
  readonly smoke: CodeCheck | undefined;
}

export function hasCheck(scenario: Scenario, kind: Check["kind"]): boolean {
  return scenario.smoke?.kind === kind || scenario.steps.some(({ key }) => key.check.kind === kind);
}

export function missingNeeds({ needs }: AnswerKey, messages: readonly Pick<Message, "content">[]): string[] {
  return needs.filter((need) => !messages.some(({ content }) => content.includes(need)));
}

/** The needs that no strategy could meet: they are neither in what was said so far nor in the repo as it is now. */
export function unmeetableNeeds(key: AnswerKey, said: readonly string[], repo: Repo): string[] {
  const files = [...repo.values()].map(({ path, text }) => renderExcerpt({ path, text, scope: "whole" }));
  return missingNeeds(
    key,
    [...said, ...files].map((content) => ({ content })),
  );
}

/** A command with `{tests}` replaced by the paths. Where it has no such word, they go at its end. */
export function withTestPaths(command: readonly string[], paths: readonly string[]): string[] {
  return command.includes("{tests}")
    ? command.flatMap((word) => (word === "{tests}" ? paths : word))
    : [...command, ...paths];
}
