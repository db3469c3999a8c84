import { helperRequest } from "../helper-request.ts";
import { recordOf } from "../history/memory.ts";
import type { SessionPart } from "../types.ts";

const GATE_INSTRUCTION =
  "Does the new task above refer back to anything in the earlier turns, so that it cannot be done without them? Reply YES or NO.";

export function memorySession(keepSteps: number): SessionPart {
  return async ({ previous, records: earlier }, helpers) => {
    const isBlank = previous.entries.length === 0;
    const records = isBlank ? earlier : [...earlier, await recordOf(previous, helpers)].slice(-keepSteps);
    return { records, opening: records.join("\n") };
  };
}

/** Only a plain no keeps the records back, so that an unclear judgement costs tokens and not the step. */
export function gatedSession(keepSteps: number): SessionPart {
  const remember = memorySession(keepSteps);
  return async (view, helpers) => {
    const restart = await remember(view, helpers);
    if (!restart?.opening) return restart;
    const request = helperRequest(`${restart.opening}\n\nNew task: ${view.task}`, GATE_INSTRUCTION);
    const refersBack = !/^\W*no\b/i.test(await helpers.ask(request, "gate"));
    return refersBack ? restart : { records: restart.records };
  };
}
