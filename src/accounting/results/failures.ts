import { oneLine } from "../../core/text.ts";
import type { StepResult, Variant } from "./types.ts";

const MAX_NEED_LENGTH = 80;

/** Saved journals hold this reason in words that few understand. */
export const inPlainWords = (reason: string): string =>
  reason.replace("its value is that of something else", "it gives a value that the task did not ask for");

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

/** Why a step failed, by its cause. Only a wrong reply is worded as the model's mistake. */
export function explainFailure(
  step: StepResult,
  { agent }: Pick<Variant, "agent">,
  measuresModel: boolean,
): string {
  const { reason = "failed", cause, needsMet, blockedBy, hitRequestLimit } = step;
  switch (cause) {
    case "overflow":
      return `${reason.replace(/^overflow: /, "the request was too long: ")}${/window/.test(reason) ? ". Raise --context-window, or send less" : ""}`;
    case "cut-off":
      return reason.includes("--max-output-tokens")
        ? reason
        : "the reply was cut off at the length limit, which counts reasoning too. Raise --max-output-tokens";
    case "context": {
      if (blockedBy.length > 0 || (hitRequestLimit && !measuresModel)) return reason;
      const lacked = whyLacking(step, agent !== "one-shot");
      // Offline, the reply to such a step is a fixed refusal, whose grade adds nothing.
      return measuresModel ? `${lacked}: ${reason}` : lacked;
    }
    case "unreadable":
      return `${measuresModel ? "the reply" : "the step's reference"} could not be used: ${reason}`;
    case "wrong":
      if (!measuresModel) return needsMet ? `the context was sufficient, but ${reason}` : reason;
      return `${needsMet ? "the prompt held all that was needed, and " : ""}the model's answer was wrong: ${reason}`;
    default:
      return reason;
  }
}
