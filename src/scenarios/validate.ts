import type { Repo } from "../repo/snapshot.ts";
import type { Grader } from "./grader.ts";
import { type Scenario, type Step, startOf, unmeetableNeeds } from "./scenario.ts";

export interface Validation {
  readonly scenario: string;
  readonly valid: boolean;
  readonly steps: readonly { readonly id: string; readonly problems: readonly string[] }[];
  /** Null where the scenario has no smoke test. */
  readonly smoke: { readonly problems: readonly string[] } | null;
}

async function proveStep(
  step: Step,
  repo: Repo,
  grader: Grader,
): Promise<{ problems: string[]; repo: Repo }> {
  const { check, reference } = step.key;
  const problems: string[] = [];
  if (check.kind !== "equals" && (await grader.runCheck(check, repo)).passed) {
    problems.push("its check passes before the edit, so it cannot tell a right reply from a wrong one");
  }
  if (reference === undefined)
    return { problems: [...problems, "it has no reference, so its check cannot be proved"], repo };

  const graded = await grader.grade(step, reference, repo);
  if (!graded.passed) problems.push(`its reference fails: ${graded.reason}`);
  return { problems, repo: graded.repo };
}

/** Plays the references in order, proving each check against the repo that the earlier ones left. */
export async function validateScenario(
  scenario: Scenario,
  grader: Grader,
  onStep: (step: Validation["steps"][number]) => void = () => {},
): Promise<Validation> {
  const steps: Validation["steps"][number][] = [];
  const said: string[] = [];
  let { repo } = scenario;
  for (const step of scenario.steps) {
    said.push(step.task);
    repo = startOf(scenario, step, repo);
    const unmet = unmeetableNeeds(step.key, said, repo).map(
      (need) =>
        `it needs ${JSON.stringify(need)}, which is neither in the repo at that step nor in the conversation`,
    );
    const proof = await proveStep(step, repo, grader);
    const result = { id: step.id, problems: [...unmet, ...proof.problems] };
    steps.push(result);
    onStep(result);
    said.push(step.key.reference ?? "");
    repo = proof.repo;
  }

  const smoked = scenario.smoke && (await grader.runCheck(scenario.smoke, repo));
  const smoke = smoked
    ? { problems: smoked.passed ? [] : [`it fails after all references: ${smoked.reason}`] }
    : null;
  const valid = steps.every(({ problems }) => problems.length === 0) && !smoke?.problems.length;
  return { scenario: scenario.name, valid, steps, smoke };
}
