import type { Results } from "../../../accounting/results/types.ts";
import { DEFAULT_CACHE_MIN_PREFIX } from "../../../core/defaults.ts";
import { formatCount, formatMean } from "../../../core/format.ts";
import { type Arm, armName, markedName } from "../arms.ts";
import { drawTokens, panelsOf, stepCurve } from "../charts/tokens.ts";
import { figure, folded, legend, panels, paragraph, section, table } from "../elements.ts";
import type { Html } from "../markup.ts";
import { savingCell } from "./answer.ts";

export async function tokensSection({ run }: Results, arms: readonly Arm[]): Promise<Html> {
  const curves = arms.map((arm) => stepCurve(arm, run.stepIds));
  const charts = panelsOf(curves).map(async (panel) => figure(panel.title, await drawTokens(panel)));
  const featured = arms.filter((arm) => arm.featured);
  const others = arms.length - featured.length;
  const byStep = table(
    "Input tokens at each step",
    [...run.stepIds.entries()],
    [
      { header: "Step", cell: ([index, id]) => `${index + 1}. ${id}` },
      ...curves.map(({ arm, tokens }) => ({
        header: armName(arm),
        cell: ([index]: [number, string]) => {
          const count = tokens[index];
          return typeof count === "number" ? formatCount(count) : "overflow";
        },
      })),
    ],
  );
  const totals = table("Input tokens of a whole trial", arms, [
    { header: "Strategy", cell: armName },
    { header: "Input tokens", cell: ({ variant }) => formatCount(variant.inputTokens) },
    arms.length > 1 && { header: "Saving", cell: ({ saving }) => savingCell(saving, saving?.inputPct) },
    { header: "Output tokens", cell: ({ variant }) => formatCount(variant.outputTokens) },
    { header: "Repeats the request before", cell: ({ variant }) => formatCount(variant.cacheEligibleTokens) },
    {
      header: `The same, from ${formatCount(run.settings.cacheMinPrefix ?? DEFAULT_CACHE_MIN_PREFIX)} tokens`,
      cell: ({ variant }) => formatCount(variant.cacheQualifiedTokens),
    },
    { header: "Helper calls", cell: ({ variant }) => formatMean(variant.helperCalls) },
    arms.some(({ variant }) => variant.providerInputTokens !== null) && {
      header: "Provider's own count",
      cell: ({ variant: { providerInputTokens: count } }) => (count === null ? "n/a" : formatCount(count)),
    },
  ]);
  return section("tokens", "Input tokens for each step", [
    paragraph([
      "A rising line means that each step sends more than the one before. ",
      "Helper calls count in their step.",
      arms.some(({ overflowed }) => overflowed) &&
        " A step's mean leaves out the trials in which it overflowed, and a line stops where all did.",
    ]),
    legend([...featured.map(markedName), ...(others > 0 ? [`${others} more in grey`] : [])]),
    panels(await Promise.all(charts)),
    folded("The figures", [byStep, totals]),
  ]);
}
