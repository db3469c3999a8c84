import { changeInWords, rangeInWords } from "../src/accounting/results/change-words.ts";
import type { Interval, Results, Saving, Variant } from "../src/accounting/results/types.ts";
import { toolCallsOf } from "../src/accounting/results/variant.ts";
import { formatCount, formatMean, formatUsd } from "../src/core/format.ts";

/** Padded as Biome formats a table, so that generated docs pass the linter. Figures go right. */
function markdownTable(headers: readonly string[], rows: readonly (readonly string[])[]): string {
  const widths = headers.map((header, index) =>
    Math.max("--:".length, header.length, ...rows.map((row) => row[index]?.length ?? 0)),
  );
  const line = (cells: readonly string[]): string => {
    const padded = widths.map((width, index) => (cells[index] ?? "")[index ? "padStart" : "padEnd"](width));
    return `| ${padded.join(" | ")} |`;
  };
  const rule = widths.map((width, index) => (index ? ":" : "-").padStart(width, "-"));
  return [headers, rule, ...rows].map(line).join("\n");
}

type Extra = readonly [header: string, figure: (variant: Variant) => number];

/** Every variant's tokens, costs and steps, with its change against the baseline. */
export function variantsTable({ variants, savings, prices }: Results, extras: readonly Extra[] = []): string {
  const rows = variants.map((variant) => {
    const { name, totalTokens, costs, stepsPassed, stepsTotal } = variant;
    const saving = savings.find((each) => each.variant === name);
    const against = (figure: string, percent: number | undefined, range?: Interval): string =>
      percent === undefined
        ? figure
        : `${figure} (${changeInWords(percent)}${range ? `; likely ${rangeInWords(range)}` : ""})`;
    return [
      `\`${name}\`${saving?.mark ? ` **(${saving.mark})**` : ""}`,
      `${formatMean(stepsPassed)} of ${stepsTotal}`,
      ...extras.map(([, figure]) => formatMean(figure(variant))),
      against(formatCount(totalTokens), saving?.totalPct),
      ...costs.map((cost, price) =>
        against(
          formatUsd(cost.withCacheUsd),
          saving?.byPrice[price]?.costWithCachePct,
          saving?.byPrice[price]?.costWithCacheInterval,
        ),
      ),
    ];
  });
  const headers = ["Strategy", "Steps passed", ...extras.map(([header]) => header), "Tokens"];
  return markdownTable([...headers, ...prices.map(({ name }) => name)], rows);
}

export const loopTable = (results: Results): string =>
  variantsTable(results, [
    ["Requests", ({ calls }) => calls],
    ["Tool calls", toolCallsOf],
    ["Re-reads", ({ rereads }) => rereads],
  ]);

/** One variant against each of several baselines, from the same run, in one or more scenarios. */
export function againstBaselines(name: string, reports: readonly Results[]): string {
  const rows = reports.map(({ savings, variants, run }) => {
    const { stepsPassed, stepsTotal } = variants.find((variant) => variant.name === name) as Variant;
    const { baseline, totalPct, byPrice, mark } = savings.find(({ variant }) => variant === name) as Saving;
    return [
      `\`${baseline}\` on \`${run.scenario}\``,
      changeInWords(totalPct),
      ...byPrice.map(({ costWithCachePct }) => changeInWords(costWithCachePct)),
      `${formatMean(stepsPassed)} of ${stepsTotal}${mark ? ` **(${mark})**` : ""}`,
    ];
  });
  return markdownTable(
    [
      `\`${name}\` against`,
      "Tokens",
      ...(reports[0]?.prices ?? []).map((price) => price.name),
      "Steps passed",
    ],
    rows,
  );
}

/** The steps that each variant passed on a real model, for the README. */
export function passedSentence({ variants, run }: Results): string {
  const passed = variants.map(({ name, stepsPassed }) => `\`${name}\` ${formatMean(stepsPassed)}`);
  return `On [a small real model](docs/real-runs.md), the steps passed of ${run.stepIds.length} were: ${passed.join(", ")}.`;
}

/** Which steps each variant failed, how often, and from what cause. */
export function blameLines({ variants, run }: Results): string {
  const lines = variants.flatMap(({ name, steps }) => {
    const named = run.stepIds.flatMap((id) => {
      const causes = steps.flatMap((step) => (step.id === id && step.cause) || []);
      const why = [...new Set(causes)].join(", ");
      return causes.length > 0 ? `\`${id}\` (${causes.length} of ${run.trials}: ${why})` : [];
    });
    return named.length > 0 ? [`- \`${name}\` failed ${named.join(", ")}.`] : [];
  });
  return lines.join("\n");
}

/** Each case is a run that holds `full`, `mask:N` and `cache-aware:N`, and the index of the price to read. */
export function cacheAwareTable(
  cases: readonly (readonly [run: Results, price: number, turns: number])[],
): string {
  const rows = cases.map(([{ variants, prices }, price, turns]) => {
    const [full = 0, mask = 0, aware = 0] = ["full", `mask:${turns}`, `cache-aware:${turns}`].map(
      (part) =>
        variants.find(({ recipe }) => recipe.includes(`history=${part},`))?.costs[price]?.withCacheUsd,
    );
    const savingPct = 100 * (1 - aware / Math.min(full, mask));
    const primary = price === 0 ? "the same" : `${prices[0]?.name}`;
    const outcome = savingPct < 0 ? `**${changeInWords(savingPct)}**` : changeInWords(savingPct);
    return [`${prices[price]?.name}`, primary, `${turns}`, ...[full, mask, aware].map(formatUsd), outcome];
  });
  return markdownTable(
    ["Priced as", "Primary price", "N", "`full`", "`mask:N`", "`cache-aware:N`", "Against the cheaper"],
    rows,
  );
}
