import type { Attempt } from "../journal/record.ts";
import { runArm } from "./arm.ts";
import type { RunContext } from "./context.ts";

/** Puts every arm through the scenario, filling in what `attempt` lacks. The order of the arms rotates by trial. */
export async function runTrial(context: RunContext, attempt: Attempt): Promise<void> {
  const { strategies } = context;
  const first = (attempt.trial - 1) % strategies.length;
  for (const strategy of [...strategies.slice(first), ...strategies.slice(0, first)]) {
    await runArm(context, attempt, strategy);
  }
}
