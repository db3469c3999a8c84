import type { Analysis, Spending } from "../../analysis/findings.ts";
import { formatPercent, formatUsd } from "../../core/format.ts";
import { sum } from "../../core/sum.ts";
import { plural } from "../../core/text.ts";
import { type Block, group, table } from "../document/document.ts";

// The names, shares and phrases that several sections of an analysis use.

/** Where one screen is too full, the last of these goes first. */
export const RANK = { first: 1, second: 2, third: 3, spare: 4 } as const;
/** Of a long table. */
export const FIRST_ROWS = 15;

const CLIENTS: Readonly<Record<string, string>> = {
  "claude-code": "Claude Code",
  codex: "Codex",
  "gemini-cli": "Gemini CLI",
  "copilot-cli": "Copilot CLI",
};

const CONTENT: Readonly<Partial<Record<Spending["kind"], string>>> = {
  prefix: "system prompt and tools",
  user: "your prompts",
  context: "text that the agent program adds",
  replies: "re-sent replies",
  unlogged: "re-sent thinking",
  output: "new replies",
  side: "background calls",
};

export const clientName = (client: string): string => CLIENTS[client] ?? client;
export const contentName = ({ kind, label }: Spending): string => CONTENT[kind] ?? label;
export const usdOf = (items: readonly { readonly usd: number }[]): number => sum(items, ({ usd }) => usd);

export interface Share {
  readonly label: string;
  readonly usd: number;
  readonly count: number;
}

/** The items added up by label, the most expensive first. */
export function sharesOf<Item extends { readonly usd: number }>(
  items: readonly Item[],
  labelOf: (item: Item) => string,
): Share[] {
  const shares = new Map<string, Share>();
  for (const item of items) {
    const label = labelOf(item);
    const { usd = 0, count = 0 } = shares.get(label) ?? {};
    shares.set(label, { label, usd: usd + item.usd, count: count + 1 });
  }
  return [...shares.values()].sort((a, b) => b.usd - a.usd);
}

export function largest(shares: readonly Share[], count: number): readonly Share[] {
  const rest = shares.slice(count);
  if (rest.length < 2) return shares;
  return [
    ...shares.slice(0, count),
    { label: "the rest", usd: usdOf(rest), count: sum(rest, (each) => each.count) },
  ];
}

type Priced = Pick<Analysis, "assumedPrices">;

export const assumedSentences = ({ assumedPrices }: Priced): string[] =>
  assumedPrices.map(
    ({ model, pricedAs }) =>
      `The price of ${model} is not known yet, and is assumed to be that of ${pricedAs}.`,
  );

export const markedModel = (model: string, { assumedPrices }: Priced): string =>
  assumedPrices.some((each) => each.model === model) ? `${model} (assumed price)` : model;

export const hasRecordedUsd = ({ sessions }: Analysis): boolean =>
  sessions.some(({ recordedUsd }) => recordedUsd !== null);

/** Where some model has no price, nothing is known to be free. */
export const costText = (usd: number, { sessions }: Analysis): string =>
  usd === 0 && sessions.some(({ unpricedRequests }) => unpricedRequests > 0) ? "no price" : formatUsd(usd);

export const breakEvenSentence = (pct: number): string =>
  `You would save nothing if the agent then needed ${pct < 10 ? formatPercent(pct) : `${Math.round(pct)}%`} more requests.`;

export function skippedSentence(skipped: Analysis["skipped"]): string {
  const outside = skipped.filter(({ reason }) => /--(since|until)$/.test(reason)).length;
  return `Skipped ${plural(skipped.length, "file")}${outside > 0 ? `, ${outside === skipped.length ? "all" : `${outside} of them`} outside the period` : ""}.`;
}

const shareText = (usd: number, shares: readonly Share[]): string =>
  `${Math.round((100 * usd) / (usdOf(shares) || 1))}%`;

export const shareTable = (caption: string, header: string, shares: readonly Share[]): Block =>
  table(caption, shares, [
    { header, cell: ({ label }) => label },
    { header: "Cost", cell: ({ usd }) => formatUsd(usd) },
    { header: "Share", cell: ({ usd }) => shareText(usd, shares) },
  ]);

/** The largest shares as bars or in words. The page has a table of all under the bars. */
export function shareChart(caption: string, header: string, shares: readonly Share[], count = 5): Block {
  const shown = largest(shares, count);
  const bars = shown.map(({ label, usd }) => ({ label, remark: shareText(usd, shares), amountsUsd: [usd] }));
  return {
    kind: "chart",
    caption,
    inWords: bars.map(({ label, remark }) => `${label} ${remark}`).join(", "),
    draw: async () => (await import("../html/charts/bars.ts")).drawBars(`by-${header}`, caption, bars),
    blocks: [group({ title: "As a table", layout: "folded" }, shareTable(caption, header, shares))],
  };
}
