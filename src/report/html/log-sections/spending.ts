import type { Analysis, CacheBreak, DearOutput, FixedPrefix } from "../../../analysis/types.ts";
import { formatCount, formatUsd } from "../../../core/format.ts";
import {
  CACHE_BREAKS,
  causeName,
  contentName,
  partName,
  prefixSentence,
  sessionOf,
  sharesOf,
} from "../../analysis-words.ts";
import { type Column, firstRows, folded, panels, paragraph, section, table } from "../elements.ts";
import type { Content } from "../markup.ts";
import { billFigure } from "./bill.ts";
import { shareFigure } from "./shares.ts";

const MAX_ROWS = 200;

const eventColumns = (analysis: Analysis): Column<CacheBreak | DearOutput>[] => [
  { header: "Cost", cell: ({ usd }) => formatUsd(usd) },
  { header: "Tokens", cell: ({ tokens }) => formatCount(tokens) },
  { header: "At request", cell: ({ turn }) => formatCount(turn) },
  { header: "Session", prose: true, cell: ({ source }) => sessionOf(source, analysis) },
];

function breakTables(analysis: Analysis): Content {
  const { cacheBreaks } = analysis;
  if (cacheBreaks.length === 0) return undefined;
  return [
    table(
      CACHE_BREAKS,
      sharesOf(cacheBreaks, ({ cause }) => causeName(cause)),
      [
        { header: "Cause", cell: ({ label }) => label },
        { header: "Breaks", cell: ({ count }) => formatCount(count) },
        { header: "Extra cost", cell: ({ usd }) => formatUsd(usd) },
      ],
    ),
    folded(
      "Each cache break",
      table<CacheBreak>(...firstRows("The most expensive first", cacheBreaks, MAX_ROWS), [
        { header: "Cause", cell: ({ cause, detail }) => `${causeName(cause)}${detail && ` (${detail})`}` },
        ...eventColumns(analysis),
      ]),
    ),
  ];
}

const partTable = ({ parts }: FixedPrefix): Content =>
  parts.length > 0 &&
  folded(
    "Each part of the system prompt and tools",
    table("In the sessions whose logs hold them", parts, [
      { header: "Part", cell: partName },
      { header: "Tokens", cell: ({ tokens }) => formatCount(tokens) },
      { header: "Cost", cell: ({ usd }) => formatUsd(usd) },
    ]),
  );

export async function spendingSection(analysis: Analysis): Promise<Content> {
  const { spending, dearestOutputs, fixedPrefixes, recorded } = analysis;
  if (spending.length === 0 && !recorded) return undefined;
  const outputs = table<DearOutput>("The most expensive first", dearestOutputs, [
    { header: "Tool", cell: ({ tool }) => tool },
    dearestOutputs.some(({ text }) => text) && { header: "Call", prose: true, cell: ({ text }) => text },
    { header: "Times sent", cell: ({ requests }) => formatCount(requests) },
    ...eventColumns(analysis),
  ]);
  return section("spending", "Where did the money go?", [
    paragraph(
      "An agent sends the whole session again with every request, so each piece of text is paid for many times.",
    ),
    panels([
      spending.length > 0 && (await shareFigure("Content", sharesOf(spending, contentName))),
      await billFigure(analysis),
    ]),
    fixedPrefixes.map((prefix) => [paragraph(prefixSentence(prefix, false)), partTable(prefix)]),
    dearestOutputs.length > 0 && folded("The most expensive tool results", outputs),
    breakTables(analysis),
  ]);
}
