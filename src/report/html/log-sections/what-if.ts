import { formatChange, formatCount, formatPercent, usdColumn } from "../../../core/format.ts";
import type { Analysis, Saving, SettingTotal, SimulatorError, WhatIfTotal } from "../../../what-if/types.ts";
import { blindCell, savingColumns } from "../../analysis-words.ts";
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
      ["One log, weighted mean", formatPercent(error.marginPct)],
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

function savingCells(rows: readonly Saving[]): Column<Saving>[] {
  const { saved, range } = savingColumns(rows);
  return [
    { header: "Saves", cell: saved },
    { header: "Blind edits", cell: blindCell },
    { header: "Range", cell: range },
  ];
}

const described = (name: Content, about: string, objection: string | null): Content =>
  html`<span class="described">${name}<small>${about}${objection && ` Not advised: it ${objection}.`}</small></span>`;

function whatIfTable(caption: string, rows: readonly WhatIfTotal[]): Content {
  const dollars = usdColumn(rows.map(({ usd }) => usd));
  return table<WhatIfTotal>(caption, rows, [
    {
      header: "Strategy",
      cell: ({ strategy, about, objection }) => described(wrappable(strategy), `${about}.`, objection),
    },
    ...savingCells(rows),
    { header: "With re-reads", cell: ({ usdWithRereads }) => dollars(usdWithRereads) },
    { header: "Before re-reads", cell: ({ usd }) => dollars(usd) },
    { header: "Without cache", cell: ({ noCacheUsd }) => dollars(noCacheUsd) },
    { header: "Input tokens", cell: ({ inputTokens }) => formatCount(inputTokens) },
  ]);
}

export function settingsSection({ settings }: Analysis): Content {
  const tried = table<SettingTotal>(
    "Simulated, over each client's logs; a negative saving means dearer",
    settings,
    [
      { header: "Setting", cell: ({ client, change, objection }) => described(client, change, objection) },
      ...savingCells(settings),
    ],
  );
  return settings.length > 0 && section("settings", "What would each setting have saved?", tried);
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
  return section("what-if", "For agent builders: what would another history strategy have cost?", [
    paragraph([
      "A history strategy decides what an agent keeps of its earlier turns; a turn is one request with its reply. " +
        "Each is run over the recorded requests, with the same replies.",
      whatIf.some(({ helperCalls }) => helperCalls > 0) &&
        ` Each summary is charged at ${formatCount(summaryTokens)} tokens.`,
    ]),
    whatIfTable("Simulated, over all logs; a negative saving means dearer", whatIf),
    paragraph(recommendation.text),
    panels([figure("Simulated cost with re-reads", chart), errorTable(error)]),
    groupsOf(analysis).map((group) =>
      folded(`The same ${group.label}`, [
        paragraph(group.recommendation.text),
        whatIfTable(`Simulated ${group.label}`, group.whatIf),
        errorTable(group.error),
      ]),
    ),
  ]);
}
