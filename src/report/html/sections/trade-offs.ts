import type { Results } from "../../../accounting/results/types.ts";
import { formatInterval, formatPercent, formatUsd } from "../../../core/format.ts";
import { isSampled } from "../../../core/sampling.ts";
import { verdictGrounds } from "../../shared-text.ts";
import { type Arm, armName, markedName } from "../arms.ts";
import { drawTradeOffs, type TradeOff, tradeOffsOf } from "../charts/trade-offs.ts";
import { figure, folded, legend, panels, paragraph, section, table, wrappable } from "../elements.ts";
import { type Content, type Html, html } from "../markup.ts";
import { costCell, savingCell } from "./answer.ts";

/** Why the trials are no sample that an interval could describe, if they are not. */
function whyNoIntervals({ run }: Results): string | undefined {
  if (!run.measuresModel) return "an offline run measures no model";
  if (run.trials === 1) return "there was one trial";
  return !isSampled(run) ? "at temperature 0, repeated trials are not new samples" : undefined;
}

function tradeOffTable(name: string, price: number, rows: readonly TradeOff[], withIntervals: boolean): Html {
  return table(`Projected at ${name}, with cache`, rows, [
    { header: "Strategy", cell: ({ arm }) => armName(arm) },
    { header: "Best trade-off", cell: ({ best }) => (best ? "yes" : "no") },
    { header: "Pass rate", cell: ({ arm }) => formatPercent(100 * arm.variant.passRate) },
    withIntervals && {
      header: "Pass rate, 95% interval",
      cell: ({ arm }) => formatInterval(arm.variant.passRateInterval, 100),
    },
    { header: "Cost", cell: ({ arm }) => costCell(arm.variant, price) },
    {
      header: "Per passed step",
      cell: ({ arm }) => {
        const usd = arm.variant.costs[price]?.perPassedStepUsd;
        return typeof usd === "number" ? formatUsd(usd) : "n/a";
      },
    },
    rows.length > 1 && {
      header: "Saving",
      cell: ({ arm: { saving } }) => savingCell(saving, saving?.byPrice[price]?.costWithCachePct),
    },
    rows.length > 1 &&
      withIntervals && {
        header: "Saving, 95% interval",
        cell: ({ arm: { saving } }) =>
          saving && formatInterval(saving.byPrice[price]?.costWithCacheInterval ?? null),
      },
  ]);
}

function verdictTable({ savings }: Results): Content {
  if (savings.length === 0) return undefined;
  return table(`Is it as correct as ${savings[0]?.baseline}? For this scenario and model only`, savings, [
    { header: "Strategy", cell: ({ variant }) => wrappable(variant) },
    {
      header: "Verdict",
      prose: true,
      cell: (saving) => html`<b>${saving.verdict}</b>: ${verdictGrounds(saving)}`,
    },
  ]);
}

export async function tradeOffsSection(results: Results, arms: readonly Arm[]): Promise<Html> {
  const noIntervals = whyNoIntervals(results);
  const byPrice = results.prices.map(({ name }, price) => ({ name, rows: tradeOffsOf(arms, price) }));
  const charts = byPrice.map(async ({ name, rows }) =>
    figure(`Pass rate and cost at ${name}`, await drawTradeOffs(name, rows, !noIntervals)),
  );
  return section("trade-offs", "Cost against pass rate", [
    paragraph([
      "Up and to the left is better. A ring marks a best trade-off: in this run, no other strategy beat it on cost, ",
      "steps or smoke test without doing worse on another. ",
      arms.some(({ overflowed, variant }) => overflowed || variant.passRate === 0) &&
        "A strategy that overflowed or passed nothing gets no ring. ",
      noIntervals
        ? `There are no intervals, as ${noIntervals}.`
        : "Lines are 95% intervals of the pass rate; more trials narrow them.",
    ]),
    legend([
      ...arms.filter(({ featured }) => featured).map(markedName),
      html`<span class="ring"></span>Best trade-off`,
    ]),
    panels(await Promise.all(charts)),
    verdictTable(results),
    folded(
      "The figures",
      byPrice.map(({ name, rows }, price) => tradeOffTable(name, price, rows, !noIntervals)),
    ),
  ]);
}
