import { formatPercent, formatUsd } from "../core/format.ts";
import { oneLine, plural } from "../core/text.ts";
import type { AddOnResult } from "../what-if/add-ons/types.ts";

/** docs/add-ons.md names the studies. */
export const BILLED_STUDIES =
  "In three studies with real bills, add-ons changed the number of requests by -8% to +59%, and the bill by -9% to +177%.";

const MAX_SENTENCE_LENGTH = 500;

const KINDS = new Map([
  ["all", "tool results"],
  ["shell", "shell output"],
  ["read", "file reads"],
  ["search", "search results"],
  ["web", "web results"],
  ["mcp", "MCP results"],
]);

const ofBill = (usd: number, { billUsd }: AddOnResult): string =>
  `${formatUsd(usd)} (${formatPercent((100 * usd) / (billUsd || 1))} of the bill)`;

function ceiling(result: AddOnResult): string[] {
  const { name, tools, ceilingUsd } = result;
  const what = tools.map((tool) => KINDS.get(tool) ?? `${tool} output`).join(" and ");
  return ceilingUsd === null ? [] : [`${name} works on ${what}, which cost ${ofBill(ceilingUsd, result)}.`];
}

function saving(result: AddOnResult): string[] {
  const { name, usdSaved, rangeUsd, breakEvenRequestsPct, blindEdits, addedCacheBreaks, failures } = result;
  const { sessionsRun, sessions, isSampled, problem } = result;
  const usd = usdSaved ?? 0;
  const ends = (rangeUsd ?? []).map((end) => (usd < 0 ? -end : end)).sort((a, b) => a - b);
  const range = sessionsRun > 1 ? `, likely ${ends.map(formatUsd).join(" to ")}` : "";
  const harms = [
    addedCacheBreaks > 0 && `broke the cache ${plural(addedCacheBreaks, "more time")}`,
    blindEdits > 0 && `hid code that ${plural(blindEdits, "edit")} needed (reading it again is paid for)`,
    failures > 0 && `failed ${plural(failures, "time")}, which saves nothing (it ${problem})`,
  ].filter(Boolean);
  return [
    usd < 0
      ? `Even at best, ${name} would have added ${ofBill(-usd, result)}${range}.`
      : `At best, ${name} would have saved ${ofBill(usd, result)}${range}.`,
    isSampled &&
      `That is scaled up from the ${sessionsRun} of ${plural(sessions, "session")} that there was time for.`,
    harms.length > 0 && `In ${plural(sessionsRun, "session")}, it ${harms.join(", and ")}.`,
    usd > 0 &&
      breakEvenRequestsPct !== null &&
      `Break-even: ${formatPercent(breakEvenRequestsPct)} more requests would cancel the saving.`,
  ].filter((sentence) => sentence !== false);
}

function finding(result: AddOnResult): string[] {
  const { name, outcome, problem, breakEvenRequestsPct, sessionsRun, failures } = result;
  const limit = breakEvenRequestsPct
    ? [
        `Even if it removed all of that, ${formatPercent(breakEvenRequestsPct)} more requests would cancel the saving.`,
      ]
    : [];
  switch (outcome) {
    case "ceiling only":
      return [...limit, "It was not run, as its add-on file gives no filter or proxy."];
    case "missing":
      return [
        ...limit,
        `${name} was not run: the program "${problem}" was not found. Install it and put it on PATH.`,
      ];
    case "crashed":
    case "hung":
      return [`${name} ${outcome}, and is credited nothing: it ${problem}.`];
    case "changed nothing":
      return [
        `${name} changed nothing in ${plural(sessionsRun, "session")}, and so saved nothing.`,
        ...(failures > 0 ? [`It failed ${plural(failures, "time")}: it ${problem}.`] : []),
      ];
    default:
      return saving(result);
  }
}

/** What one add-on would have done. Follow the last add-on's sentences with `BILLED_STUDIES`. */
export const addOnSentences = (result: AddOnResult): string[] =>
  [...ceiling(result), ...finding(result)].map((sentence) => oneLine(sentence, MAX_SENTENCE_LENGTH));
