import { formatPercent, formatUsd } from "../../../core/format.ts";
import { largest, type Share, usdOf } from "../../analysis-words.ts";
import { drawBars } from "../charts/bars.ts";
import { figure, folded, table } from "../elements.ts";
import type { Html } from "../markup.ts";

const MAX_BARS = 7;

export function shareTable(caption: string, header: string, shares: readonly Share[]): Html {
  const totalUsd = usdOf(shares) || 1;
  return table(caption, shares, [
    { header, cell: ({ label }) => label },
    { header: "Cost", cell: ({ usd }) => formatUsd(usd) },
    { header: "Share", cell: ({ usd }) => formatPercent((100 * usd) / totalUsd) },
  ]);
}

/** A chart of the largest shares, over a table of all. */
export async function shareFigure(header: string, shares: readonly Share[]): Promise<Html> {
  const caption = `Cost by ${header.toLowerCase()}`;
  const bars = largest(shares, MAX_BARS).map(({ label, usd }) => ({ label, amountsUsd: [usd] }));
  return figure(caption, [
    await drawBars(`by-${header}`, caption, bars),
    folded("As a table", shareTable(caption, header, shares)),
  ]);
}
