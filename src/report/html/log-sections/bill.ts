import type { Analysis } from "../../../analysis/types.ts";
import { formatCount, formatUsd } from "../../../core/format.ts";
import { hasRecordedUsd } from "../../analysis-words.ts";
import { COST_PARTS, costLegend, drawBars } from "../charts/bars.ts";
import { figure, table } from "../elements.ts";
import type { Content } from "../markup.ts";

const BILL_PARTS = COST_PARTS.filter((part) => part.field !== "helperUsd");

export async function billFigure(analysis: Analysis): Promise<Content> {
  const { recorded: bill } = analysis;
  if (!bill) return undefined;
  const isPriced = hasRecordedUsd(analysis);
  const { inputTokens, cacheReadTokens, cacheWriteTokens, outputTokens } = bill;
  const tokens = {
    freshUsd: inputTokens - cacheReadTokens - cacheWriteTokens,
    cacheWriteUsd: cacheWriteTokens,
    cacheReadUsd: cacheReadTokens,
    outputUsd: outputTokens,
  };
  const rows = [
    ...BILL_PARTS.map(({ field, label }) => ({ label, tokens: tokens[field], usd: bill[field] })),
    { label: "Total", tokens: inputTokens + outputTokens, usd: bill.withCacheUsd },
  ];
  const figures = table("As the provider counted", rows, [
    { header: "Part", cell: ({ label }) => label },
    { header: "Tokens", cell: ({ tokens }) => formatCount(tokens) },
    isPriced && { header: "Cost", cell: ({ usd }) => formatUsd(usd) },
  ]);
  if (!isPriced) return figures;
  const chart = await drawBars("bill", "the recorded bill, with and without cache", [
    { label: "As recorded", amountsUsd: BILL_PARTS.map(({ field }) => bill[field]) },
    { label: "Without cache", amountsUsd: [bill.noCacheUsd - bill.outputUsd, 0, 0, bill.outputUsd] },
  ]);
  return figure("The bill", [costLegend(BILL_PARTS), chart, figures]);
}
