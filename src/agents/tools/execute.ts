import { z } from "zod";
import { oneLine } from "../../core/text.ts";
import { Refusal } from "../../repo/refusal.ts";
import type { Repo } from "../../repo/snapshot.ts";
import type { CheckResult } from "../../workspace/check-result.ts";
import { defineTool, filesUnder } from "./tool.ts";

const report = ({ passed, reason, output }: CheckResult, whenPassed: string): string =>
  [output.trimEnd(), passed ? whenPassed : `Failed: ${reason}`].filter(Boolean).join("\n") ||
  "It printed nothing.";

export const python = defineTool(
  "python",
  "Run Python in the repository's folder, and get what it prints. Changes to files are not kept.",
  { code: z.string() },
  async ({ code }, workspace) => report(await workspace.runPython(code), ""),
);

/** A path becomes an argument of a program on the host, so it must be in the repo, and must not read as an option. */
function checkTestPath(repo: Repo, path: string): void {
  if (/^[-@]|\p{Cc}|^\/?$/u.test(path))
    throw new Refusal(`${oneLine(path, 200)} is not a path in the repository`);
  filesUnder(repo, path.split("::")[0] || path);
}

export const test = defineTool(
  "test",
  "Run the project's tests, or only those in the given files.",
  { paths: z.preprocess((given) => [given].flat(), z.array(z.string())).optional() },
  async ({ paths = [] }, { repo, runTests }) => {
    if (!runTests) throw new Refusal("there are no tests to run");
    for (const path of paths) checkTestPath(repo, path);
    return report(await runTests(paths), "The tests passed.");
  },
);
