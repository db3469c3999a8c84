import type { Change, Effect, Side } from "../analysis/comparing/types.ts";
import { formatCount, formatUsd } from "../core/format.ts";
import { plural } from "../core/text.ts";

export const NO_CONTROLLED_TRIAL =
  "Before and after is no controlled trial: your work may have changed too, and logs do not show its quality.";

const signed = (pct: number): string => `${pct > 0 ? "+" : ""}${Math.round(pct) || 0}%`;

function effectSentence(subject: string, { pct, rangePct, verdict, needs }: Effect): string {
  const range = rangePct && `likely between ${signed(rangePct[0])} and ${signed(rangePct[1])}`;
  if (verdict !== "unclear") return `${subject}: ${Math.round(Math.abs(pct ?? 0))}% ${verdict}, ${range}.`;
  const figure =
    pct === null
      ? "the two sides have nothing alike to compare"
      : [signed(pct), range].filter(Boolean).join(", ");
  const wait =
    needs && pct !== null
      ? ` It would take ${rangePct ? "about" : "at least"} ${plural(needs.moreSessions, "more session")} on each side${rangePct ? ` to show a change of ${needs.pct}%` : ""}.`
      : "";
  return `${subject}: the logs cannot tell yet (${figure}).${wait}`;
}

const sideText = ({ sessions, requests, usd }: Side): string =>
  `${plural(sessions, "session")}, ${formatCount(requests)} requests, ${formatUsd(usd)}`;

/** One client's change as sentences, the most certain first. */
export function changeSentences({
  before,
  after,
  observed,
  usdPerRequest,
  requestsPerTask,
  usdPerTask,
}: Change): string[] {
  const sides = `Before: ${sideText(before)}. After: ${sideText(after)}.`;
  if (before.sessions === 0 || after.sessions === 0)
    return [
      sides,
      `There is no session ${before.sessions === 0 ? "before" : "after"} the change. It takes at least five on each side.`,
    ];
  return [
    sides,
    ...(observed.length > 0 ? observed : ["No change of setting, model or project shows in the logs."]),
    effectSentence("Cost of a request, for the same model and the same point in a session", usdPerRequest),
    effectSentence("Requests for each prompt that you typed", requestsPerTask),
    effectSentence(
      "Cost of each prompt that you typed, whatever the model or the session's length",
      usdPerTask,
    ),
  ];
}
