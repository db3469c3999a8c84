import type { Analysis, Change, Effect, Side } from "../../analysis/findings.ts";
import { formatCount, formatUsd } from "../../core/format.ts";
import { plural } from "../../core/text.ts";
import { type Blocks, group, text } from "../document/document.ts";
import { clientName, RANK } from "./words.ts";

const NO_CONTROLLED_TRIAL =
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

/** The clients with the most spend come first, and the screen has room for two. */
export function changeBlocks({ change = [] }: Analysis): Blocks {
  const ranked = change.toSorted((a, b) => b.before.usd + b.after.usd - a.before.usd - a.after.usd);
  return [
    ranked.map((each, at) =>
      group(
        { title: clientName(each.client), rank: at < 2 ? undefined : RANK.second, countsAs: "comparison" },
        changeSentences(each).map((sentence) =>
          text(
            sentence,
            each.observed.includes(sentence) ? { rank: RANK.first, countsAs: "difference" } : {},
          ),
        ),
      ),
    ),
    change.length > 0 && text(NO_CONTROLLED_TRIAL, { tone: "caveat" }),
  ];
}
