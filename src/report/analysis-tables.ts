// The tables of `analyze --all`.

import type { Analysis, Saving } from "../analysis/types.ts";
import { formatChange, formatCount, formatPercent, formatUsd } from "../core/format.ts";
import { plural } from "../core/text.ts";
import {
  causeName,
  clientName,
  editsHit,
  hasRecordedUsd,
  markedModel,
  REREADS,
  rangeText,
  sessionOf,
} from "./analysis-words.ts";
import { differingAdvice } from "./shared-text.ts";
import { type Column, renderTable, wrapText } from "./table.ts";

const left = (header: string): Column => ({ header, align: "left" });
const right = (header: string): Column => ({ header });

const SAVING_COLUMNS = ["saves", "likely", "edits hit"].map(right);
const savingCells = (each: Saving): string[] => [
  formatUsd(each.usdSaved),
  rangeText(each.rangeUsd),
  editsHit(each),
];

export function billTable(analysis: Analysis, width: number): string[] {
  const { recorded } = analysis;
  if (!recorded) return [];
  const { inputTokens, cacheReadTokens: read, cacheWriteTokens: written, outputTokens } = recorded;
  const tokens = [read, written, inputTokens - read - written, outputTokens, inputTokens + outputTokens];
  const { cacheReadUsd, cacheWriteUsd, freshUsd, outputUsd, withCacheUsd, noCacheUsd } = recorded;
  const usd = [cacheReadUsd, cacheWriteUsd, freshUsd, outputUsd, withCacheUsd, noCacheUsd];
  const columns = ["cache reads", "cache writes", "other input", "output", "total", "without cache"];
  const rows = [
    ["tokens", ...tokens.map(formatCount)],
    ...(hasRecordedUsd(analysis) ? [["dollars", ...usd.map(formatUsd)]] : []),
  ];
  return [renderTable([left("recorded"), ...columns.map(right)], rows, width)];
}

export function sessionTable(analysis: Analysis, width: number): string[] {
  const rows = analysis.sessions.map(({ name, source, model, requests, recordedUsd, simulatedUsd }) => [
    `${name}\n${source}`,
    markedModel(model, analysis),
    formatCount(requests),
    ...[recordedUsd, simulatedUsd].map((usd) => (usd === null ? "n/a" : formatUsd(usd))),
  ]);
  const columns = [left("session"), left("model"), ...["requests", "recorded", "simulated"].map(right)];
  return [renderTable(columns, rows, width)];
}

/** The most expensive tool results and cache breaks, up to `count` of each. */
export function eventTable(analysis: Analysis, width: number, count?: number): string[] {
  const events = [
    ...analysis.dearestOutputs.slice(0, count).map((output) => ({
      ...output,
      what: `${output.tool} output, sent ${plural(output.requests, "time")}${output.text ? `: ${output.text}` : ""}`,
    })),
    ...analysis.cacheBreaks.slice(0, count).map((each) => ({
      ...each,
      what: `cache break: ${causeName(each.cause)}${each.detail ? ` (${each.detail})` : ""}`,
    })),
  ];
  const rows = events.map(({ what, source, turn, tokens, usd }) => [
    what,
    sessionOf(source, analysis),
    formatCount(turn),
    formatCount(tokens),
    formatUsd(usd),
  ]);
  const columns = [
    left("most expensive moments"),
    left("session"),
    ...["request", "tokens", "cost"].map(right),
  ];
  return rows.length > 0 ? [renderTable(columns, rows, width)] : [];
}

export function settingTable({ settings }: Analysis, width: number): string[] {
  const rows = settings.map((each) => [
    `${clientName(each.client)}: ${each.change}`,
    ...savingCells(each),
    each.objection ?? "",
  ]);
  const columns = [left("setting (simulated)"), ...SAVING_COLUMNS, left("not advised, as it")];
  return rows.length > 0 ? [renderTable(columns, rows, width)] : [];
}

function errorSentence({ error, byFormat, sessions }: Analysis): string {
  if (!error) return "The simulator's error is unknown, as no log has both token counts and a known price.";
  const formats = byFormat.flatMap((each) =>
    each.error ? `${clientName(each.format)} ${formatChange(each.error.inputBillPct)}` : [],
  );
  const spread = ` For one session it is typically ${formatPercent(error.medianLogPct)}, and at worst ${formatChange(error.worstLogPct)}.`;
  return (
    `The simulator's error on the cost of input is ${formatChange(error.inputBillPct)}` +
    `${formats.length > 1 ? ` (${formats.join(", ")})` : ""}.${sessions.length > 1 ? spread : ""}`
  );
}

export function whatIfTable(analysis: Analysis, width: number): string[] {
  const { whatIf, otherPrices, summaryTokens, recommendation } = analysis;
  if (whatIf.length === 0) return [];
  const rows = whatIf.map((each) => [
    `${each.strategy}${each.keepsConversation ? "" : " *"}: ${each.about}`,
    formatUsd(each.usdWithRereads),
    ...savingCells(each),
  ]);
  const caveats = [
    `Savings are a best case. ${REREADS}`,
    whatIf.some(({ helperCalls }) => helperCalls > 0) &&
      `Each summary is charged at ${formatCount(summaryTokens)} tokens.`,
    whatIf.some((each) => !each.keepsConversation) && "* Drops prompts or replies, so it is never advised.",
  ];
  const atOtherPrices = otherPrices.map(
    ({ price, whatIf }) =>
      `At ${price}: ${whatIf.map((each) => `${each.strategy} ${formatUsd(each.usdWithRereads)} (saving ${formatPercent(each.savedPct)})`).join("; ")}`,
  );
  return [
    renderTable(
      [left("if you build your own agent (simulated)"), right("cost"), ...SAVING_COLUMNS],
      rows,
      width,
    ),
    ...[
      ...atOtherPrices,
      caveats.filter(Boolean).join(" "),
      recommendation.text,
      ...differingAdvice(analysis),
      errorSentence(analysis),
    ].map((text) => wrapText(text, width, "  ")),
  ];
}
