import { messageOf } from "../../core/errors.ts";
import { hashText } from "../../core/text.ts";
import type { Secrets } from "../../repo/secrets.ts";
import { type Git, openGit, type Tree } from "../../workspace/git.ts";
import type { ParsedScenario } from "../parse.ts";
import type { Base, Scenario, Step } from "../scenario.ts";
import { fillTests } from "../test-command.ts";
import { agentFilesNow, withAgentFiles } from "./agent-files.ts";
import { type Commit, commitReader, testsToRun } from "./commit.ts";
import { needsOf, referenceOf } from "./reference.ts";

type Written = Pick<Scenario, "steps" | "smoke">;
type Filled = Written & Pick<Scenario, "commits">;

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
function filled(
  written: Written,
  parsed: ParsedScenario,
  commitAt: (index: number) => Commit | undefined,
): Filled {
  const commits = new Map<string, Commit>();
  let inherited: Base | undefined;

  const steps = written.steps.map((step, index): Step => {
    const { hideTests = false, needs } = parsed.content.steps[index] ?? {};
    const { check, reference } = step.key;
    const commit = commitAt(index);
    if (!commit) {
      const based = check.kind === "equals" ? check : { ...check, base: inherited };
      return { ...step, key: { ...step.key, check: based }, base: inherited };
    }
    commits.set(commit.id, commit);
    inherited = { commit: commit.id, withTests: false };
    const started = { ...step, commit: commit.id, base: { ...inherited, withTests: !hideTests } };
    if (check.kind === "equals") return started;
    const command = check.kind === "command" && {
      command: fillTests(check.command, testsToRun(commit), commit.end),
    };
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

const isSame = (one: Tree, other: Tree): boolean =>
  one.size === other.size && [...one].every(([path, { id }]) => other.get(path)?.id === id);

/** The steps as history has them and, where that differs, with the agents' own files as they are now. */
export function withCommits(
  written: Written,
  root: string,
  parsed: ParsedScenario,
  secrets: Secrets,
): { asCommitted: Filled; current?: Filled & { agentFilesHash: string } } {
  const git = openGit(root);
  const read = commitReader(git, secrets);
  const old = parsed.content.steps.map(({ commit }, index) =>
    commit === undefined ? undefined : read(fullId(git, index, commit, parsed)),
  );
  const asCommitted = filled(written, parsed, (index) => old[index]);
  if (asCommitted.commits.size === 0) return { asCommitted };

  const now = agentFilesNow(git);
  const trees = [...asCommitted.commits.values()].flatMap(({ before, after }) => [before, after]);
  if (trees.every((tree) => isSame(tree, withAgentFiles(tree, now)))) return { asCommitted };
  const current = filled(written, parsed, (index) => {
    const commit = old[index] && read(old[index].id, now);
    // Where those files are the whole fix, today's would solve the step.
    return commit?.fix.length ? commit : old[index];
  });
  const agentFilesHash = hashText(JSON.stringify([...now].map(([path, { id }]) => [path, id])));
  return { asCommitted, current: { ...current, agentFilesHash } };
}
