import { applyPatch, structuredPatch } from "diff";
import { type Repo, repoOf } from "../repo/snapshot.ts";
import { deletedPaths, editedFiles } from "../scenarios/changes.ts";
import { type Grader, withCheckRunner } from "../scenarios/grader.ts";
import { type Scenario, type Step, startOf } from "../scenarios/scenario.ts";
import type { RunContext } from "./context.ts";

/** What an agent did to the repo in one step. */
export interface Changes {
  readonly before: Repo;
  readonly after: Repo;
  readonly editsInReply: boolean;
  /** The ids of the steps that the arm had failed. */
  readonly failedSteps: readonly string[];
}

/** The earlier steps whose edits this one starts from. */
function stepsUnder({ steps }: Scenario, step: Step): Step[] {
  const upToIt = steps.slice(0, steps.indexOf(step) + 1);
  const start = Math.max(
    0,
    upToIt.findLastIndex(({ commit }) => commit),
  );
  return upToIt.slice(start, -1).filter(({ key }) => key.check.kind !== "equals");
}

/** The repo as the references of those steps would have left it, if they all have one. */
async function intendedStart(
  scenario: Scenario,
  earlier: readonly Step[],
  grader: Grader,
): Promise<Repo | undefined> {
  const editsOnly = withCheckRunner(grader, async () => ({ passed: true, output: "" }));
  let { repo } = scenario;
  for (const step of earlier) {
    if (step.key.reference === undefined) return undefined;
    ({ repo } = await editsOnly.grade(step, step.key.reference, startOf(scenario, step, repo)));
  }
  return repo;
}

/** The arm's changes made to another repo, if they fit it. */
function transplanted({ before, after }: Changes, onto: Repo): Repo | undefined {
  const files = new Map(onto);
  for (const path of deletedPaths(before, after)) files.delete(path);
  for (const file of editedFiles(before, after)) {
    const patch = structuredPatch("", "", before.get(file.path)?.text ?? "", file.text, "", "", {
      context: 1,
    });
    const text = applyPatch(onto.get(file.path)?.text ?? "", patch, { fuzzFactor: 1 });
    if (text === false) return undefined;
    files.set(file.path, { ...file, text });
  }
  return repoOf(files.values());
}

/** A question cannot be tried again without a model. It rests on a step if that step was to write what it asks about. */
const asksAbout = ({ key }: Step, earlier: Step): boolean =>
  key.check.kind === "equals" && key.needs.some((need) => earlier.key.reference?.includes(need));

/**
 * Whether a failed edit would have passed had the earlier steps been done right. The arm's own work is tried on the
 * repo that their references leave. Where it does not fit there, the test is whether even the reference fails the arm.
 */
async function passesOnIntendedRepo(
  { scenario, grader }: RunContext,
  step: Step,
  reply: string,
  work: Changes,
): Promise<boolean> {
  const { check, reference } = step.key;
  if (check.kind === "equals") return false;
  const intended = await intendedStart(scenario, stepsUnder(scenario, step), grader);
  if (!intended) return false;
  if (work.editsInReply) return (await grader.grade(step, reply, intended)).passed;
  const moved = transplanted(work, intended);
  if (moved) return (await grader.runCheck(check, moved)).passed;
  return reference !== undefined && !(await grader.grade(step, reference, work.before)).passed;
}

/** The earlier steps that a failed one is to be blamed on: none, if the fault is its own. */
export async function blockersOf(
  context: RunContext,
  step: Step,
  reply: string,
  work: Changes,
  needsUnmeetable = false,
): Promise<string[]> {
  const failed = stepsUnder(context.scenario, step).filter(({ id }) => work.failedSteps.includes(id));
  const askedAbout = failed.filter((earlier) => asksAbout(step, earlier));
  if (failed.length === 0 || askedAbout.length > 0) return askedAbout.map(({ id }) => id);
  const isBlocked = needsUnmeetable || (await passesOnIntendedRepo(context, step, reply, work));
  return isBlocked ? failed.map(({ id }) => id) : [];
}
