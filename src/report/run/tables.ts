import { atPrices } from "../../accounting/results/recommendation.ts";
import type { BilledUsage, Results, Variant } from "../../accounting/results/types.ts";
import { hasLoops, toolCallsOf } from "../../accounting/results/variant.ts";
import { formatCount, formatInterval, formatMean, formatPercent, formatUsd } from "../../core/format.ts";
import { OWN_PRICE } from "../../core/price-card.ts";
import { sum } from "../../core/sum.ts";
import { type Block, type Cell, inBands, type RowColumn, table } from "../document/document.ts";
import type { Arm } from "../html/arms.ts";
import { COST_PARTS } from "../html/charts/bars.ts";
import { costCell, hasRanges, labelOf, marked, NAME_COLUMN, withSaving } from "./words.ts";

const MAX_ARMS_OF_TWO_LINES = 3;
const PRICES_IN_A_TABLE = 4;
const PRICES_WITH_RANGES_IN_A_TABLE = 2;

const passOrFail = (passed: boolean, remark?: string): Cell =>
  passed ? { text: "PASS", tone: "pass" } : { text: "FAIL", tone: "fail", remark };

function smokeCell({ smokePassed, trials }: Variant): Cell {
  if (smokePassed === null) return "-";
  const failures = trials.filter((trial) => !trial.smokePassed).length;
  return passOrFail(smokePassed, trials.length > 1 ? `in ${failures} of ${trials.length}` : undefined);
}

function stepsCell({ variant, saving, overflowed }: Arm): Cell {
  return {
    text: `${formatMean(variant.stepsPassed)}/${variant.stepsTotal}`,
    remark: overflowed ? "overflowed" : (saving?.mark ?? undefined),
    tone: overflowed || saving?.didWorse ? "fail" : undefined,
  };
}

/** What passed, and the cost with cache at every price. Steps and cost come first, where a phone shows them. */
export function outcomeTables(arms: readonly Arm[], results: Results): Block[] {
  const { prices, variants } = results;
  const lead = results.run.ablation ? "What each technique contributes: projected" : "Projected";
  const against = arms.length > 1 ? `, against ${variants[0]?.name}` : "";
  const ranges = hasRanges(results) ? ", with 95% ranges" : "";
  const costs = prices.map(
    ({ name, pricedAs }, price): RowColumn<Arm> => ({
      header: pricedAs ? `${name}\n(assumed price)` : name,
      cell: (arm) => costCell(arm, results, price, "WithCache", " "),
    }),
  );
  return inBands(costs, ranges ? PRICES_WITH_RANGES_IN_A_TABLE : PRICES_IN_A_TABLE).map((band, at) =>
    at > 0
      ? table("The same, at more prices", arms, [NAME_COLUMN, ...band])
      : table(`${lead} cost with cache${against}${ranges}`, arms, [
          { ...NAME_COLUMN, cell: (arm) => labelOf(arm, results) },
          { header: "Steps", align: "left", cell: stepsCell },
          ...band,
          { header: "Overall", cell: ({ variant }) => passOrFail(variant.passed) },
          { header: "Smoke", cell: ({ variant }) => smokeCell(variant) },
        ]),
  );
}

/** The provider's own counts, beside what was projected at the first price. */
export function billedTable(arms: readonly Arm[], { prices, run }: Results): Block {
  const tokens = (header: string, field: keyof BilledUsage): RowColumn<Arm> => ({
    header,
    cell: ({ variant }) => formatCount(variant.billed?.[field] ?? 0),
  });
  const isAtOwnRates = [OWN_PRICE, run.model].includes(prices[0]?.name ?? "");
  return table("Billed for one trial, by the provider's own counts", arms, [
    NAME_COLUMN,
    {
      header: "Billed",
      cell: ({ variant, saving }) =>
        withSaving(formatUsd(variant.billed?.usd ?? 0), saving?.billed?.usdPct, saving?.billed?.usdInterval),
    },
    {
      header: isAtOwnRates ? "Projected" : `Projected at\n${prices[0]?.name}`,
      cell: ({ variant }) => formatUsd(variant.costs[0]?.withCacheUsd ?? 0),
    },
    {
      header: "Total\ntokens",
      cell: ({ variant: { billed }, saving }) =>
        withSaving(
          formatCount(billed ? billed.inputTokens + billed.outputTokens : 0),
          saving?.billed?.totalPct,
        ),
    },
    tokens("Cache\nreads", "cacheReadTokens"),
    tokens("Cache\nwrites", "cacheWriteTokens"),
    tokens("Output", "outputTokens"),
  ]);
}

