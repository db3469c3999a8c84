import type { Results } from "../../accounting/results/types.ts";
import { formatUsd } from "../../core/format.ts";
import { plural } from "../../core/text.ts";
import { armsOf } from "./arms.ts";
import { layersOf, PLOT_HEIGHT, panelsOf, stepCurve } from "./charts/tokens.ts";
import { chartText, drawSvg, FONT_SIZE, MUTED } from "./charts/vega.ts";
import { html } from "./markup.ts";

/** Middle tones, since an image cannot know the colour of the page behind it. */
const STANDALONE_COLORS: Readonly<Record<string, string>> = {
  ink: "#737c86",
  muted: "#737c86",
  line: "#737c8640",
  "series-0": "#c55d1c",
  "series-1": "#2b7cd0",
  "series-2": "#178a68",
  "series-3": "#b05aa6",
  "series-4": "#94790a",
  "series-5": "#737c86",
};

function standalone(svg: string, description: string): string {
  const colored = svg.replace(/="var\(--([\w-]+)\)"/g, (_, name: string) => `="${STANDALONE_COLORS[name]}"`);
  const title = html`<title>${description}</title>`;
  return `${colored.replace(">", () => ` role="img">${title.markup}`)}\n`;
}

/** The chart of input tokens as an SVG file of its own, which reads on a light or a dark page. */
export async function inputTokensChart(results: Results): Promise<string> {
  const { scenario, stepIds, measuresModel, model, trials } = results.run;
  const arms = armsOf(results);
  if (arms.length === 0) throw new RangeError("The run has no complete trial to draw.");
  const source = measuresModel
    ? `${model}, mean of ${plural(trials, "trial")}`
    : "offline: no model is measured";
  const caption = [
    `${scenario}, ${source}`,
    ...arms.flatMap(({ label, saving }) => (saving?.didWorse ? `${label} ${saving.mark}` : [])),
  ].map((line) => chartText(line, 110));
  const svg = await drawSvg({
    padding: 8,
    title: { text: caption, orient: "bottom", fontWeight: 400, fontSize: FONT_SIZE, offset: 12 },
    hconcat: panelsOf(arms.map((arm) => stepCurve(arm, stepIds))).map(({ title, curves }) => ({
      title: { text: title, fontSize: FONT_SIZE + 2, offset: 12 },
      width: 270,
      height: PLOT_HEIGHT,
      layer: layersOf(curves),
    })),
  });
  return standalone(svg, `Input tokens for each step and strategy. ${caption[0]}`);
}

/** What each strategy costs at each price, as an SVG file of its own. */
export async function costChart(results: Results): Promise<string> {
  const panels = results.prices.map(({ name }, price) => ({
    title: { text: `Projected at ${name}`, fontSize: FONT_SIZE + 2, offset: 12, frame: "group" as const },
    width: 200,
    height: { step: 28 },
    data: {
      values: armsOf(results).map(({ variant, saving, look }) => {
        const usd = variant.costs[price]?.withCacheUsd ?? 0;
        const label = `${variant.name}${saving?.mark ? ` (${saving.mark})` : ""}`;
        return { label, usd, text: formatUsd(usd), color: saving?.mark ? MUTED : look.color };
      }),
    },
    encoding: {
      y: {
        field: "label",
        type: "nominal",
        sort: null,
        axis: price === 0 ? { title: null, labelLimit: 0, grid: false } : null,
      },
      x: { field: "usd", type: "quantitative", axis: null },
    } as const,
    layer: [
      { mark: "bar", encoding: { color: { field: "color", type: "nominal", scale: null } } },
      { mark: { type: "text", align: "left", dx: 5 }, encoding: { text: { field: "text" } } },
    ] as const,
  }));
  const svg = await drawSvg({
    padding: 8,
    spacing: 30,
    hconcat: panels.map((panel) => ({ ...panel, layer: [...panel.layer] })),
  });
  return standalone(svg, `Projected cost of each strategy on ${results.run.scenario}`);
}
