import type { Call, Grade } from "../../journal/events.ts";
import type { Attempt } from "../../journal/record.ts";
import type { Cause } from "./types.ts";

/** The check gave no verdict of its own. */
const BROKE_DOWN = /^(?:timed out|the interpreter crashed|`.*` was killed by|\S+ cannot be started)/;
/** How journals that do not hold `unreadable` worded a reply that could not be used. */
const WAS_UNREADABLE =
  /^(?:the (?:reply|answer is unclear|edit|text to replace|code|block|method|path)|an? (?:edit|unfinished edit|SEARCH|patch)|no file was changed)/;

/** The first cause that fits a failed step. */
export function causeOf(grade: Grade, { calls, works }: Attempt, maxOutputTokens: number): Cause {
  const inStep = (line: { arm: string; step: string }): boolean =>
    line.arm === grade.arm && line.step === grade.step;
  const { reason = "", hitRequestLimit, ranCheck, diff } = grade;
  const work = works.find(inStep);
  const requests = calls.filter((call) => inStep(call) && call.purpose === "step");
  const last = requests.find(({ index }) => index === work?.lastCall) ?? requests.at(-1);
  const isBlocked = last?.outcome.kind === "reply" && last.outcome.finish === "blocked";
  const wasStopped = Boolean(
    hitRequestLimit || work?.failure || isBlocked || reason.startsWith("the step has no reference"),
  );
  const isUnreadable =
    !wasStopped &&
    (grade.unreadable ??
      (WAS_UNREADABLE.test(reason) || (ranCheck === false && !reason.startsWith("answered"))));
  // Some servers say "stop" of a reply whose reasoning took all of its tokens.
  const isCutOff = ({ outcome }: Call): boolean =>
    outcome.kind === "reply" &&
    (outcome.finish === "length" ||
      (isUnreadable && (outcome.outputTokens ?? 0) >= (outcome.outputLimit ?? maxOutputTokens)));

  if (grade.overflow) return "overflow";
  // A cut-off call is not made, which explains a step that then changed nothing.
  if ((last && isCutOff(last)) || (ranCheck && diff === "" && requests.some(isCutOff))) return "cut-off";
  if (grade.missingNeeds?.length) return "context";
  if (isUnreadable) return "unreadable";
  if (grade.blockedBy?.length) return "earlier-step";
  return wasStopped || BROKE_DOWN.test(reason) ? "other" : "wrong";
}
