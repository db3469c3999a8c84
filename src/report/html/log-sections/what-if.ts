import type { Analysis, Saving, SettingTotal, SimulatorError, WhatIfTotal } from "../../../analysis/types.ts";
import { formatChange, formatCount, formatPercent, formatUsd } from "../../../core/format.ts";
import { clientName, editsHit, REREADS, rangeText } from "../../analysis-words.ts";
import { groupsOf } from "../../shared-text.ts";
import { drawBars } from "../charts/bars.ts";
import { type Column, figure, folded, panels, paragraph, section, table, wrappable } from "../elements.ts";
import { type Content, html } from "../markup.ts";

function errorTable(error: SimulatorError | null): Content {
  if (!error)
    return paragraph(
      "The simulator's error is unknown, as no log has both recorded usage and a known price.",
    );
  return table(
    "The cache simulator's error when it is not told what the real cache did; positive is too high",
    [
      ["Input bill, in total", formatChange(error.inputBillPct)],
      ["One session, weighted mean", formatPercent(error.marginPct)],
      ["One session, median", formatPercent(error.medianLogPct)],
      ["One session, worst", formatChange(error.worstLogPct)],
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

const SAVING_COLUMNS: readonly Column<Saving>[] = [
  { header: "Saves", cell: ({ usdSaved }) => formatUsd(usdSaved) },
  { header: "Edits hit", cell: editsHit },
  { header: "Likely", cell: ({ rangeUsd }) => rangeText(rangeUsd) },
];

const described = (name: Content, about: string, objection: string | null): Content =>
  html`<span class="described">${name}<small>${about}${objection && ` Not advised: it ${objection}.`}</small></span>`;

function whatIfTable(caption: string, rows: readonly WhatIfTotal[]): Content {
  return table<WhatIfTotal>(caption, rows, [
    {
      header: "Strategy",
      cell: ({ strategy, about, objection }) => described(wrappable(strategy), `${about}.`, objection),
    },
    ...SAVING_COLUMNS,
    { header: "Cost", cell: ({ usdWithRereads }) => formatUsd(usdWithRereads) },
    { header: "Before reading again", cell: ({ usd }) => formatUsd(usd) },
    { header: "Without cache", cell: ({ noCacheUsd }) => formatUsd(noCacheUsd) },
    { header: "Input tokens", cell: ({ inputTokens }) => formatCount(inputTokens) },
  ]);
}

export function settingsSection({ settings }: Analysis): Content {
  const tried = table<SettingTotal>(
    "Simulated, on each program's sessions; a negative saving costs more",
    settings,
    [
      {
        header: "Setting",
        cell: ({ client, change, objection }) => described(clientName(client), change, objection),
      },
      ...SAVING_COLUMNS,
    ],
  );
  return settings.length > 0 && section("settings", "Every setting tried", [paragraph(REREADS), tried]);
}

export async function whatIfSection(analysis: Analysis): Promise<Content> {
  const { whatIf, error, summaryTokens, recommendation } = analysis;
  if (whatIf.length === 0) return undefined;
  const bars = whatIf.map(({ strategy, usdWithRereads, objection, usdSaved }) => ({
    label: strategy,
    remark: usdSaved > 0 && objection !== null && "not advised",
    amountsUsd: [usdWithRereads],
  }));
  const chart = await drawBars("what-if", "simulated cost of each history strategy", bars);
  return section("what-if", "If you build your own agent", [
    paragraph([
      "A history strategy decides what an agent keeps of its earlier turns; a turn is one request with its reply. " +
        "Each is run over the recorded requests, with the same replies, so a saving is a best case.",
      analysis.settings.length === 0 && ` ${REREADS}`,
      whatIf.some(({ helperCalls }) => helperCalls > 0) &&
        ` Each summary is charged at ${formatCount(summaryTokens)} tokens.`,
    ]),
    whatIfTable("Simulated, on all sessions; a negative saving costs more", whatIf),
    paragraph(recommendation.text),
    panels([figure("Simulated cost", chart), errorTable(error)]),
    groupsOf(analysis).map((group) =>
      folded(`The same ${group.label}`, [
        paragraph(group.recommendation.text),
        whatIfTable(`Simulated ${group.label}`, group.whatIf),
        errorTable(group.error),
      ]),
    ),
  ]);
}
