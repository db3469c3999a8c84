import type { Results } from "../../accounting/results/types.ts";
import { formatCount } from "../../core/format.ts";
import { isSampled } from "../../core/sampling.ts";
import { type Blocks, chart, group, inBands, markup, table, text } from "../document/document.ts";
import { type Arm, markedName } from "../html/arms.ts";
import { type Bar, COST_PARTS, costLegend, drawBars } from "../html/charts/bars.ts";
import { drawTokens, panelsOf, stepCurve } from "../html/charts/tokens.ts";
import { drawTradeOffs, tradeOffsOf } from "../html/charts/trade-offs.ts";
import { legend } from "../html/elements.ts";
import { html } from "../html/markup.ts";
import { priceTable, trialsTable, workTable } from "./tables.ts";
import { priceMark } from "./words.ts";

/** A longer recipe is shown by its parts alone, so that its end is not cut off. */
const MAX_WHOLE_NAME_LENGTH = 32;
const ARMS_IN_A_TABLE = 5;

const howToRead = (...sentences: (string | false)[]): Blocks =>
  text(sentences.filter(Boolean).join(" "), { only: "page" });

const featuredNames = (arms: readonly Arm[]) => arms.filter(({ featured }) => featured).map(markedName);

export function tokenBlocks(arms: readonly Arm[], results: Results): Blocks {
  const { stepIds } = results.run;
  const curves = arms.map((arm) => stepCurve(arm, stepIds));
  const others = arms.filter(({ featured }) => !featured).length;
  const byStep = inBands(curves, ARMS_IN_A_TABLE).map((band) =>
    table(
      "Input tokens at each step",
      [...stepIds.keys()],
      [
        { header: "Step", cell: (step) => `${step + 1}. ${stepIds[step]}` },
        ...band.map(({ arm, tokens }) => ({
          header: arm.variant.name,
          cell: (step: number) => {
            const count = tokens[step];
            return typeof count === "number" ? formatCount(count) : "overflow";
          },
        })),
      ],
      { only: "page" },
    ),
  );
  return [
    howToRead(
      "A rising line means that each step sends more than the one before. Helper calls count in their step.",
      arms.some(({ overflowed }) => overflowed) &&
        "A step's mean leaves out the trials in which it overflowed, and a line stops where all did.",
    ),
    markup(() => legend([...featuredNames(arms), ...(others > 0 ? [`${others} more in grey`] : [])])),
    group(
      { layout: "panels" },
      panelsOf(curves).map((panel) => chart(panel.title, () => drawTokens(panel))),
    ),
    group({ title: "The figures", layout: "folded" }, byStep),
    workTable(arms, results),
  ];
}

function barOf({ variant, overflowed, saving }: Arm, price: number): Bar {
  const { name, costs } = variant;
  return {
    label:
      name.length > MAX_WHOLE_NAME_LENGTH
        ? name.replace(/\b(agent|select|history|layout)=/g, "").replaceAll(",", ", ")
        : name,
    remark: overflowed ? "overflowed" : (priceMark(variant, price) ?? saving?.mark ?? false),
    amountsUsd: COST_PARTS.map(({ field }) => costs[price]?.breakdown[field] ?? 0),
  };
}

export function costBlocks(arms: readonly Arm[], results: Results): Blocks {
  const { prices } = results;
  const charts = prices.map(({ name, cache }, price) => {
    const bars = arms.map((arm) => barOf(arm, price));
    return chart(cache ? name : `${name} (no known cache rules, so priced without)`, () =>
      drawBars(`cost-${price}`, `cost of each strategy at ${name}`, bars),
    );
  });
  return [
    howToRead(
      "Projected dollars for one trial, with each provider's prompt cache simulated from cold.",
      prices.length > 1 && "Each panel has its own scale.",
      arms.some(({ overflowed }) => overflowed) &&
        "Refused requests are not billed, so a strategy that overflowed looks cheaper than it is.",
    ),
    markup(() => costLegend(COST_PARTS)),
    group({ layout: "panels" }, charts),
    group(
      { title: "The figures, with and without cache", layout: "folded" },
      prices.map((_, price) => priceTable(arms, results, price)),
    ),
  ];
}

/** Why the trials are no sample that a range could describe, if they are not. */
function whyNoRanges({ run }: Results): string | undefined {
  if (!run.measuresModel) return "an offline run measures no model";
  if (run.trials === 1) return "there was one trial";
  return isSampled(run) ? undefined : "at temperature 0, repeated trials are not new samples";
}

export function tradeOffBlocks(arms: readonly Arm[], results: Results): Blocks {
  const noRanges = whyNoRanges(results);
  const charts = results.prices.map(({ name }, price) =>
    chart(`Pass rate and cost at ${name}`, () => drawTradeOffs(name, tradeOffsOf(arms, price), !noRanges)),
  );
  return [
    howToRead(
      "Up and to the left is better. A ring means that no other strategy beat this one on cost, steps or smoke test",
      "without doing worse on another; it may still be ruled out above.",
      arms.some(({ overflowed, variant }) => overflowed || variant.passRate === 0) &&
        "A strategy that overflowed or passed nothing gets no ring.",
      noRanges
        ? `There are no ranges, as ${noRanges}.`
        : "Lines are 95% ranges of the pass rate; more trials narrow them.",
    ),
    markup(() => legend([...featuredNames(arms), html`<span class="ring"></span>Unbeaten`])),
    group({ layout: "panels" }, charts),
    group(
      { title: "The figures", layout: "folded", only: results.run.trials > 1 ? undefined : "page" },
      trialsTable(arms, results),
    ),
  ];
}
