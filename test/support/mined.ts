import { expect } from "vitest";
import { PLAIN_TEXT } from "../../src/core/file-text.ts";
import { repoOf } from "../../src/repo/snapshot.ts";
import { createGrader } from "../../src/scenarios/grader.ts";
import { loadScenario } from "../../src/scenarios/load.ts";
import type { CodeCheck } from "../../src/scenarios/scenario.ts";
import { gitRepo, mineQuietly } from "./git-repo.ts";

/** Null deletes a file. */
type Files = Record<string, string | null>;

/** For each attempt at the first step: "pass", or why not. */
export async function gradesOf(path: string, ...attempts: Files[]): Promise<string[]> {
  const scenario = loadScenario(path);
  const grader = createGrader(scenario);
  const grades = [];
  for (const files of attempts) {
    const kept = [...scenario.repo.values()].filter((file) => !(file.path in files));
    const written = Object.entries(files).flatMap(([path, text]) =>
      text === null ? [] : { path, text, format: PLAIN_TEXT },
    );
    const { reason } = await grader.runCheck(
      scenario.steps[0].key.check as CodeCheck,
      repoOf([...kept, ...written]),
    );
    grades.push(reason ?? "pass");
  }
  return grades;
}

export async function mined(before: Files, after: Files, command: string) {
  const { root, commit } = gitRepo(before);
  commit("Change it", after);
  const result = await mineQuietly({ repo: root, test: command, steps: 1 });
  expect(result.skipped).toEqual([]);
  return { ...result, root };
}
