import { contributionsOf } from "../accounting/results/ablation.ts";
import { PRICE_PROBLEMS } from "../accounting/results/candidates.ts";
import type { Results, Saving, Variant } from "../accounting/results/types.ts";
import { hasOverflowed, toolCallsOf } from "../accounting/results/variant.ts";
import { formatCount, formatInterval, formatMean, formatPercent, formatUsd } from "../core/format.ts";
import { type Column, renderTable } from "./table.ts";
import { priceMark } from "./terms.ts";

const columnsOf = (first: string, ...figures: string[]): Column[] => [
  { header: first, align: "left", spills: true },
  ...figures.map((header) => ({ header })),
];

const passOrFail = (passed: boolean | null): string => (passed === null ? "-" : passed ? "PASS" : "FAIL");

const perPassedStep = (usd: number | null | undefined): string =>
  typeof usd === "number" ? formatUsd(usd) : "n/a";

const marked = (name: string, saving: Saving | undefined): string =>
  saving?.mark ? `${name} (${saving.mark})` : name;

/** What must be said under a saving that was not earned at equal correctness. */
function warningOn(saving: Saving, variant: Variant): string | undefined {
  const { mark, parityNote, didWorse, stepsCompared, baseline } = saving;
  const scope =
    stepsCompared < variant.stepsTotal
      ? `the saving covers only the first ${formatMean(stepsCompared)} steps`
      : "";
  if (!mark) return undefined;
  if (scope && !didWorse && !hasOverflowed(variant)) return `${scope}, as ${baseline} then overflowed`;
  return [
    parityNote
      ? `not like for like: ${parityNote}`
      : `${mark} that ${baseline} passed, though it gained others`,
    scope,
  ]
    .filter(Boolean)
    .join("; ");
}

function variantRow(variant: Variant): string[] {
  return [
    variant.name,
    formatCount(variant.inputTokens),
    formatCount(variant.outputTokens) + (variant.outputCountedLocally ? "*" : ""),
    formatCount(variant.totalTokens),
    formatCount(variant.cacheEligibleTokens),
    formatCount(variant.cacheQualifiedTokens),
    formatUsd(variant.costs[0]?.noCacheUsd ?? 0),
    formatUsd(variant.costs[0]?.withCacheUsd ?? 0),
    `${formatMean(variant.stepsPassed)}/${variant.stepsTotal}`,
    passOrFail(variant.passed),
    passOrFail(variant.smokePassed),
  ];
}

export function mainTable({ variants, savings }: Results, width: number): string {
  const rows = variants.flatMap((variant) => {
    const saving = savings.find((each) => each.variant === variant.name);
    const problem = variant.costs[0]?.problem;
    const own = [
      variantRow(variant),
      ...(problem
        ? [[`  ${problem === "breakpoints" ? "" : "not a real cost: "}it ${PRICE_PROBLEMS[problem].clause}`]]
        : []),
    ];
    if (!saving || saving.stepsCompared === 0) return own;
    const warning = warningOn(saving, variant);
    const tokens = [saving.inputPct, saving.outputPct, saving.totalPct].map(formatPercent);
    const costs = [saving.costNoCachePct, saving.costWithCachePct].map(formatPercent);
    return [...own, ["  saving", ...tokens, "", "", ...costs], ...(warning ? [[`  ${warning}`]] : [])];
  });
  const tokenHeaders = [
    "input\ntokens",
    "output\ntokens",
    "total\ntokens",
    "cache-\neligible",
    "cache-\nqualified",
  ];
  return renderTable(
    columnsOf("variant", ...tokenHeaders, "cost, no\ncache", "cost with\ncache", "steps", "overall", "smoke"),
    rows,
    width,
  );
}

/** What the agents did to get there. */
export function workTable({ variants }: Results, width: number): string {
  const rows = variants.map((variant) => [
    variant.name,
    ...[variant.calls, toolCallsOf(variant), variant.rereads].map(formatMean),
    ...[
      variant.inputTokens,
      variant.firstRequestTokens,
      variant.inputTokens / (variant.calls || 1),
      variant.largestRequestTokens,
    ].map(formatCount),
  ]);
  const headers = [
    "requests",
    "tool\ncalls",
    "re-reads",
    "input\ntokens",
    "first\nrequest",
    "mean\nrequest",
    "largest\nrequest",
  ];
  return renderTable(columnsOf("variant", ...headers), rows, width);
}

/** The costs at the price with this index. */
export function priceTable({ variants, savings }: Results, price: number, width: number): string {
  const rows = variants.map((variant) => {
    const { name, costs } = variant;
    const [cost, mark] = [costs[price], priceMark(variant, price)];
    const saving = savings.find(({ variant, stepsCompared }) => variant === name && stepsCompared > 0);
    const percents = saving?.byPrice[price];
    return [
      marked(name, saving) + (mark ? ` (${mark})` : ""),
      formatUsd(cost?.noCacheUsd ?? 0),
      percents ? formatPercent(percents.costNoCachePct) : "",
      formatUsd(cost?.withCacheUsd ?? 0),
      percents ? formatPercent(percents.costWithCachePct) : "",
      perPassedStep(cost?.perPassedStepUsd),
    ];
  });
  return renderTable(
    columnsOf("variant", "no cache", "saving", "with cache", "saving", "per passed step"),
    rows,
    width,
  );
}

export function trialsTable({ variants, savings }: Results, width: number): string {
  const rows = variants.flatMap(({ name, passRate, passRateInterval, costs }) => {
    const saving = savings.find(({ variant }) => variant === name);
    const percents = saving ? [saving.totalPct, saving.costNoCachePct, saving.costWithCachePct] : [];
    const intervals = saving
      ? [saving.totalInterval, saving.costNoCacheInterval, saving.costWithCacheInterval]
      : [];
    return [
      [
        marked(name, saving),
        perPassedStep(costs[0]?.perPassedStepUsd),
        ...[100 * passRate, ...percents].map(formatPercent),
      ],
      [
        "  95% range",
        "",
        formatInterval(passRateInterval, 100),
        ...intervals.map((interval) => formatInterval(interval)),
      ],
    ];
  });
  const headers = [
    "cost per\npassed step",
    "pass rate",
    "saving in\ntotal tokens",
    "saving,\nno cache",
    "saving\nwith cache",
  ];
  return renderTable(columnsOf("variant", ...headers), rows, width);
}

export function ablationTable(results: Results, width: number): string {
  const rows = contributionsOf(results).map(({ technique, saving, stepsChange }) => [
    marked(technique, saving),
    ...[saving.totalPct, saving.costNoCachePct, saving.costWithCachePct].map(formatPercent),
    stepsChange,
  ]);
  const headers = [
    "saving in\ntotal tokens",
    "saving,\nno cache",
    "saving\nwith cache",
    "change in\nsteps passed",
  ];
  return renderTable(columnsOf("technique", ...headers), rows, width);
}
