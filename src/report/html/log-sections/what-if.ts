import { formatChange, formatCount, formatPercent, formatUsd } from "../../../core/format.ts";
import type { Analysis, SimulatorError, WhatIfTotal } from "../../../what-if/types.ts";
import { groupsOf } from "../../shared-text.ts";
import { drawBars } from "../charts/bars.ts";
import { figure, folded, panels, paragraph, section, table, wrappable } from "../elements.ts";
import { type Content, html } from "../markup.ts";

const DROPS = "drops tasks or replies";

function errorTable(error: SimulatorError | null): Content {
  if (!error)
    return paragraph(
      "The simulator's error is unknown, as no log has both recorded usage and a known price.",
    );
  return table(
    "The simulator's error on the logs as they happened; positive is too high",
    [
      ["Input bill, in total", formatChange(error.inputBillPct)],
      ["One log, weighted mean: a saving must beat this", formatPercent(error.marginPct)],
      ["One log, median", formatPercent(error.medianLogPct)],
      ["One log, worst", formatChange(error.worstLogPct)],
      ["Cache reads", formatChange(error.cacheReadPct)],
      ["Cache writes", formatChange(error.cacheWritePct)],
      ["Just after a compaction", formatChange(error.afterCompactionPct)],
    ],
    [
      { header: "Figure", cell: ([name]) => name },
      { header: "Error", cell: ([, percent]) => percent },
    ],
  );
}

const whatIfTable = (caption: string, rows: readonly WhatIfTotal[]): Content =>
  table(caption, rows, [
    {
      header: "Strategy",
      cell: ({ strategy, keepsConversation }) => [
        wrappable(strategy),
        !keepsConversation && html` <small>${DROPS}</small>`,
      ],
    },
    { header: "With cache", cell: ({ usd }) => formatUsd(usd) },
    { header: "Saving at most", cell: ({ savingPct }) => formatPercent(savingPct) },
    {
      header: "Re-reads to erase it",
      cell: ({ reReadsToErase: count }) => count !== null && formatCount(count),
    },
    { header: "Without cache", cell: ({ noCacheUsd }) => formatUsd(noCacheUsd) },
    { header: "Input tokens", cell: ({ inputTokens }) => formatCount(inputTokens) },
  ]);

export async function whatIfSection(analysis: Analysis): Promise<Content> {
  const { whatIf, error, summaryTokens } = analysis;
  if (whatIf.length === 0) return undefined;
  const bars = whatIf.map(({ strategy, usd, keepsConversation }) => ({
    label: strategy,
    remark: !keepsConversation && DROPS,
    amountsUsd: [usd],
  }));
  const chart = await drawBars("what-if", "simulated cost of each history strategy", bars);
  return section("what-if", "What would another history strategy have cost?", [
    paragraph([
      "Each strategy is run over the recorded requests, with the same replies, and a negative saving means dearer.",
      whatIf.some(({ helperCalls }) => helperCalls > 0) &&
        ` Each summary is charged at ${formatCount(summaryTokens)} tokens.`,
      whatIf.some(({ keepsConversation }) => !keepsConversation) &&
        ` One that ${DROPS} is never recommended.`,
    ]),
    panels([errorTable(error), figure("Simulated cost with cache", chart)]),
    whatIfTable("Simulated, over all logs", whatIf),
    groupsOf(analysis).map((group) =>
      folded(`The same ${group.label}`, [
        paragraph(group.recommendation.text),
        whatIfTable(`Simulated ${group.label}`, group.whatIf),
        errorTable(group.error),
      ]),
    ),
  ]);
}
