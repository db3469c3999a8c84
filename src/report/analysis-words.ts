// What the terminal and the page both say of an analysis, so that they cannot come to differ.

import { formatCount, formatPercent, usdColumn } from "../core/format.ts";
import type { Advice, Analysis, FixedPrefix, Saving } from "../what-if/types.ts";

const MAX_NAMED = 6;

export const TERMS = {
  blind:
    "A blind edit quotes lines that the change would have dropped; the cost includes the re-read that fetches them. " +
    "Only quoted lines show, so blind edits are a floor and savings are upper bounds, which say nothing of correctness.",
  range: "A range holds 95% of sets of such logs.",
  prefix: "the system prompt and tool definitions",
  cacheBreak: "cached text that was paid for again",
} as const;

export const NOTHING_TO_CHANGE =
  "Nothing is worth changing: no setting would have saved 1% of these logs' bill with at most 5% of edits blind.";
const NO_BASIS =
  "There is no advice: that needs logs with their messages, each request's usage and a known price.";

export const noAdvice = ({ fixedPrefixes }: Analysis): string =>
  fixedPrefixes.length > 0 ? NOTHING_TO_CHANGE : NO_BASIS;

export function adviceIntro({ advice }: Analysis): string {
  const overlap = advice.length > 1 ? ", best first; the savings overlap" : "";
  return `simulated on these logs, at API rates${overlap}`;
}

export function savingSentence({
  usdSaved,
  savedPct,
  rangeUsd: [low, high],
  client,
  strategy,
}: Advice): string {
  const usd = usdColumn([usdSaved]);
  const whole = strategy === null ? `the ${client} bill` : "the bill";
  return `Saves ${usd(usdSaved)}, ${formatPercent(savedPct)} of ${whole} (range ${usd(low)} to ${usd(high)}).`;
}

export const blindCell = ({ blindEdits, blindPct, edits }: Saving): string =>
  edits > 0 ? `${formatCount(blindEdits)} (${formatPercent(blindPct)})` : "no edits";

/** Formats the savings of one table, and their ranges, with one precision. */
export function savingColumns(rows: readonly Saving[]): {
  saved(row: Saving): string;
  range(row: Saving): string;
} {
  // A saving that is tiny beside the largest would only add noise digits to all of them.
  const usd = usdColumn([Math.max(0, ...rows.map(({ usdSaved }) => Math.abs(usdSaved))) / 10]);
  return {
    saved: ({ usdSaved }) => usd(usdSaved),
    range: ({ rangeUsd }) => rangeUsd.map((end) => usd(end)).join(" to "),
  };
}

export function prefixSentence(prefix: FixedPrefix, all: boolean): string {
  const { client, medianTokens, usdPerThousandTokens: usd, unusedTools, unusedServers } = prefix;
  const listed = (what: string, names: readonly string[]): string => {
    const shown = all ? names : names.slice(0, MAX_NAMED);
    const more = names.length > shown.length ? ` and ${names.length - shown.length} more` : "";
    return names.length > 0 ? ` ${what} never called: ${shown.join(", ")}${more}.` : "";
  };
  return (
    `The fixed prefix of ${client} has a median of ${formatCount(medianTokens)} tokens; ` +
    `each 1,000 cost ${usdColumn([usd])(usd)}.${listed("MCP servers", unusedServers)}${listed("Tools", unusedTools)}`
  );
}
