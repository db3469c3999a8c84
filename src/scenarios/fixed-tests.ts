import { posix } from "node:path";
import { type Repo, repoOf } from "../repo/snapshot.ts";
import { isNamedTest } from "./history/file-roles.ts";
import { sourceAmongTests } from "./history/lookalikes.ts";
import { isRunnerSettings } from "./history/runner-settings.ts";
import type { Scenario } from "./scenario.ts";

/**
 * An arm's files with the scenario's own tests and runner settings, so that weakening them passes no check. One that a
 * step names is the arm's to change. So is any, where a step speaks of tests and has no reference to say which.
 */
export function withFixedTests({ repo: original, steps }: Scenario, repo: Repo): Repo {
  const edits = steps.filter(({ key }) => key.check.kind !== "equals");
  if (edits.some(({ task, key }) => key.reference === undefined && /\b(test|spec)s?\b/i.test(task)))
    return repo;
  const isNamed = (path: string): boolean =>
    edits.some(({ task, file, key }) =>
      (key.reference === undefined ? [file, task] : [file, key.reference]).some((text) =>
        text?.includes(posix.basename(path)),
      ),
    );
  const touched = [...new Set([...original.keys(), ...repo.keys()])].filter(
    (path) =>
      original.get(path)?.text !== repo.get(path)?.text &&
      (isRunnerSettings(path) || (original.has(path) && isNamedTest(path))) &&
      !isNamed(path),
  );
  if (touched.length === 0) return repo;
  const source = sourceAmongTests(original);
  const fixed = touched.filter((path) => !source.has(path));
  const others = [...repo.values()].filter(({ path }) => !fixed.includes(path));
  return repoOf([...others, ...fixed.flatMap((path) => original.get(path) ?? [])]);
}
