import type { Bill } from "../../../accounting/prices/charge.ts";
import { formatCount, formatUsd, usdColumn } from "../../../core/format.ts";
import { sum } from "../../../core/sum.ts";
import type { Analysis, SessionSummary } from "../../../what-if/types.ts";
import { COST_PARTS, costLegend, drawBars } from "../charts/bars.ts";
import { figure, firstRows, folded, panels, paragraph, section, table } from "../elements.ts";
import type { Content, Html } from "../markup.ts";

const MAX_LOGS = 500;
const BILL_PARTS = COST_PARTS.filter((part) => part.field !== "helperUsd");

const costOf = ({ recordedUsd, simulatedUsd }: SessionSummary): number => recordedUsd ?? simulatedUsd ?? 0;
const hasRecordedUsd = ({ sessions }: Analysis): boolean =>
  sessions.some(({ recordedUsd }) => recordedUsd !== null);

export function costSentence(analysis: Analysis): string {
  const { recorded, sessions, pricedAs } = analysis;
  const price = pricedAs ? `priced as ${pricedAs}` : "at each model's API rates";
  if (recorded && hasRecordedUsd(analysis)) {
    const gaps = sessions.some(
      ({ recordedUsd, unpricedRequests }) => recordedUsd === null || unpricedRequests > 0,
    );
    const subject = gaps ? "The requests with recorded usage and a known price" : "These logs";
    return `${subject} cost ${formatUsd(recorded.withCacheUsd)}, ${price}, against ${formatUsd(recorded.noCacheUsd)} without cache.`;
  }
  if (recorded)
    return `These logs record ${formatCount(recorded.inputTokens)} input tokens, at no known price.`;
  const input = formatCount(sum(sessions, ({ simulated }) => simulated.inputTokens));
  const isPriced = sessions.some(({ simulatedUsd }) => simulatedUsd !== null);
  const bill = isPriced ? `, ${formatUsd(sum(sessions, costOf))} with cache` : "";
  return `No usage is recorded. Simulated: ${input} input tokens${bill}.`;
}

async function recordedBill(bill: Bill, isPriced: boolean): Promise<Html> {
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
  const dollars = usdColumn(rows.map(({ usd }) => usd));
  const figures = table("Recorded by the provider", rows, [
    { header: "Part", cell: ({ label }) => label },
    { header: "Tokens", cell: ({ tokens }) => formatCount(tokens) },
    isPriced && { header: "Cost", cell: ({ usd }) => dollars(usd) },
  ]);
  if (!isPriced) return figures;
  const chart = await drawBars("bill", "the recorded bill, with and without cache", [
    { label: "As recorded", amountsUsd: BILL_PARTS.map(({ field }) => bill[field]) },
    { label: "Without cache", amountsUsd: [bill.noCacheUsd - bill.outputUsd, 0, 0, bill.outputUsd] },
  ]);
  return panels([figure("The bill", [costLegend(BILL_PARTS), chart]), figures]);
}

function logTable(sessions: readonly SessionSummary[]): Content {
  const dearest = sessions.toSorted((a, b) => costOf(b) - costOf(a));
  const dollars = usdColumn(dearest.slice(0, MAX_LOGS).map(costOf));
  const usdOrUnknown = (usd: number | null): string => (usd === null ? "n/a" : dollars(usd));
  return table(...firstRows("Dearest first", dearest, MAX_LOGS), [
    { header: "Log", cell: ({ name }) => name },
    { header: "Recorded", cell: ({ recordedUsd }) => usdOrUnknown(recordedUsd) },
    { header: "Format", cell: ({ format }) => format },
    { header: "Model", cell: ({ model }) => model },
    { header: "Requests", cell: ({ requests }) => formatCount(requests) },
    { header: "Simulated", cell: ({ simulatedUsd }) => usdOrUnknown(simulatedUsd) },
  ]);
}

export async function costSection(analysis: Analysis): Promise<Html> {
  const { recorded, sessions } = analysis;
  return section("cost", "What did it cost?", [
    recorded ? await recordedBill(recorded, hasRecordedUsd(analysis)) : paragraph(costSentence(analysis)),
    folded("Each log", logTable(sessions)),
  ]);
}
