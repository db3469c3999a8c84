import { formatCount, formatPercent, usdColumn } from "../../../core/format.ts";
import { sum } from "../../../core/sum.ts";
import type { Analysis, CacheBreak, DearOutput, Spending } from "../../../what-if/types.ts";
import { prefixSentence, TERMS } from "../../analysis-words.ts";
import { drawBars } from "../charts/bars.ts";
import { type Column, figure, firstRows, folded, panels, paragraph, section, table } from "../elements.ts";
import type { Content } from "../markup.ts";
import { logName } from "./log-name.ts";

const MAX_BARS = 7;
const MAX_ROWS = 200;

function costColumn<Row extends { readonly usd: number }>(header: string, rows: readonly Row[]): Column<Row> {
  const dollars = usdColumn(rows.map(({ usd }) => usd));
  return { header, cell: ({ usd }) => dollars(usd) };
}

const eventColumns = (rows: readonly (CacheBreak | DearOutput)[]): Column<CacheBreak | DearOutput>[] => [
  costColumn("Cost", rows.slice(0, MAX_ROWS)),
  { header: "Tokens", cell: ({ tokens }) => formatCount(tokens) },
  { header: "Turn", cell: ({ turn }) => formatCount(turn) },
  { header: "Log", prose: true, cell: ({ source }) => logName(source) },
];

const usdOf = (items: readonly { usd: number }[]): number => sum(items, ({ usd }) => usd);

function shareTable(caption: string, rows: readonly Omit<Spending, "kind">[]): Content {
  const totalUsd = usdOf(rows) || 1;
  return table(caption, rows, [
    { header: "Content", cell: ({ label }) => label },
    costColumn("Cost", rows),
    { header: "Share", cell: ({ usd }) => formatPercent((100 * usd) / totalUsd) },
  ]);
}

function breakTables(breaks: readonly CacheBreak[]): Content {
  if (breaks.length === 0) return paragraph("No cache break was found.");
  const causes = [...new Set(breaks.map(({ cause }) => cause))];
  const groups = causes.map((cause) => {
    const group = breaks.filter((each) => each.cause === cause);
    return { cause, group, usd: usdOf(group) };
  });
  return [
    table(`Cache breaks: ${TERMS.cacheBreak}`, groups, [
      { header: "Cause", cell: ({ cause }) => cause },
      { header: "Breaks", cell: ({ group }) => formatCount(group.length) },
      costColumn("Extra cost", groups),
    ]),
    folded(
      "Each cache break",
      table<CacheBreak>(...firstRows("Dearest first", breaks, MAX_ROWS), [
        { header: "Cause", cell: ({ cause, detail }) => (detail ? `${cause} (${detail})` : cause) },
        ...eventColumns(breaks),
      ]),
    ),
  ];
}

export async function spendingSection({
  spending,
  dearestOutputs,
  cacheBreaks,
  fixedPrefixes,
}: Analysis): Promise<Content> {
  if (spending.length === 0) return undefined;
  const rest = spending.slice(MAX_BARS);
  const largest = [
    ...spending.slice(0, MAX_BARS),
    ...(rest.length > 0 ? [{ label: "the rest", usd: usdOf(rest) }] : []),
  ];
  const bars = largest.map(({ label, usd }) => ({ label, amountsUsd: [usd] }));
  const outputs = table<DearOutput>("Dearest first", dearestOutputs, [
    { header: "Tool", cell: ({ tool }) => tool },
    dearestOutputs.some(({ text }) => text) && { header: "Call", prose: true, cell: ({ text }) => text },
    { header: "Times sent", cell: ({ requests }) => formatCount(requests) },
    ...eventColumns(dearestOutputs),
  ]);
  return section("spending", "Where did the money go?", [
    paragraph(
      `Each piece of content is charged for every request that carried it. The fixed prefix is ${TERMS.prefix}.`,
    ),
    fixedPrefixes.map((prefix) => paragraph(prefixSentence(prefix, false))),
    panels([
      figure(
        "Cost of each kind of content",
        await drawBars("spending", "cost of each kind of content", bars),
      ),
      shareTable("The largest kinds", largest),
    ]),
    rest.length > 0 && folded("Every kind", shareTable("Dearest first", spending)),
    dearestOutputs.length > 0 && folded("The dearest single outputs", outputs),
    breakTables(cacheBreaks),
  ]);
}
