import { z } from "zod";
import { rulesSchema } from "../core/rules.ts";

const MAX_STEPS = 1000;

/** YAML reads a bare 21 or true as a number or a boolean, where its author meant text. */
const scalarText = z
  .union([z.string(), z.number(), z.boolean()], { error: "must be text; put it in quotes" })
  .transform(String);
const filledText = scalarText.refine((text) => text.trim() !== "", "must not be empty");

const checkFields = {
  python: z
    .string()
    .regex(/\S/, "must not be empty")
    .optional()
    .describe("Python that runs in the sandbox, in the arm's copy. It passes if it runs to its end."),
  command: z
    .array(scalarText, { error: "must be a list of words, such as [npm, test]" })
    .refine(([program]) => Boolean(program), "must name a program")
    .optional()
    .describe("A program and its arguments, run with no shell in a scratch copy. It passes on exit code 0."),
  mustPass: z
    .record(z.string(), z.array(scalarText).min(1, "must name a test"))
    .refine((suites) => Object.keys(suites).length > 0, "must name a test")
    .optional()
    .describe("With command: tests that its runner must report as passed, by their file, module or package."),
  ignoreExitCode: z.boolean().optional().describe("With mustPass: other tests may fail."),
  timeout: z
    .number()
    .positive()
    .max(86_400)
    .optional()
    .describe("Seconds. By default 10 for python, 120 for command."),
};

const hasOneKind = (check: object): boolean =>
  ["python", "command", "equals"].filter((key) => key in check).length === 1;
const hasWhatItNeeds = (check: object): boolean =>
  (!("mustPass" in check) || "command" in check) && (!("ignoreExitCode" in check) || "mustPass" in check);
const NEEDS = "may have mustPass only with command, and ignoreExitCode only with mustPass";

const stepSchema = z.strictObject({
  id: filledText
    .refine((id) => !/[\p{Cc}\u2028\u2029]/u.test(id), "must be one line, with no control character")
    .describe("Unique within the scenario."),
  commit: scalarText
    .refine((id) => /^[\da-f]{4,64}$/i.test(id), "must be a commit's id, such as 47f4a96f")
    .optional()
    .describe(
      "The step starts from this commit's parent. Its tests check the step; its other changes are the reference.",
    ),
  hideTests: z.boolean().optional().describe("With commit: the test tool runs without the commit's tests."),
  task: filledText.describe("What the user asks. It should state every behaviour that the check tests."),
  file: z.string().min(1).optional().describe("Where code goes when the reply names no file."),
  check: z
    .strictObject({
      ...checkFields,
      equals: z.json().optional().describe("Makes the step a question, whose answer must equal this value."),
    })
    .refine(hasOneKind, "must have exactly one of python, command and equals")
    .refine(hasWhatItNeeds, NEEDS),
  needs: z
    .array(filledText, { error: 'must be a list, such as ["def total("]' })
    .optional()
    .describe("Text that the request must hold for the step to be answerable."),
  reference: scalarText.optional().describe("A right reply, as a model would write it."),
});

export const scenarioSchema = z.strictObject({
  name: filledText,
  repo: filledText.describe("A folder, relative to this file. It is never written to."),
  conventions: z.string().min(1).optional().describe("A file inside the repo that every arm is given."),
  notSecret: z
    .array(filledText, { error: 'must be a list, such as ["tests/keys/**"]' })
    .optional()
    .describe(
      "Files that hold no real secret, as patterns like those of .gitignore. They are sent as they are.",
    ),
  strategies: z
    .array(z.string().min(1))
    .min(1)
    .optional()
    .describe("What runs when no --strategy is given. The first is the baseline."),
  test: checkFields.command.describe(
    'What an agent\'s test tool runs, with --allow-commands. "{tests}" stands for the paths that it gives.',
  ),
  rules: rulesSchema
    .optional()
    .describe("How an agent should work. Judged from the journal, and never shown to it."),
  steps: z
    .array(stepSchema)
    .min(1, "must have at least one step")
    .max(MAX_STEPS, `may have at most ${MAX_STEPS} steps`),
  smoke: z
    .strictObject(checkFields)
    .refine(hasOneKind, "must have exactly one of python and command")
    .refine(hasWhatItNeeds, NEEDS)
    .optional()
    .describe("One more check, on the final repo."),
});

export type ScenarioFile = z.output<typeof scenarioSchema>;

/** For editors. */
export function scenarioJsonSchema(): object {
  return {
    ...z.toJSONSchema(scenarioSchema, { io: "input", target: "draft-7" }),
    title: "token-bench scenario",
  };
}
