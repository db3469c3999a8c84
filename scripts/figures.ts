import type { Results, Saving, Variant } from "../src/accounting/results/types.ts";
import { formatCount, formatMean, formatPercent, formatUsd } from "../src/core/format.ts";
import { mainTable, trialsTable } from "../src/report/run-tables.ts";
import { renderRun } from "../src/report/run-text.ts";

const WIDTH = 100;

const fenced = (text: string): string => `\`\`\`text\n${text}\n\`\`\``;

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

const change = (savingPct: number): string =>
  `${formatPercent(Math.abs(savingPct))} ${savingPct < 0 ? "more" : "less"}`;

/** Every variant's tokens, costs and steps, with its change against the baseline. */
export function variantsTable({ variants, savings, prices }: Results): string {
  const rows = variants.map(({ name, totalTokens, costs, stepsPassed, stepsTotal }) => {
    const saving = savings.find(({ variant }) => variant === name);
    const against = (figure: string, percent: number | undefined): string =>
      percent === undefined ? figure : `${figure} (${change(percent)})`;
    return [
      `\`${name}\``,
      against(formatCount(totalTokens), saving?.totalPct),
      ...costs.map((cost, price) =>
        against(formatUsd(cost.withCacheUsd), saving?.byPrice[price]?.costWithCachePct),
      ),
      `${formatMean(stepsPassed)} of ${stepsTotal}`,
    ];
  });
  return markdownTable(["Strategy", "Tokens", ...prices.map(({ name }) => name), "Steps passed"], rows);
}

/** One variant against each of several baselines, from the same run. */
export function againstBaselines(name: string, reports: readonly Results[]): string {
  const rows = reports.map(({ savings, variants }) => {
    const { stepsPassed, stepsTotal } = variants.find((variant) => variant.name === name) as Variant;
    const { baseline, totalPct, byPrice, parityNote } = savings.find(
      ({ variant }) => variant === name,
    ) as Saving;
    return [
      `\`${baseline}\``,
      change(totalPct),
      ...byPrice.map(({ costWithCachePct }) => change(costWithCachePct)),
      parityNote ? `no: ${parityNote}` : `yes, with ${formatMean(stepsPassed)} of ${stepsTotal} steps passed`,
    ];
  });
  return markdownTable(
    [`\`${name}\` against`, "Tokens", ...(reports[0]?.prices ?? []).map((price) => price.name), "At parity"],
    rows,
  );
}

const titleOf = (results: Results): string => renderRun(results, WIDTH).split("\n")[0] ?? "";

export const runTable = (results: Results): string =>
  fenced(`${titleOf(results)}\n\n${mainTable(results, WIDTH)}`);

export function verdictFigure(results: Results): string {
  const verdicts = results.savings.map(
    ({ variant, verdict, verdictReason }) => `Verdict on \`${variant}\`: **${verdict}** (${verdictReason}).`,
  );
  return [
    fenced([titleOf(results), mainTable(results, WIDTH), trialsTable(results, WIDTH)].join("\n\n")),
    ...verdicts,
  ].join("\n\n");
}

/** A run's table, and who is to blame for its failures. */
export function blameFigure(results: Results): string {
  const lines = results.variants.map(({ name, steps }) => {
    const failed = steps.filter(({ passed }) => !passed);
    const lacking = failed.filter(({ needsMet }) => needsMet === false);
    const unmeetable = lacking.filter(({ needsUnmeetable }) => needsUnmeetable).length;
    return (
      `\`${name}\` failed ${failed.length} steps. In ${failed.filter(({ needsMet }) => needsMet).length} the model had what it needed and got it wrong, ` +
      `in ${lacking.length - unmeetable} the strategy had left it out, and in ${unmeetable} an earlier step had failed to make it.`
    );
  });
  return [runTable(results), ...lines].join("\n\n");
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
    const outcome = savingPct < 0 ? `**${change(savingPct)}**` : change(savingPct);
    return [`${prices[price]?.name}`, primary, `${turns}`, ...[full, mask, aware].map(formatUsd), outcome];
  });
  return markdownTable(
    ["Priced as", "Primary price", "N", "`full`", "`mask:N`", "`cache-aware:N`", "Against the cheaper"],
    rows,
  );
}
