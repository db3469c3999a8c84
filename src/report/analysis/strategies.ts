import type { Analysis, WhatIfResults, WhatIfTotal } from "../../analysis/findings.ts";
import { formatChange, formatCount, formatPercent, formatUsd } from "../../core/format.ts";
import { type Block, type Blocks, DETAIL, group, table, text } from "../document/document.ts";
import { REREADS, SAVING_COLUMNS } from "./advice.ts";
import { clientName } from "./words.ts";

const strategyTable = (caption: string, rows: readonly WhatIfTotal[]): Block =>
  table<WhatIfTotal>(caption, rows, [
    {
      header: "Strategy",
      cell: ({ strategy, about, objection, usdSaved }) =>
        usdSaved > 0 && objection
          ? { text: `${strategy}: ${about}`, remark: `Not advised: it ${objection}` }
          : `${strategy}: ${about}`,
    },
    { header: "Cost", cell: ({ usdWithRereads }) => formatUsd(usdWithRereads) },
    ...SAVING_COLUMNS,
  ]);

function errorSentence({ simulatorError: error }: WhatIfResults): string {
  if (!error) return "The simulator's error is unknown, as no log has both token counts and a known price.";
  const isOneLog = error.medianLogPct === Math.abs(error.inputBillPct);
  return (
    `Against these logs, and not told what their cache did, the simulator is off by ${formatChange(error.inputBillPct)} on the cost of input.` +
    (isOneLog
      ? ""
      : ` For one session that is typically ${formatPercent(error.medianLogPct)}, and at worst ${formatChange(error.worstLogPct)}.`)
  );
}

export function strategyBlocks(analysis: Analysis): Blocks {
  const { whatIf, summaryTokens, recommendation, byFormat, otherPrices } = analysis;
  if (whatIf.length === 0) return undefined;
  const groups = [
    ...(byFormat.length > 1 ? byFormat : []).map((each) => ({
      ...each,
      label: `for ${clientName(each.format)}`,
      rank: DETAIL,
    })),
    ...otherPrices.map((each) => ({ ...each, label: `at ${each.price}`, rank: undefined })),
  ].filter((each) => each.whatIf.length > 0);
  const caveats = [
    "Each strategy is run over the recorded requests, with the same replies, so a saving is a best case.",
    REREADS,
    whatIf.some(({ helperCalls }) => helperCalls > 0) &&
      `Each summary is charged at ${formatCount(summaryTokens)} tokens.`,
  ];
  return [
    text(
      "A history strategy decides what an agent keeps of its earlier turns. A turn is one request with its reply.",
      { only: "page" },
    ),
    strategyTable("Simulated on all sessions; a negative saving costs more", whatIf),
    text(recommendation.text),
    text(caveats.filter(Boolean).join(" "), { tone: "muted" }),
    text(errorSentence(analysis), { tone: "muted" }),
    groups.map(({ label, rank, ...each }) => [
      each.recommendation.strategy !== recommendation.strategy &&
        text(`The best strategy differs ${label}. ${each.recommendation.text}`),
      group(
        { title: `The same ${label}`, layout: "folded", rank },
        strategyTable(`Simulated ${label}`, each.whatIf),
        "format" in each && text(errorSentence(each), { tone: "muted" }),
      ),
    ]),
  ];
}
