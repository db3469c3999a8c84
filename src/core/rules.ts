import { z } from "zod";

/** How an agent should work. Rules are judged from the journal, and never shown to the agent. */
export const rulesSchema = z.strictObject({
  maxRequests: z
    .int()
    .positive()
    .optional()
    .describe("The most requests that an agent should send in one step."),
  neverEdit: z
    .array(z.string().min(1), { error: 'must be a list, such as ["tests/**"]' })
    .optional()
    .describe("Files that should stay as they are, as .gitignore patterns."),
  testAfterEdit: z
    .boolean()
    .optional()
    .describe("A step that changes a file should run the tests after its last edit."),
});

export type Rules = z.infer<typeof rulesSchema>;
