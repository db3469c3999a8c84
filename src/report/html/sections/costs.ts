import type { Results } from "../../../accounting/results/types.ts";
import { formatUsd } from "../../../core/format.ts";
import { priceMark } from "../../terms.ts";
import { type Arm, armName } from "../arms.ts";
import { type Bar, COST_PARTS, costLegend, drawBars } from "../charts/bars.ts";
import { figure, folded, panels, paragraph, section, table } from "../elements.ts";
import type { Html } from "../markup.ts";
import { costCell, savingCell } from "./answer.ts";

/** A longer recipe is shown by its parts alone, so that its end is not cut off. */
const MAX_WHOLE_NAME_LENGTH = 32;

function barOf(arm: Arm, price: number): Bar {
  const { name } = arm.variant;
  return {
    label:
      name.length > MAX_WHOLE_NAME_LENGTH
        ? name.replace(/\b(agent|select|history|layout)=/g, "").replaceAll(",", ", ")
        : name,
    remark: arm.overflowed ? "overflowed" : (priceMark(arm.variant, price) ?? arm.saving?.mark ?? false),
    amountsUsd: COST_PARTS.map(({ field }) => arm.variant.costs[price]?.breakdown[field] ?? 0),
  };
}

function costTable(name: string, price: number, arms: readonly Arm[]): Html {
  return table(`Projected at ${name}`, arms, [
    { header: "Strategy", cell: armName },
    { header: "With cache", cell: ({ variant }) => costCell(variant, price) },
    arms.length > 1 && {
      header: "Saving with cache",
      cell: ({ saving }) => savingCell(saving, saving?.byPrice[price]?.costWithCachePct),
    },
    { header: "No cache", cell: ({ variant }) => formatUsd(variant.costs[price]?.noCacheUsd ?? 0) },
    arms.length > 1 && {
      header: "Saving, no cache",
      cell: ({ saving }) => savingCell(saving, saving?.byPrice[price]?.costNoCachePct),
    },
    ...COST_PARTS.map(({ field, label }) => ({
      header: label,
      cell: ({ variant }: Arm) => formatUsd(variant.costs[price]?.breakdown[field] ?? 0),
    })),
  ]);
}

export async function costsSection({ prices }: Results, arms: readonly Arm[]): Promise<Html> {
  const charts = prices.map(async ({ name, cache }, price) => {
    const bars = arms.map((arm) => barOf(arm, price));
    const chart = await drawBars(`cost-${price}`, `cost of each strategy at ${name}`, bars);
    return figure(cache ? name : `${name} (no known cache rules, so priced without)`, chart);
  });
  return section("costs", "Cost for each provider", [
    paragraph([
      "Projected dollars for one trial, with each provider's prompt cache simulated from cold.",
      prices.length > 1 && " Each panel has its own scale.",
      arms.some(({ overflowed }) => overflowed) &&
        " Refused requests are not billed, so a strategy that overflowed looks cheaper than it is.",
    ]),
    costLegend(COST_PARTS),
    panels(await Promise.all(charts)),
    folded(
      "The figures, with and without cache",
      prices.map(({ name }, price) => costTable(name, price, arms)),
    ),
  ]);
}
