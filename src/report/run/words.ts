import { PRICE_PROBLEMS } from "../../accounting/results/candidates.ts";
import { changeInWords, rangeInWords } from "../../accounting/results/change-words.ts";
import type { Interval, Results, Saving, Variant } from "../../accounting/results/types.ts";
import { DEFAULT_CACHE_MIN_PREFIX } from "../../core/defaults.ts";
import { formatCount, formatUsd } from "../../core/format.ts";
import type { Cell, RowColumn } from "../document/document.ts";
import type { Arm } from "../html/arms.ts";

/** What a full screen gives up last comes first. */
export const RANK = { warning: 1, firstFailures: 2, terms: 3, strategies: 4, failure: 5 } as const;

export const hasRanges = ({ savings }: Results): boolean =>
  savings.some(({ totalInterval }) => totalInterval);

/** A saving never stands without the warning that it was not earned at equal correctness. */
export const marked = (name: string, saving: Saving | undefined): Cell =>
  saving?.mark ? { text: name, remark: saving.mark, tone: saving.didWorse ? "fail" : undefined } : name;

/** In an ablation, an arm is called by what it changed. */
export function labelOf({ variant, index }: Arm, { run, variants: [baseline] }: Results): string {
  if (!run.ablation || index === 0) return variant.name;
  const changed = variant.recipe.split(",").filter((part) => !baseline?.recipe.split(",").includes(part));
  if (changed.length === 1) return `${changed[0]} alone`;
  return variant.name.includes("=") ? "all together" : `all together: ${variant.name}`;
}

export const NAME_COLUMN: RowColumn<Arm> = {
  header: "Strategy",
  spills: true,
  cell: ({ variant, saving }) => marked(variant.name, saving),
};

/** "41.8% less", over its range where the trials give one. */
const savingLines = (percent: number, interval: Interval, rangeBreak = "\n"): string =>
  changeInWords(percent) + (interval ? `\n(${rangeInWords(interval, rangeBreak)})` : "");

export const withSaving = (text: string, percent: number | undefined, interval: Interval = null): Cell =>
  percent === undefined ? text : { text, remark: savingLines(percent, interval) };

/** The few words that must stand beside an arm's dollars at one price. */
export function priceMark({ costs }: Variant, price: number): string | undefined {
  const problem = costs[price]?.problem;
  return problem ? PRICE_PROBLEMS[problem].mark : undefined;
}

/** An arm's dollars at one price, over their saving. Against a model with no price there is none. */
export function costCell(
  { variant, saving }: Arm,
  { variants: [baseline] }: Results,
  price: number,
  kind: "WithCache" | "NoCache",
  rangeBreak?: string,
): Cell {
  const cost = variant.costs[price];
  const isPriced = [baseline, variant].every((each) => each?.costs[price]?.problem !== "unpriced");
  const saved = isPriced && saving?.byPrice[price];
  const remarks = [
    saved && savingLines(saved[`cost${kind}Pct`], saved[`cost${kind}Interval`], rangeBreak),
    priceMark(variant, price),
  ];
  return {
    text: formatUsd((kind === "WithCache" ? cost?.withCacheUsd : cost?.noCacheUsd) ?? 0),
    remark: remarks.filter(Boolean).join("\n"),
  };
}

/** The words of the first two tables, each with a plain phrase. */
export function termsOf({ variants, run }: Results): string {
  const minimum = formatCount(run.settings.cacheMinPrefix ?? DEFAULT_CACHE_MIN_PREFIX);
  const terms = [
    "Cache-eligible: input that repeats the start of the previous request",
    `cache-qualified: that input, where it reaches ${minimum} tokens`,
    variants.some(({ smokePassed }) => smokePassed !== null) && "smoke: a last test of the finished repo",
    variants.some(({ outputCountedLocally }) => outputCountedLocally) && "*: counted here, not by a provider",
    variants.some(({ steps }) => steps.some(({ overflow }) => overflow)) &&
      "overflow: a request too long for the model",
  ];
  return `${terms.filter(Boolean).join("; ")}.`;
}
