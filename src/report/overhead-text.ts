import type { Part } from "../conversation/itemise.ts";
import { formatCount, formatPercent } from "../core/format.ts";
import { renderTable, wrapText } from "./table.ts";

/** How the total compares with an earlier one. */
export interface Growth {
  /** The earlier total. */
  readonly totalTokens: number;
  readonly growthPct: number;
  readonly maxGrowthPct: number;
  readonly passed: boolean;
  /** The parts that differ, each with its difference in tokens. */
  readonly changes: readonly Part[];
}

/** What a program sends with every request. */
export interface Overhead {
  readonly agent: string;
  readonly agentVersion: string | undefined;
  /** As the request named it. */
  readonly model: string | undefined;
  readonly encoding: string;
  readonly totalTokens: number;
  readonly parts: readonly Part[];
  readonly baseline: Growth | undefined;
  readonly notes: readonly string[];
}

const LABELS = [
  { header: "kind", align: "left" },
  { header: "name", align: "left" },
] as const;

function renderGrowth(
  { totalTokens, growthPct, maxGrowthPct, passed, changes }: Growth,
  width: number,
): string[] {
  const rows = changes.map(({ kind, name, tokens }) => [
    kind,
    name,
    `${tokens > 0 ? "+" : ""}${formatCount(tokens)}`,
  ]);
  const verdict =
    `${passed ? "Pass" : "Fail"}: the total is ${formatPercent(Math.abs(growthPct))} ${growthPct < 0 ? "below" : "above"} ` +
    `the baseline's ${formatCount(totalTokens)} tokens, and may grow by ${maxGrowthPct}%.`;
  const table = rows.length > 0 ? [renderTable([...LABELS, { header: "change" }], rows, width)] : [];
  return [...table, wrapText(verdict, width)];
}

export function renderOverhead(overhead: Overhead, width: number): string {
  const { agent, agentVersion, model, encoding, totalTokens, parts, baseline, notes } = overhead;
  const rows = parts.map(({ kind, name, tokens }) => [
    kind,
    name,
    formatCount(tokens),
    formatPercent((100 * tokens) / totalTokens),
  ]);
  const who = [agent, agentVersion, model && `on ${model}`].filter(Boolean).join(" ");
  const counting = `Tokens are counted locally with ${encoding}, which is exact only for OpenAI's models.`;
  return [
    wrapText(`${who} sends ${formatCount(totalTokens)} tokens with every request, before any work.`, width),
    renderTable([...LABELS, { header: "tokens" }, { header: "share" }], rows, width),
    [...notes, counting].map((note) => wrapText(note, width, "    ")).join("\n"),
    ...(baseline ? renderGrowth(baseline, width) : []),
  ].join("\n\n");
}
