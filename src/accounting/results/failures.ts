import { oneLine } from "../../core/text.ts";
import type { StepResult, Variant } from "./types.ts";

const MAX_NEED_LENGTH = 80;

function whyLacking(
  { missingNeeds, needsUnmeetable, firstHeldIn, lackedFiles }: StepResult,
  hasTools: boolean,
): string {
  const needs = missingNeeds.map((need) => `"${oneLine(need, MAX_NEED_LENGTH)}"`).join(", ");
  if (needsUnmeetable) return `the context lacked ${needs}, and so did the whole repo and conversation`;
  if (firstHeldIn !== undefined) {
    const again = hasTools && lackedFiles ? ", and the model did not read it again" : "";
    return `the strategy dropped ${needs}, which the model was given in step ${firstHeldIn}${again}`;
  }
  return hasTools && lackedFiles ? `the model never looked at ${needs}` : `the strategy never sent ${needs}`;
}

/** Why a step failed, and whether the strategy or the model is to blame. */
export function explainFailure(
  step: StepResult,
  { agent }: Pick<Variant, "agent">,
  measuresModel: boolean,
): string {
  const { reason = "failed", needsMet, blockedBy, hitRequestLimit } = step;
  if (needsMet === null || blockedBy.length > 0 || (hitRequestLimit && !measuresModel)) return reason;
  if (needsMet)
    return measuresModel
      ? `the model had it and got it wrong: ${reason}`
      : `the context was sufficient, but ${reason}`;
  const lacked = whyLacking(step, agent !== "one-shot");
  // Offline, the reply to such a step is a fixed refusal, whose grade adds nothing.
  return measuresModel ? `${lacked}: ${reason}` : lacked;
}
