import { oneLine } from "../../core/text.ts";
import type { StepResult } from "./types.ts";

const MAX_NEED_LENGTH = 80;

/** Why a step failed, and whether the strategy or the model is to blame. */
export function explainFailure(
  { reason = "failed", needsMet, missingNeeds, needsUnmeetable, blockedBy }: StepResult,
  measuresModel: boolean,
): string {
  if (needsMet === null || blockedBy.length > 0) return reason;
  if (needsMet)
    return measuresModel
      ? `the model had it and got it wrong: ${reason}`
      : `the context was sufficient, but ${reason}`;
  const needs = missingNeeds.map((need) => `"${oneLine(need, MAX_NEED_LENGTH)}"`).join(", ");
  const lacked = `the context lacked ${needs}${needsUnmeetable ? " (so did the whole repo and conversation)" : ""}`;
  // Offline, the reply to such a step is a fixed refusal, whose grade adds nothing.
  return measuresModel ? `${lacked}: ${reason}` : lacked;
}
