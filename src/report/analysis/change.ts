import { LEAST_SESSIONS, SMALLEST_SOUGHT_PCT, showsNoChange } from "../../analysis/change/effect.ts";
import type { Analysis, Change, Effect, Side } from "../../analysis/findings.ts";
import { formatCount, formatUsd } from "../../core/format.ts";
import { plural } from "../../core/text.ts";
import { type Block, type Blocks, group, text } from "../document/document.ts";
import { clientName, RANK } from "./words.ts";

const NO_CONTROLLED_TRIAL =
  "Before and after is no controlled trial: your work may have changed too, and logs do not show its quality.";
const USE_A_RUN = "To find out, give both settings the same tasks with token-bench mine and run.";
const WEEKS_IN_A_YEAR = 52;

const signed = (pct: number): string => `${pct >= 0.5 ? "+" : ""}${Math.round(pct) || 0}%`;

/** "23% lower, likely between -30% and -12%". */
function effectText(effect: Effect): string {
  const { pct, rangePct, verdict } = effect;
  if (pct === null) return "the two sides have nothing alike to compare";
  const range = rangePct ? `, likely between ${signed(rangePct[0])} and ${signed(rangePct[1])}` : "";
  if (verdict !== "unclear") return `${Math.round(Math.abs(pct))}% ${verdict}${range}`;
  return `${showsNoChange(effect) ? `within ${SMALLEST_SOUGHT_PCT}% of what it was` : "unclear"} (${signed(pct)}${range})`;
}

/** What it would take to get an answer. The time before the change can get no longer. */
function waitSentence({ before, after, taskCost: { needs, rangePct }, sessionsPerWeek }: Change): string {
  if (before.sessions < LEAST_SESSIONS)
    return `An answer needs ${LEAST_SESSIONS} sessions from before the change, so waiting will not help. ${USE_A_RUN}`;
  if (after.sessions < LEAST_SESSIONS)
    return `It takes at least ${plural(LEAST_SESSIONS - after.sessions, "more session")} after the change, and most often far more.`;
  if (!needs || !rangePct)
    return `Like for like needs several sessions with priced requests to the same model on both sides. ${USE_A_RUN}`;
  if (needs.moreSessions === null)
    return `The earlier sessions vary so much that waiting may never show a change of ${needs.pct}%. ${USE_A_RUN}`;
  const weeks = Math.ceil(needs.moreSessions / sessionsPerWeek);
  return (
    `To show a change of ${needs.pct}% would take about ${plural(needs.moreSessions, "more session")}: ` +
    `${weeks > WEEKS_IN_A_YEAR ? "over a year" : plural(weeks, "week")} at your pace.`
  );
}

const sideText = ({ sessions, requests, usd }: Side): string =>
  `${plural(sessions, "session")}, ${plural(requests, "request")}, ${formatUsd(usd)}`;

function noSettingSentence({ largestRequests: [was, is] }: Change): string {
  const sizes =
    was * is > 0
      ? ` The largest request had ${formatCount(was)} tokens before, and ${formatCount(is)} after.`
      : "";
  return `No change of setting shows in the logs.${sizes}`;
}

function changeOf(change: Change, at: number): Block {
  const { client, changedOn, answer, before, after, observed, settingsShown } = change;
  const hasBoth = before.sessions > 0 && after.sessions > 0;
  const detail = (sentence: string, rank: number): Block => text(sentence, { rank, countsAs: "difference" });
  return group(
    // The screen has room for two.
    { rank: at < 2 ? undefined : RANK.second, countsAs: "comparison" },
    text(
      `${changedOn ? `Since ${changedOn}` : "In the logs of --versus"}, the cost of a task in ${clientName(client)}: ` +
        `${answer === "too early" ? "too early to tell" : answer}.`,
      { tone: "lead" },
    ),
    hasBoth && text(`Like for like: ${effectText(change.taskCost)}. A task is one prompt that you typed.`),
    answer === "too early" && text(waitSentence(change)),
    hasBoth && settingsShown === 0 && text(noSettingSentence(change)),
    observed.map((sentence, place) => detail(sentence, place < settingsShown ? RANK.first : RANK.second)),
    hasBoth && [
      detail(
        `Cost of a request, for the same model and point in a session: ${effectText(change.usdPerRequest)}.`,
        RANK.second,
      ),
      detail(`Requests for each task: ${effectText(change.requestsPerTask)}.`, RANK.second),
      detail(
        `Cost of a task, as billed and not like for like: ${effectText(change.usdPerTask)}.`,
        change.usdPerTask.verdict === "unclear" ? RANK.second : RANK.first,
      ),
    ],
    text(`Before: ${sideText(before)}. After: ${sideText(after)}.`, { tone: "muted" }),
  );
}

/** The clients with the most spend come first. */
export function changeBlocks({ change = [] }: Analysis): Blocks {
  const ranked = change.toSorted((a, b) => b.before.usd + b.after.usd - a.before.usd - a.after.usd);
  return [ranked.map(changeOf), change.length > 0 && text(NO_CONTROLLED_TRIAL, { tone: "caveat" })];
}
