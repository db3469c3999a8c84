import type { Command } from "commander";
import { DEFAULT_SETTINGS } from "../../core/defaults.ts";
import { plural } from "../../core/text.ts";
import type { Mutant, Proof } from "../../scenarios/validate.ts";
import { jsonFlag, wholeNumber } from "../flags.ts";
import { notify, print, printJson } from "../print.ts";
import { allowCommandsFlag } from "../run-flags.ts";

const EXAMPLES = `Examples:
  token-bench validate long-session
  token-bench validate scenario.yaml --allow-commands --mutate
`;

const SHOWN_OUTPUT_LINES = 40;

interface Flags {
  readonly json?: boolean;
  readonly allowCommands?: boolean;
  readonly mutate?: boolean;
  readonly maxOutputTokens: number;
}

function linesOf(name: string, { problems, output }: Proof): string {
  if (problems.length === 0) return `ok    ${name}`;
  const printed = output?.trimEnd().split(/\r?\n/).slice(-SHOWN_OUTPUT_LINES) ?? [];
  return [
    ...problems.map((problem) => `FAIL  ${name}: ${problem}`),
    ...printed.map((line) => `      | ${line}`),
  ].join("\n");
}

function mutantSummary(mutants: readonly Mutant[]): string {
  const survivors = mutants.filter(({ killed }) => !killed).length;
  const tally = `The checks caught ${mutants.length - survivors} of ${plural(mutants.length, "mutant")}.`;
  return survivors > 0
    ? `${tally} Warning: a survivor is a gap in its check, unless it changes no behaviour.`
    : tally;
}

async function run(
  source: string,
  { json, allowCommands = false, mutate, maxOutputTokens }: Flags,
): Promise<void> {
  const [
    { loadScenario },
    { createGrader, requireCommandConsent },
    { validateScenario },
    { scenarioWarnings },
  ] = await Promise.all([
    import("../../scenarios/load.ts"),
    import("../../scenarios/grader.ts"),
    import("../../scenarios/validate.ts"),
    import("../../scenarios/warnings.ts"),
  ]);
  const scenario = loadScenario(source);
  requireCommandConsent(scenario, allowCommands);
  if (scenario.leftOutNote) notify(scenario.leftOutNote);
  const grader = createGrader(scenario);
  const show = json ? notify : print;
  const validation = await validateScenario(scenario, grader, {
    mutate,
    onStep: (step) => show(linesOf(step.id, step)),
    onMutant: ({ step, change, killed }) => killed || show(`      survived in ${step}: ${change}`),
  }).finally(() => grader.close());

  const warnings = await scenarioWarnings(scenario, maxOutputTokens);
  for (const warning of warnings) notify(`Warning: ${warning}`);
  process.exitCode = validation.valid ? 0 : 1;
  if (json) return printJson({ ...validation, warnings });
  if (validation.smoke) print(linesOf("smoke test", validation.smoke));
  if (validation.mutants) print(`\n${mutantSummary(validation.mutants)}`);
  print(`\n${scenario.name} is ${validation.valid ? "valid" : "not valid"}.`);
}

export function addValidateCommand(program: Command): void {
  program
    .command("validate")
    .description("prove that every check passes with its reference and fails without it")
    .argument("<scenario>", "a built-in name or a YAML file")
    .option("--mutate", "also break each reference in small ways, and name what its check lets through")
    .option(
      "--max-output-tokens <tokens>",
      "warn of a reference that is longer",
      wholeNumber(1),
      DEFAULT_SETTINGS.maxOutputTokens,
    )
    .addOption(allowCommandsFlag())
    .addOption(jsonFlag())
    .addHelpText("before", EXAMPLES)
    .action(run);
}
