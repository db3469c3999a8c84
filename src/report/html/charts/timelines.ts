import type { SessionDetail } from "../../../analysis/findings.ts";
import { formatCount } from "../../../core/format.ts";
import { legend } from "../elements.ts";
import { type Html, html } from "../markup.ts";
import { CHART_WIDTH, drawChart, FONT_SIZE, INK, MUTED } from "./vega.ts";

const PADDING = { left: 48, top: 10, bottom: 28, right: 8 };
const HEIGHT = 170;
const MAX_LABELS = 3;

/** One column for each span, in order, with an amount for each series stacked in it. */
export async function drawColumns(
  description: string,
  spans: readonly { readonly label: string; readonly amounts: readonly number[] }[],
  series: readonly { readonly label: string; readonly colour: string }[],
  unit: "usd" | "percent" = "usd",
): Promise<Html> {
  const gap = Math.ceil(spans.length / MAX_LABELS);
  // Two spans may have one label, so each column also has its place.
  const names = spans.map(({ label }, at) => `${label.slice(0, 10)} ${at}`);
  const values = spans.flatMap(({ amounts }, at) =>
    amounts.map((amount, order) => ({
      name: names[at],
      amount: unit === "usd" ? amount : amount / 100,
      order,
      colour: series[order]?.colour,
    })),
  );
  const drawn = await drawChart(`Column chart: ${description}. The table below has the figures.`, {
    width: CHART_WIDTH - PADDING.left - PADDING.right,
    height: HEIGHT,
    padding: PADDING,
    data: { values },
    mark: { type: "bar", fill: { expr: "datum.colour" } },
    encoding: {
      x: {
        field: "name",
        type: "ordinal",
        scale: { domain: names },
        axis: {
          title: null,
          labelAngle: 0,
          values: names.filter((_, at) => at % gap === 0),
          labelExpr: "slice(datum.label, 0, 10)",
        },
      },
      y: {
        field: "amount",
        type: "quantitative",
        stack: "zero",
        scale: unit === "usd" ? {} : { domain: [0, 1], clamp: true },
        axis: { title: null, format: unit === "usd" ? "$,~f" : ".0%", tickCount: 4 },
      },
      order: { field: "order" },
    },
  });
  return html`${drawn}${legend(series.map(({ label, colour }) => html`<svg class="swatch" viewBox="0 0 1 1" aria-hidden="true"><path d="M0 0h1v1H0z" fill="${colour}"/></svg>${label}`))}`;
}

const PLOT = { top: 18, height: 100 };

/** A session's request sizes. A page holds hundreds of these, which Vega would take seconds to draw. */
export function drawRequestSizes({ requestTokens: sizes, compactedAt, brokeAt }: SessionDetail): Html {
  const peak = sizes.reduce((most, size) => Math.max(most, size), 1);
  const floor = PLOT.top + PLOT.height;
  const x = (at: number): number => Math.round((at / Math.max(1, sizes.length - 1)) * CHART_WIDTH);
  const y = (at: number): number => Math.round(floor - ((sizes[at] ?? 0) / peak) * PLOT.height);
  const points = [...new Set(sizes.map((_, at) => `${x(at)},${y(at)}`))].join(" ");
  const description = `${formatCount(sizes.length)} requests of up to ${formatCount(peak)} tokens, with ${compactedAt.length} compactions and ${brokeAt.length} cache breaks`;
  return html`<svg viewBox="0 0 ${CHART_WIDTH} ${floor + 20}" role="img" aria-label="Line chart: ${description}." font-size="${FONT_SIZE}" fill="${MUTED}">
<path d="M0 ${PLOT.top}h${CHART_WIDTH}M0 ${floor}h${CHART_WIDTH}" stroke="var(--line)"/>
<text y="12">${formatCount(peak)} tokens</text><text y="${floor + 16}">request 1</text><text x="${CHART_WIDTH}" y="${floor + 16}" text-anchor="end">${formatCount(sizes.length)}</text>
${compactedAt.map((at) => html`<path d="M${x(at)} ${PLOT.top}v${PLOT.height}" stroke="${INK}" stroke-dasharray="3 3"/>`)}
<polyline points="${points}" fill="none" stroke="var(--series-1)" stroke-width="1.8"/>
${brokeAt.map((at) => html`<circle cx="${x(at)}" cy="${y(at)}" r="3" fill="var(--fail)"/>`)}</svg>`;
}
