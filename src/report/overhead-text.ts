import type { OverheadCost } from "../analysis/overhead-cost.ts";
import type { Part } from "../conversation/itemise.ts";
import { formatCount, formatPercent, formatUsd } from "../core/format.ts";
import { sum } from "../core/sum.ts";
import { plural } from "../core/text.ts";
import { renderTable, wrapText } from "./table.ts";

/** How the total compares with an earlier one. */
export interface Growth {
  /** The earlier total. */
  readonly totalTokens: number;
  readonly growthPct: number;
  readonly maxGrowthPct: number;
  /** Null where a server that did not start leaves it open. */
  readonly passed: boolean | null;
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
  readonly parts: readonly (Part & { readonly usd?: number | undefined })[];
  /** With `--like`. */
  readonly cost: OverheadCost | undefined;
  readonly baseline: Growth | undefined;
  /** MCP servers that the repo sets up, and of which the request holds nothing. */
  readonly unstartedServers: readonly string[];
  readonly notes: readonly string[];
}

const SHOWN_PARTS = 18;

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
    `${passed === null ? "Undecided: without the MCP servers that did not start," : passed ? "Pass:" : "Fail:"} the total is ${formatPercent(Math.abs(growthPct))} ${growthPct < 0 ? "below" : "above"} ` +
    `the baseline's ${formatCount(totalTokens)} tokens, and may grow by ${maxGrowthPct}%.`;
  const table = rows.length > 0 ? [renderTable([...LABELS, { header: "change" }], rows, width)] : [];
  return [...table, wrapText(verdict, width)];
}

export function renderOverhead(overhead: Overhead, width: number, all = false): string {
  const { agent, agentVersion, model, encoding, totalTokens, parts, cost, baseline, notes } = overhead;
  const largest = parts.toSorted((a, b) => b.tokens - a.tokens);
  // What the repo adds is what a user can change, so it is shown however small.
  const shown = largest.filter(
    ({ kind }, at) => all || at < SHOWN_PARTS || kind === "mcp" || kind === "instructions",
  );
  const rest = largest.filter((part) => !shown.includes(part));
  const others = {
    kind: "",
    name: `${rest.length} more (--all)`,
    tokens: sum(rest, ({ tokens }) => tokens),
    usd: sum(rest, ({ usd = 0 }) => usd),
  };
  const rows = [...shown, ...(rest.length > 0 ? [others] : [])].map(({ kind, name, tokens, usd = 0 }) => [
    kind,
    name,
    formatCount(tokens),
    formatPercent((100 * tokens) / totalTokens),
    formatUsd(usd),
  ]);
  const dollars = cost
    ? ` Over the ${plural(cost.requests, "request")} in your logs, from ${cost.from} to ${cost.to}, that is a projected ${formatUsd(cost.usd)}.`
    : "";
  const who = [agent, agentVersion, model && `on ${model}`].filter(Boolean).join(" ");
  const counting = `Tokens are counted locally with ${encoding}, which is exact only for OpenAI's models.`;
  return [
    wrapText(
      `${who} sends ${formatCount(totalTokens)} tokens with every request, before any work.${dollars}`,
      width,
    ),
    renderTable(
      [...LABELS, { header: "tokens" }, { header: "share" }, ...(cost ? [{ header: "cost" }] : [])],
      rows,
      width,
    ),
    [...notes, counting].map((note) => wrapText(note, width, "    ")).join("\n"),
    ...(baseline ? renderGrowth(baseline, width) : []),
  ].join("\n\n");
}
