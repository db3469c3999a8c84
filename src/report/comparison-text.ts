import type { Comparison, VariantComparison } from "../accounting/results/compare.ts";
import { formatChange, formatMean, formatPercent, formatUsd } from "../core/format.ts";
import { oneLine, plural, printable } from "../core/text.ts";
import { renderTable, wrapText } from "./table.ts";

const HEADERS = ["variant", "steps passed", "correctness", "projected cost", "change", "cost"];

function rowsOf(variants: readonly VariantComparison[]): string[][] {
  return variants.map(({ name, correctness, cost }) => [
    name,
    `${formatMean(correctness.base)} to ${formatMean(correctness.new)} of ${correctness.stepsTotal}`,
    correctness.verdict,
    `${formatUsd(cost.baseUsd)} to ${formatUsd(cost.newUsd)}`,
    formatChange(cost.increasePct),
    cost.verdict,
  ]);
}

function behaviourNote({ name, behaviour: { pValue, changed } }: VariantComparison): string {
  const changes = changed
    .map((each) => `${each.measure} ${formatMean(each.base)} to ${formatMean(each.new)}`)
    .join(", ");
  const test = pValue === null ? "" : ` (permutation test, p = ${pValue.toFixed(4)})`;
  return changes
    ? `Behaviour of ${name} changed${test}: ${changes}.`
    : `Behaviour of ${name}: no clear change${test}.`;
}

function smokeNote({ name, correctness: { smoke } }: VariantComparison): string[] {
  if (!smoke || smoke.base === smoke.new) return [];
  return [
    `The smoke test of ${name} went from passing in ${formatPercent(100 * smoke.base)} of trials to ${formatPercent(100 * smoke.new)}.`,
  ];
}

function partsOf({
  verdict,
  base,
  new: next,
  price,
  gate,
  variants,
  notes,
}: Comparison): [string, string[], string] {
  const limit = `${gate.maxCostIncreasePct}%`;
  const failures = variants.flatMap(({ name, correctness, cost, newlyBroken }) => [
    ...newlyBroken.map(
      ({ rule, steps }) => `${name} newly breaks the rule ${rule} in ${oneLine(steps.join(", "), 200)}`,
    ),
    ...(correctness.verdict === "fail" ? [`${name} is less correct`] : []),
    ...(cost.verdict === "fail" ? [`${name} costs over ${limit} more`] : []),
  ]);
  const within = base.measuresModel ? ` by more than ${gate.margin} of the steps` : "";
  const closing = {
    pass: `Pass: no variant is less correct${within}, or costs over ${limit} more.`,
    fail: `Fail: ${failures.join("; ")}.`,
    inconclusive:
      "Inconclusive: these trials cannot tell. Run more on both sides, at a temperature above 0, or widen --margin.",
  }[verdict];
  const title = `${base.scenario} on ${base.model}: ${plural(base.trials, "trial")} of the base against ${next.trials}, with cache, at the base's ${price} rates`;
  return [title, [...variants.flatMap(smokeNote), ...variants.map(behaviourNote), ...notes], closing];
}

export function renderComparison(comparison: Comparison, width: number): string {
  const [title, notes, closing] = partsOf(comparison);
  const columns = HEADERS.map((header, index) =>
    index === 0 ? { header, align: "left" as const, spills: true } : { header },
  );
  const table = renderTable(columns, rowsOf(comparison.variants), width);
  return [
    wrapText(title, width),
    table,
    wrapText(notes.join("\n"), width, "    "),
    wrapText(closing, width),
  ].join("\n\n");
}

/** Keeps names from becoming markup, links or mentions in a pull request. */
function asMarkdown(text: string): string {
  return printable(oneLine(text, 2000))
    .replace(/[\\`*_[\]|~$#!]/g, "\\$&")
    .replace(/[&<>]/g, (character) => `&#${character.charCodeAt(0)};`)
    .replace(/@|:(?=\/\/)/g, "$&&#8203;");
}

export function comparisonMarkdown(comparison: Comparison): string {
  const [title, notes, closing] = partsOf(comparison);
  const line = (cells: readonly string[]): string => `| ${cells.map(asMarkdown).join(" | ")} |`;
  return [
    `### token-bench: ${comparison.verdict}`,
    `**${asMarkdown(closing)}**`,
    asMarkdown(title),
    [line(HEADERS), "|---|--:|---|--:|--:|---|", ...rowsOf(comparison.variants).map(line)].join("\n"),
    notes.map((note) => `- ${asMarkdown(note)}`).join("\n"),
  ].join("\n\n");
}
