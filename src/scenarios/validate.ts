import { type Repo, type RepoFile, withFiles } from "../repo/snapshot.ts";
import { languageOf, withTree } from "../repo/syntax.ts";
import { editedFiles } from "./changes.ts";
import type { Grader } from "./grader.ts";
import { isProse } from "./history/file-roles.ts";
import { mutationsOf } from "./mutations.ts";
import { type CodeCheck, type Scenario, type Step, startOf, unmeetableNeeds } from "./scenario.ts";

export interface Proof {
  readonly problems: readonly string[];
  /** What a check printed, where it failed and should have passed. */
  readonly output?: string;
}

export interface Mutant {
  readonly step: string;
  readonly change: string;
  readonly killed: boolean;
}

export interface Validation {
  readonly scenario: string;
  readonly valid: boolean;
  readonly steps: readonly (Proof & { readonly id: string })[];
  /** Null where the scenario has no smoke test. */
  readonly smoke: Proof | null;
  /** Only where asked for. One that survives does not make the scenario invalid. */
  readonly mutants?: readonly Mutant[];
}

export interface ValidateOptions {
  readonly mutate?: boolean;
  onStep?(step: Validation["steps"][number]): void;
  onMutant?(mutant: Mutant): void;
}

const EDITABLE_HINT =
  " (if the package is installed in editable mode from your checkout, put the copy first with PYTHONPATH)";

async function proveStep(
  step: Step,
  repo: Repo,
  grader: Grader,
): Promise<Proof & { repo: Repo; referencePasses?: boolean }> {
  const { check, reference } = step.key;
  const problems: string[] = [];
  if (check.kind !== "equals" && (await grader.runCheck(check, repo)).passed) {
    const hint =
      step.commit && check.kind === "command" && /py/.test(check.command.join(" ")) ? EDITABLE_HINT : "";
    problems.push(
      `its check passes before the edit, so it cannot tell a right reply from a wrong one${hint}`,
    );
  }
  if (reference === undefined)
    return { problems: [...problems, "it has no reference, so its check cannot be proved"], repo };

  const graded = await grader.grade(step, reference, repo);
  if (graded.passed) return { problems, repo: graded.repo, referencePasses: true };
  return {
    problems: [...problems, `its reference fails: ${graded.reason}`],
    output: graded.output || undefined,
    repo: graded.repo,
  };
}

/** How the compilers of Go, Rust, TypeScript, Java, Kotlin, C# and C, and JavaScript's engines, refuse a file. */
const COMPILE_ERROR =
  /\[(build|setup) failed\]|^\S+\.go:\d+:\d+: |error: could not compile|\berror (TS|CS)\d+:|COMPILATION ERROR|Compilation (failed|error)|\.(java|c|cc|cpp|h|hpp|swift):\d+(:\d+)?: error:|Transform failed|SyntaxError: .*(already been declared|not provide an export|is not defined in module)/m;

async function stillParses(file: RepoFile, repo: Repo, grader: Grader): Promise<boolean> {
  const language = languageOf(file.path);
  if (language === "python") return !(await grader.newSyntaxError([file], repo));
  if (!language) return true;
  const isBroken = (text = ""): Promise<boolean> => withTree(language, text, (root) => root.hasError);
  return !(await isBroken(file.text)) || isBroken(repo.get(file.path)?.text);
}

/** One that does not compile is left out, as any check would catch it. */
async function* mutantsOf(
  id: string,
  check: CodeCheck,
  before: Repo,
  after: Repo,
  grader: Grader,
): AsyncGenerator<Mutant> {
  const edited = editedFiles(before, after);
  const code = edited.filter(({ path }) => !isProse(path));
  for (const original of code.length > 0 ? code : edited) {
    for (const { file, change } of mutationsOf(before.get(original.path)?.text ?? "", original)) {
      if (!(await stillParses(file, after, grader))) continue;
      const { passed, output } = await grader.runCheck(check, withFiles(after, [file]));
      if (passed || !COMPILE_ERROR.test(output)) yield { step: id, change, killed: !passed };
    }
  }
}

/** Plays the references in order, proving each check against the repo that the earlier ones left. */
export async function validateScenario(
  scenario: Scenario,
  grader: Grader,
  { mutate, onStep, onMutant }: ValidateOptions = {},
): Promise<Validation> {
  const steps: Validation["steps"][number][] = [];
  const mutants: Mutant[] = [];
  const said: string[] = [];
  let { repo } = scenario;
  for (const step of scenario.steps) {
    const { id, task, key } = step;
    said.push(task);
    const before = startOf(scenario, step, repo);
    const unmet = unmeetableNeeds(key, said, before).map(
      (need) =>
        `it needs ${JSON.stringify(need)}, which is neither in the repo at that step nor in the conversation`,
    );
    const proof = await proveStep(step, before, grader);
    const result = { id, problems: [...unmet, ...proof.problems], output: proof.output };
    steps.push(result);
    onStep?.(result);
    said.push(key.reference ?? "");
    repo = proof.repo;

    // A check that fails the reference itself would seem to kill every mutant.
    if (!mutate || key.check.kind === "equals" || !proof.referencePasses) continue;
    for await (const mutant of mutantsOf(id, key.check, before, repo, grader)) {
      mutants.push(mutant);
      onMutant?.(mutant);
    }
  }

  const smoked = scenario.smoke && (await grader.runCheck(scenario.smoke, repo));
  const failedSmoke = {
    problems: [`it fails after all references: ${smoked?.reason}`],
    output: smoked?.output || undefined,
  };
  const smoke = smoked ? (smoked.passed ? { problems: [] } : failedSmoke) : null;
  const valid = steps.every(({ problems }) => problems.length === 0) && !smoke?.problems.length;
  return { scenario: scenario.name, valid, steps, smoke, mutants: mutate ? mutants : undefined };
}
