import type { AddOnResult, Analysis } from "../../analysis/findings.ts";
import { formatPercent, formatUsd } from "../../core/format.ts";
import { oneLine, plural } from "../../core/text.ts";
import { type Blocks, text } from "../document/document.ts";
import { breakEvenSentence } from "./words.ts";

/** docs/add-ons.md names the studies. */
const BILLED_STUDIES =
  "In three studies with real bills, token-saving add-ons (rtk, headroom, lean-ctx) changed the number of requests by -8% to +59%, and the bill by -9% to +177%.";

const MAX_SENTENCE_LENGTH = 500;

const KINDS = new Map([
  ["all", "tool results"],
  ["shell", "shell output"],
  ["read", "file reads"],
  ["search", "search results"],
  ["web", "web results"],
  ["mcp", "MCP results"],
]);

const shareOf = (usd: number, { billUsd }: AddOnResult): string =>
  formatPercent((100 * usd) / (billUsd || 1));

function ceiling(result: AddOnResult, ofWhat = " of the bill"): string | false {
  const { tools, ceilingUsd } = result;
  const what = tools.map((tool) => KINDS.get(tool) ?? `${tool} output`).join(" and ");
  if (ceilingUsd === 0)
    return `It works on ${what}, of which these logs hold none with a price: check \`tools\` in its file.`;
  return (
    ceilingUsd !== null &&
    `It works on ${what}, which cost ${formatUsd(ceilingUsd)} (${shareOf(ceilingUsd, result)}${ofWhat}).`
  );
}

const sessionsOf = ({ sessionsRun, sessions, isSampled }: AddOnResult): string =>
  isSampled ? `${sessionsRun} of ${plural(sessions, "session")}` : plural(sessionsRun, "session");

function saving(result: AddOnResult): (string | false)[] {
  const { name, usdSaved, rangeUsd, breakEvenRequestsPct, blindEdits, addedCacheBreaks, failures } = result;
  const { sessionsRun, isSampled, problem } = result;
  const usd = usdSaved ?? 0;
  const ends = (rangeUsd ?? []).map((end) => (usd < 0 ? -end : end)).sort((a, b) => a - b);
  const range = sessionsRun > 1 || isSampled ? `; ${ends.map(formatUsd).join(" to ")}` : "";
  const amount = `${formatUsd(Math.abs(usd))} (${shareOf(Math.abs(usd), result)} of the bill${range})`;
  const harms = [
    addedCacheBreaks > 0 && `added ${plural(addedCacheBreaks, "cache break")}`,
    blindEdits > 0 && `hid code from ${plural(blindEdits, "edit")}`,
    failures > 0 && `failed ${plural(failures, "time")} (it ${problem})`,
  ].filter(Boolean);
  return [
    usd < 0
      ? `${name}, even in the best case, costs ${amount} more.`
      : `${name}, in the best case, saves ${amount}.`,
    usd > 0 && breakEvenRequestsPct !== null && breakEvenSentence(breakEvenRequestsPct),
    // There is room for one of the two.
    harms.length === 0 && ceiling(result, ""),
    `${isSampled ? "Scaled up from" : "Run on"} ${sessionsOf(result)}${harms.length > 0 ? `, where it ${harms.join(", ")}` : ""}.`,
  ];
}

function finding(result: AddOnResult): (string | false)[] {
  const { name, outcome, problem, breakEvenRequestsPct, failures } = result;
  const limit =
    Boolean(breakEvenRequestsPct) &&
    `That is the most that it could save. ${breakEvenSentence(breakEvenRequestsPct ?? 0)}`;
  switch (outcome) {
    case "no price":
      return [
        `${name} was not weighed, as no model in these logs has a known price. Give rates with --prices FILE, or choose a --price.`,
      ];
    case "ceiling only":
      return [`${name} cannot be replayed on logs, so its saving was not measured.`, ceiling(result), limit];
    case "missing":
      return [`${name} was not run: the program "${problem}" was not found on PATH.`, ceiling(result), limit];
    case "not measured":
      return [`${name} was not measured: it ${problem}.`, ceiling(result)];
    case "crashed":
    case "hung":
      return [
        `${name} ${outcome === "hung" ? outcome : "failed"}, and is credited nothing: it ${problem}.`,
        ceiling(result),
      ];
    case "changed nothing":
      return [
        `${name} changed nothing in ${sessionsOf(result)}, and so saves nothing.`,
        !result.hadNetwork && failures === 0 && "If it needs a download, add --allow-network.",
        ceiling(result),
        failures > 0 && `It failed ${plural(failures, "time")}: it ${problem}.`,
      ];
    default:
      return saving(result);
  }
}

/** What one add-on would have done. */
export const addOnSentences = (result: AddOnResult): string[] =>
  finding(result).flatMap((sentence) => (sentence ? oneLine(sentence, MAX_SENTENCE_LENGTH) : []));

export const addOnBlocks = ({ addOns = [] }: Analysis): Blocks => [
  addOns.map((each) => text(addOnSentences(each).join(" "))),
  addOns.length > 0 && text(BILLED_STUDIES, { tone: "caveat" }),
];
