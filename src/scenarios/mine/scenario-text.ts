import { basename, dirname, relative, sep } from "node:path";
import { Document, visit } from "yaml";
import { COMMAND_TIMEOUT_SECONDS } from "../load.ts";
import type { Kept, Mining } from "./mine.ts";

export const MINED_HEADING =
  "# Written by token-bench mine. Each step's reference and needs come from its commit.\n";

const WORDS_IN_ID = 5;

/** Words of the subject. The commit keeps apart two steps with the same ones. */
function idsOf(steps: readonly Kept[]): string[] {
  const slugs = steps.map(({ task }) =>
    (
      task
        .split("\n")[0]
        ?.toLowerCase()
        .match(/[\p{L}\p{N}]{1,20}/gu) ?? ["step"]
    )
      .slice(0, WORDS_IN_ID)
      .join("-"),
  );
  return slugs.map((slug, at) =>
    slugs.indexOf(slug) === slugs.lastIndexOf(slug) ? slug : `${slug}-${steps[at]?.commit.slice(0, 8)}`,
  );
}

/** The scenario to be saved as `path`, from steps in the order that they were found. */
export function minedScenario(
  { git, command, showsTests, timeoutSeconds }: Mining,
  found: readonly Kept[],
  path: string,
): string {
  const steps = found.toReversed();
  const ids = idsOf(steps);
  const timeout = timeoutSeconds === COMMAND_TIMEOUT_SECONDS ? undefined : timeoutSeconds;
  const content = {
    name: basename(git.root) || "repo",
    repo: relative(dirname(path), git.root).replaceAll(sep, "/") || ".",
    test: command,
    steps: steps.map((step, at) => ({
      id: ids[at],
      commit: step.commit,
      hideTests: showsTests ? undefined : true,
      task: step.task,
      check: { command: step.command, timeout, ignoreExitCode: step.ignoreExitCode, mustPass: step.mustPass },
    })),
  };
  const document = new Document(content, { aliasDuplicateObjects: false });
  visit(document, {
    Seq(_, node) {
      node.flow = node !== document.get("steps");
    },
  });
  return MINED_HEADING + document.toString({ lineWidth: 0, flowCollectionPadding: false });
}