export function tokenTable(arms: readonly Arm[], results: Results): Block {
  // Many arms get a line each, with the two main savings in columns of their own.
  const isCompact = arms.length > MAX_ARMS_OF_TWO_LINES && !hasRanges(results);
  // There is no room for four ranges, and a saving is not shown without its own.
  const ofParts = ({ saving }: Arm) => (isCompact || hasRanges(results) ? undefined : saving);
  const withItsSaving = (column: RowColumn<Arm>): RowColumn<Arm>[] => {
    const part = (field: "text" | "remark") => (arm: Arm) => {
      const cell = column.cell(arm);
      return (typeof cell === "string" ? { text: cell, remark: "" } : cell)[field] ?? "";
    };
    return isCompact
      ? [
          { ...column, cell: part("text") },
          { header: "Change", cell: part("remark") },
        ]
      : [column];
  };
  return table(`Tokens, and their cost with no cache at ${results.prices[0]?.name} prices`, arms, [
    { ...NAME_COLUMN, cell: (arm) => marked(labelOf(arm, results), arm.saving) },
    {
      header: "Input",
      cell: (arm) => withSaving(formatCount(arm.variant.inputTokens), ofParts(arm)?.inputPct),
    },
    {
      header: "Output",
      cell: (arm) =>
        withSaving(
          formatCount(arm.variant.outputTokens) + (arm.variant.outputCountedLocally ? "*" : ""),
          ofParts(arm)?.outputPct,
        ),
    },
    ...withItsSaving({
      header: "Total",
      cell: ({ variant, saving }) =>
        withSaving(formatCount(variant.totalTokens), saving?.totalPct, saving?.totalInterval),
    }),
    { header: "Cache-\neligible", cell: ({ variant }) => formatCount(variant.cacheEligibleTokens) },
    { header: "Cache-\nqualified", cell: ({ variant }) => formatCount(variant.cacheQualifiedTokens) },
    ...withItsSaving({ header: "Cost,\nno cache", cell: (arm) => costCell(arm, results, 0, "NoCache") }),
  ]);
}

const sharedRereads = ({ steps, trials }: Variant): number =>
  sum(steps, ({ rereadFiles }) => rereadFiles.filter((each) => each.alsoInBaseline).length) / trials.length;

/** What the agents did to get there. */
export function workTable(arms: readonly Arm[], { variants }: Results): Block {
  const figure = (header: string, format: (variant: Variant) => string): RowColumn<Arm> => ({
    header,
    cell: ({ variant }) => format(variant),
  });
  const rereadCell = ({ variant }: Arm): Cell => {
    const shared = sharedRereads(variant);
    const remark = shared > 0 ? `${formatMean(shared)} in the\nbaseline too` : undefined;
    return { text: formatMean(variant.rereads), remark };
  };
  const helperCell = ({ variant: { helperCalls, helperTokens } }: Arm): Cell => ({
    text: formatMean(helperCalls),
    remark: helperCalls > 0 ? `${formatCount(helperTokens)} tokens` : undefined,
  });
  const hasHelpers = variants.some(({ helperCalls }) => helperCalls > 0);
  const helpers = hasHelpers ? ". Helper calls are a strategy's own, such as for a summary" : "";
  return table(`Requests, and their sizes in tokens${helpers}`, arms, [
    { ...NAME_COLUMN, cell: ({ variant }) => variant.name },
    figure("Requests", ({ calls }) => formatMean(calls)),
    hasLoops(variants) && figure("Tool\ncalls", (variant) => formatMean(toolCallsOf(variant))),
    hasLoops(variants) && { header: "Re-reads", cell: rereadCell },
    hasHelpers && { header: "Helper\ncalls", cell: helperCell },
    figure("First\nrequest", ({ firstRequestTokens }) => formatCount(firstRequestTokens)),
    figure("Mean\nrequest", ({ inputTokens, calls }) => formatCount(inputTokens / (calls || 1))),
    figure("Largest\nrequest", ({ largestRequestTokens }) => formatCount(largestRequestTokens)),
    variants.some(({ providerInputTokens }) => providerInputTokens !== null) &&
      figure("Input by the\nprovider's count", ({ providerInputTokens: count }) =>
        count === null ? "n/a" : formatCount(count),
      ),
  ]);
}

/** The costs at the price with this index, and what makes up the one with cache. */
export function priceTable(arms: readonly Arm[], results: Results, price: number): Block {
  return table(atPrices([results.prices[price]?.name ?? ""], results), arms, [
    NAME_COLUMN,
    { header: "With cache", cell: (arm) => costCell(arm, results, price, "WithCache") },
    { header: "No cache", cell: (arm) => costCell(arm, results, price, "NoCache") },
    {
      header: "Per passed\nstep",
      cell: ({ variant }) => {
        const usd = variant.costs[price]?.perPassedStepUsd;
        return typeof usd === "number" ? formatUsd(usd) : "n/a";
      },
    },
    ...COST_PARTS.map(({ field, label }) => ({
      header: label.replace(" ", "\n"),
      cell: ({ variant }: Arm) => formatUsd(variant.costs[price]?.breakdown[field] ?? 0),
    })),
  ]);
}

export function trialsTable(arms: readonly Arm[], results: Results): Block {
  return table(results.run.trials > 1 ? "Across trials" : "In the one trial", arms, [
    NAME_COLUMN,
    { header: "Pass rate", cell: ({ variant }) => formatPercent(100 * variant.passRate) },
    arms.some(({ variant }) => variant.passRateInterval) && {
      header: "Pass rate,\n95% range",
      cell: ({ variant }) => formatInterval(variant.passRateInterval, 100),
    },
    {
      header: "Input tokens",
      cell: ({ variant, saving }) =>
        withSaving(formatCount(variant.inputTokens), saving?.inputPct, saving?.inputInterval),
    },
  ]);
}
