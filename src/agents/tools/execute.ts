import { z } from "zod";
import { oneLine } from "../../core/text.ts";
import { safePath } from "../../repo/paths.ts";
import { Refusal } from "../../repo/refusal.ts";
import type { CheckResult } from "../../workspace/check-result.ts";
import { defineTool } from "./tool.ts";

const report = ({ passed, reason, output }: CheckResult, whenPassed: string): string =>
  [output.trimEnd(), passed ? whenPassed : `Failed: ${reason}`].filter(Boolean).join("\n") ||
  "It printed nothing.";

export const python = defineTool(
  "python",
  "Run Python in the repository's folder, and get what it prints. Changes to files are not kept.",
  { code: z.string() },
  async ({ code }, workspace) => report(await workspace.runPython(code), ""),
);

/**
 * A path becomes an argument of a program on the host, so it must stay in the repo, and must not read as an option.
 * It need not be among the arm's files: a commit's new tests are laid over them only for the run.
 */
function checkTestPath(path: string): void {
  if (/^[-@]|\p{Cc}/u.test(path)) throw new Refusal(`${oneLine(path, 200)} is not a path in the repository`);
  const [file = ""] = path.split("::");
  if (!/^\.\/?(\.\.\.)?$/.test(file)) safePath(file.replace(/(?<=.)\/(\.\.\.)?$/, ""));
}

export const test = defineTool(
  "test",
  "Run the project's tests, or only those in the given files.",
  { paths: z.preprocess((given) => [given].flat(), z.array(z.string())).optional() },
  async ({ paths = [] }, { runTests }) => {
    if (!runTests) throw new Refusal("there are no tests to run");
    for (const path of paths) checkTestPath(path);
    return report(await runTests(paths), "The tests passed.");
  },
);
