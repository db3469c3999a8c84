import { messageOf } from "../../core/errors.ts";
import { type Git, openGit } from "../../workspace/git.ts";
import type { ParsedScenario } from "../parse.ts";
import type { Base, Scenario, Step } from "../scenario.ts";
import { fillTests } from "../test-command.ts";
import { type Commit, commitReader, testsToRun } from "./commit.ts";
import { needsOf, referenceOf } from "./reference.ts";

type Written = Pick<Scenario, "steps" | "smoke">;

function fullId(git: Git, index: number, typed: string, { errorAt }: ParsedScenario): string {
  const refuse = (problem: string) => errorAt(["steps", index, "commit"], `"${typed}" ${problem}`);
  let ids: string[];
  try {
    ids = git.text("rev-list", "--parents", "--max-count=1", `${typed}^{commit}`, "--").trim().split(" ");
  } catch (error) {
    throw refuse(`cannot be read (${messageOf(error)}). Point repo at a clone that has it, and its parent`);
  }
  if (ids.length < 2)
    throw refuse("has no parent to start from. In a shallow clone, run git fetch --unshallow");
  return ids[0] as string;
}

/** Fills in what each step with a `commit` takes from it. Later steps, and the smoke test, go on from its files. */
export function withCommits(
  written: Written,
  root: string,
  parsed: ParsedScenario,
): Written & Pick<Scenario, "commits"> {
  const git = openGit(root);
  const read = commitReader(git);
  const commits = new Map<string, Commit>();
  let inherited: Base | undefined;

  const steps = written.steps.map((step, index): Step => {
    const { commit: typed, hideTests = false, needs } = parsed.content.steps[index] ?? {};
    const { check, reference } = step.key;
    if (typed === undefined) {
      const based = check.kind === "equals" ? check : { ...check, base: inherited };
      return { ...step, key: { ...step.key, check: based }, base: inherited };
    }
    const commit = read(fullId(git, index, typed, parsed));
    commits.set(commit.id, commit);
    inherited = { commit: commit.id, withTests: false };
    const started = { ...step, commit: commit.id, base: { ...inherited, withTests: !hideTests } };
    if (check.kind === "equals") return started;
    const command = check.kind === "command" && { command: fillTests(check.command, testsToRun(commit)) };
    return {
      ...started,
      key: {
        check: { ...check, ...command, base: { ...inherited, withTests: true } },
        needs: needs ?? needsOf(commit, step.task),
        reference: reference ?? referenceOf(commit),
      },
    };
  });
  return { steps, smoke: written.smoke && { ...written.smoke, base: inherited }, commits };
}
