import { ignoresTemperature } from "../../core/sampling.ts";
import { oneLine, plural } from "../../core/text.ts";
import { LOOP_FROM_CALLS } from "./conduct.ts";
import { aside, type Note } from "./note.ts";
import type { Results, StepResult, Variant } from "./types.ts";

const MAX_LIST_LENGTH = 300;

const listed = (items: readonly string[]): string => oneLine([...new Set(items)].join(", "), MAX_LIST_LENGTH);

/** Each of the things that `read` finds in a step, with the steps where it does. */
function byStep({ steps }: Variant, read: (step: StepResult) => readonly string[]): string {
  return [...new Set(steps.flatMap(read))]
    .map(
      (found) =>
        `${found} in ${listed(steps.filter((step) => read(step).includes(found)).map(({ id }) => id))}`,
    )
    .join("; ");
}

function ruleNotes({ run, variants }: Pick<Results, "run" | "variants">): string[] {
  const rules = Object.entries(run.rules ?? {}).flatMap(([name, value]) => (value ? name : []));
  const broken = variants.flatMap((variant) => {
    const where = byStep(variant, ({ broke }) => broke);
    return where ? `Rules broken by ${variant.name}: ${where}.` : [];
  });
  const allKept = rules.length > 0 && variants.length > 0 && broken.length === 0;
  return allKept ? [`Every variant kept the rules: ${listed(rules)}.`] : broken;
}

function toolNotes(variants: readonly Variant[]): string[] {
  const unused = variants.filter(({ unusedTools }) => unusedTools.length > 0);
  return [
    ...[...new Set(unused.map(({ unusedTools }) => listed(unusedTools)))].map((tools) => {
      const names = unused.filter(({ unusedTools }) => listed(unusedTools) === tools).map(({ name }) => name);
      return `Tools never used by ${names.join("; ")}, though every request pays for them: ${tools}.`;
    }),
    ...variants.flatMap((variant) => {
      const where = byStep(variant, ({ loopedOn }) => loopedOn);
      return where
        ? `${variant.name} repeated a call in a loop, ${LOOP_FROM_CALLS} times or more with no edit between: ${where}.`
        : [];
    }),
  ];
}

function flipNotes({ run, variants }: Pick<Results, "run" | "variants">): string[] {
  if (!run.settings.perturb) return [];
  if (run.trials < 2) return ["--perturb needs two complete trials to show which steps flip."];
  const flipping = variants.filter(({ flippedSteps }) => flippedSteps.length > 0);
  const lead = `Perturbed over ${plural(run.trials, "trial")} (order of files, unrelated files, spacing in the task)`;
  if (flipping.length === 0) return [`${lead}: no step flipped.`];
  const sampling =
    run.measuresModel && run.settings.temperature > 0 && !ignoresTemperature(run.model)
      ? " Sampling can flip a step too; --temperature 0 lessens that."
      : "";
  const where = flipping.map(({ name, flippedSteps }) => `${listed(flippedSteps)} in ${name}`).join("; ");
  return [`${lead}, these steps flipped between pass and fail: ${where}.${sampling}`];
}

/** What the figures do not show about how the agents worked. */
export const conductNotes = (figures: Pick<Results, "run" | "variants">): Note[] => [
  ...ruleNotes(figures),
  ...toolNotes(figures.variants).map(aside),
  ...flipNotes(figures),
];
