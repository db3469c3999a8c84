import { formatUsd } from "../../../core/format.ts";
import { sum } from "../../../core/sum.ts";
import { legend } from "../elements.ts";
import { type Html, html } from "../markup.ts";
import { CHARACTER_WIDTH, CHART_WIDTH, chartText, drawChart } from "./vega.ts";

/** The parts of a bill, in the order in which they are stacked. A texture tells them apart without colour. */
export const COST_PARTS = [
  { field: "freshUsd", label: "Fresh input", fill: "fresh", texture: undefined },
  { field: "cacheWriteUsd", label: "Cache writes", fill: "write", texture: "M-1 1l2-2M0 6l6-6M5 7l2-2" },
  { field: "cacheReadUsd", label: "Cache reads", fill: "read", texture: undefined },
  { field: "outputUsd", label: "Output", fill: "output", texture: "M0 3h6" },
  { field: "helperUsd", label: "Helper calls", fill: "helper", texture: "M2.2 3h1.6" },
] as const;

export type CostPart = (typeof COST_PARTS)[number];

export interface Bar {
  readonly label: string;
  /** Follows the label, and is never cut off. */
  readonly remark?: string | false;
  /** Dollars in the order of `COST_PARTS`. A single amount is drawn as a plain bar. */
  readonly amountsUsd: readonly number[];
}

const ROW_HEIGHT = 44;
const PADDING = { left: 0, top: 2, bottom: 24, right: 80 };
const MAX_LABEL_LENGTH = Math.floor((CHART_WIDTH - PADDING.left) / CHARACTER_WIDTH);

export const costLegend = (parts: readonly CostPart[]): Html =>
  legend(parts.map(({ fill, label }) => html`<span class="swatch ${fill}"></span>${label}`));

function textures(id: string): Html {
  const patterns = COST_PARTS.map(
    ({ fill, texture }) =>
      texture &&
      html`<pattern id="${id}-${fill}" width="6" height="6" patternUnits="userSpaceOnUse"><rect width="6" height="6" fill="var(--${fill})"/><path d="${texture}" stroke="var(--paper)" stroke-width="1.4"/></pattern>`,
  );
  return html`<defs>${patterns}</defs>`;
}

/** Stacked dollar bars from zero, each under its label. `id` must be unique in the page. */
export function drawBars(id: string, description: string, bars: readonly Bar[]): Promise<Html> {
  const rows = bars.map(({ label, remark, amountsUsd }, row) => {
    const usd = sum(amountsUsd, Number);
    const ending = remark ? ` (${remark})` : "";
    const text = chartText(label, MAX_LABEL_LENGTH - ending.length) + ending;
    return { top: row * ROW_HEIGHT, usd, total: formatUsd(usd), text };
  });
  const segments = bars.flatMap(({ amountsUsd }, row) =>
    COST_PARTS.flatMap(({ fill, texture }, part) => {
      const amount = amountsUsd[part] ?? 0;
      const usd = sum(amountsUsd.slice(0, part), Number);
      const paint = texture ? `url(#${id}-${fill})` : `var(--${fill})`;
      return amount > 0 ? [{ top: row * ROW_HEIGHT, usd, endUsd: usd + amount, paint }] : [];
    }),
  );
  const x = {
    field: "usd",
    type: "quantitative",
    scale: { domain: [0, Math.max(...rows.map(({ usd }) => usd)) || 1] as number[], nice: false },
    axis: {
      title: null,
      format: "$,~f",
      tickCount: 3,
      grid: false,
      domain: true,
      domainColor: "var(--line)",
    },
  } as const;
  const below = (pixels: number): { expr: string } => ({ expr: `datum.top + ${pixels}` });
  return drawChart(
    `Bar chart: ${description}. The table below has the figures.`,
    {
      width: CHART_WIDTH - PADDING.left - PADDING.right,
      height: bars.length * ROW_HEIGHT + 2,
      padding: PADDING,
      data: { values: rows },
      layer: [
        {
          data: { values: segments },
          mark: { type: "rect", fill: { expr: "datum.paint" } },
          encoding: { x, x2: { field: "endUsd" }, y: { value: below(19) }, y2: { value: below(37) } },
        },
        {
          mark: { type: "text", align: "left" },
          encoding: { x: { value: 0 }, y: { value: below(9) }, text: { field: "text" } },
        },
        {
          mark: { type: "text", align: "left", dx: 5, fontWeight: 600 },
          encoding: { x, y: { value: below(28) }, text: { field: "total" } },
        },
      ],
    },
    textures(id),
  );
}
