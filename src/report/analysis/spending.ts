import type { Analysis, CacheBreak, DearOutput, FixedPrefix, InSession } from "../../analysis/findings.ts";
import { formatCount, formatUsd } from "../../core/format.ts";
import { type Block, type Blocks, DETAIL, group, type RowColumn, table, text } from "../document/document.ts";
import {
  clientName,
  contentName,
  costText,
  FIRST_ROWS,
  hasRecordedUsd,
  largest,
  markedModel,
  RANK,
  type Share,
  shareChart,
  sharesOf,
  usdOf,
} from "./words.ts";

const MAX_NAMED = 6;
const MAX_LISTED_BREAKS = 200;

const CAUSES: Readonly<Partial<Record<CacheBreak["cause"], string>>> = {
  expired: "cache expired",
  compacted: "session compacted",
  unexplained: "cause unknown",
};

const causeName = ({ cause }: CacheBreak): string => CAUSES[cause] ?? cause;

export const contentChart = ({ spending }: Analysis): Block | false =>
  spending.length > 0 && shareChart("Where the money went", "Content", sharesOf(spending, contentName));

const eventColumns = (analysis: Analysis): RowColumn<InSession<CacheBreak | DearOutput>>[] => [
  { header: "Cost", cell: ({ usd }) => costText(usd, analysis) },
  { header: "Tokens", cell: ({ tokens }) => formatCount(tokens) },
  { header: "Session", align: "left", cell: ({ session }) => session },
  {
    header: "At request",
    cell: ({ turn, isSubagent }) => `${formatCount(turn)}${isSubagent ? " of a subagent" : ""}`,
  },
];

function billTable(analysis: Analysis): Blocks {
  const { recorded: bill } = analysis;
  if (!bill) return undefined;
  const { inputTokens, cacheReadTokens, cacheWriteTokens, outputTokens } = bill;
  const isPriced = hasRecordedUsd(analysis);
  const rows: [string, number, number][] = [
    ["Cache reads", cacheReadTokens, bill.cacheReadUsd],
    ["Cache writes", cacheWriteTokens, bill.cacheWriteUsd],
    ["Other input", inputTokens - cacheReadTokens - cacheWriteTokens, bill.freshUsd],
    ["Output", outputTokens, bill.outputUsd],
    ["Total", inputTokens + outputTokens, bill.withCacheUsd],
  ];
  if (isPriced) rows.push(["The same with no cache", inputTokens + outputTokens, bill.noCacheUsd]);
  return table(
    "The bill, as the provider counted",
    rows,
    [
      { header: "Part", cell: ([part]) => part },
      { header: "Tokens", cell: ([, tokens]) => formatCount(tokens) },
      isPriced && { header: "Cost", cell: ([, , usd]) => formatUsd(usd) },
    ],
    { rank: DETAIL },
  );
}

function breakBlocks(analysis: Analysis): Blocks {
  const { cacheBreaks } = analysis;
  const causes = sharesOf(cacheBreaks, causeName);
  const listed = (shares: readonly Share[]): string =>
    shares.map(({ label, usd }) => `${label} ${formatUsd(usd)}`).join(", ");
  const count = cacheBreaks.length > MAX_LISTED_BREAKS ? `${MAX_LISTED_BREAKS} ` : "";
  return [
    usdOf(causes) > 0 &&
      text(
        `Cache breaks (cached text that was paid for again in full) added ${formatUsd(usdOf(causes))}: ${listed(largest(causes, 3))}.`,
        { rank: RANK.second },
      ),
    group(
      { title: "The cache breaks", layout: "folded", rank: DETAIL },
      table("Cache breaks by cause", causes, [
        { header: "Cause", cell: ({ label }) => label },
        { header: "Breaks", cell: ({ count }) => formatCount(count) },
        { header: "Extra cost", cell: ({ usd }) => costText(usd, analysis) },
      ]),
      table<InSession<CacheBreak>>(
        `The ${count}most expensive cache breaks`,
        cacheBreaks.slice(0, MAX_LISTED_BREAKS),
        [
          { header: "Cause", cell: (each) => `${causeName(each)}${each.detail && ` (${each.detail})`}` },
          ...eventColumns(analysis),
        ],
        { firstRows: FIRST_ROWS },
      ),
    ),
  ];
}

function prefixBlocks({
  client,
  medianTokens,
  usdPerThousandTokens,
  unusedTools,
  unusedServers,
  parts,
}: FixedPrefix): Blocks {
  const unused = (what: string, names: readonly string[]): string => {
    const more = names.length > MAX_NAMED ? ` and ${names.length - MAX_NAMED} more` : "";
    return names.length > 0 ? ` ${what} never used: ${names.slice(0, MAX_NAMED).join(", ")}${more}.` : "";
  };
  const partName = ({ kind, name }: (typeof parts)[number]): string =>
    kind === "mcp" ? `MCP server ${name}` : kind === "tool" ? `tool ${name}` : name;
  return [
    text(
      `${clientName(client)} starts a typical request with ${formatCount(medianTokens)} tokens of system prompt and tools. ` +
        `Each 1,000 fewer would have saved ${formatUsd(usdPerThousandTokens)}.${unused("MCP servers", unusedServers)}${unused("Tools", unusedTools)}`,
      { rank: RANK.spare },
    ),
    group(
      { title: "Each part of the system prompt and tools", layout: "folded", rank: DETAIL },
      table(
        "Their parts, in the sessions whose logs hold them",
        parts,
        [
          { header: "Part", cell: partName },
          { header: "Tokens", cell: ({ tokens }) => formatCount(tokens) },
          { header: "Cost", cell: ({ usd }) => formatUsd(usd) },
        ],
        { firstRows: FIRST_ROWS },
      ),
    ),
  ];
}

function outputBlocks(analysis: Analysis): Block {
  const { dearestOutputs } = analysis;
  const showsText = dearestOutputs.some((output) => output.text);
  const caption = "The most expensive tool results";
  const columns: RowColumn<InSession<DearOutput>>[] = [
    { header: "Tool", cell: (output) => (output.text ? `${output.tool}: ${output.text}` : output.tool) },
    { header: "Times sent", cell: ({ requests }) => formatCount(requests) },
    ...eventColumns(analysis),
  ];
  return group(
    { title: caption, layout: "folded" },
    table(caption, dearestOutputs, columns, { rank: DETAIL }),
    showsText && table(caption, dearestOutputs.slice(0, 3), columns, { only: "screen" }),
  );
}

export function spendingBlocks(analysis: Analysis): Blocks {
  const chart = contentChart(analysis);
  const models = sharesOf(analysis.daily, ({ model }) => markedModel(model, analysis)).filter(
    ({ usd }) => usd > 0,
  );
  return [
    chart && [
      text(
        "An agent sends the whole session again with every request, so each piece of text is paid for many times.",
        { only: "page" },
      ),
      // The page has it on its first screen.
      { ...chart, only: "terminal", rank: RANK.first },
    ],
    group(
      { layout: "panels" },
      models.length > 1 && {
        ...shareChart("By model, over the whole period", "Model", models, 3),
        rank: RANK.first,
      },
      billTable(analysis),
    ),
    breakBlocks(analysis),
    analysis.fixedPrefixes.map(prefixBlocks),
    outputBlocks(analysis),
  ];
}
