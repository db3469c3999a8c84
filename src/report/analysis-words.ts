// What the terminal and the page both say of an analysis, so that they cannot come to differ.

import { win32 } from "node:path";
import type {
  Analysis,
  CacheBreak,
  FixedPrefix,
  Paste,
  Saving,
  Spending,
  SubagentCost,
} from "../analysis/types.ts";
import { formatCount, formatPercent, formatUsd } from "../core/format.ts";
import { sum } from "../core/sum.ts";
import { plural } from "../core/text.ts";
import { BILLED_STUDIES } from "./add-on-text.ts";

const MAX_NAMED = 6;
const MAX_PARTS = 3;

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

const CAUSES: Readonly<Partial<Record<CacheBreak["cause"], string>>> = {
  expired: "cache expired",
  compacted: "session compacted",
  unexplained: "cause unknown",
};

export const CACHE_BREAKS = "Cache breaks (cached text that was paid for again in full)";
export const REREADS =
  "“Edits hit” are those, of all sessions’ edits, that would have needed a file read again. That cost is included; other extra work is not.";
const BEST_CASE =
  "Savings and their ranges are a best case, simulated on your logs: the agent may work more, or worse, after a change.";

export const adviceCaveat = ({ advice }: Analysis): string =>
  `${BEST_CASE}${advice.length > 1 ? " They overlap, so do not add them up." : ""} ${BILLED_STUDIES}`;

export const clientName = (client: string): string => CLIENTS[client] ?? client;
export const contentName = ({ kind, label }: Spending): string => CONTENT[kind] ?? label;
export const causeName = (cause: CacheBreak["cause"]): string => CAUSES[cause] ?? cause;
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

export const modelShares = (analysis: Analysis): Share[] =>
  sharesOf(analysis.daily, ({ model }) => markedModel(model, analysis)).filter(({ usd }) => usd > 0);

/** The name of the session that a file belongs to. A subagent's file lies in a folder named after its session. */
export function sessionOf(source: string, { sessions }: Analysis): string {
  const session =
    sessions.find((each) => each.source === source) ??
    sessions.find(
      (each) =>
        source.startsWith(each.source.replace(/\.jsonl$/, "")) ||
        each.cacheBreaks.some((broken) => broken.source === source),
    );
  return session?.name ?? win32.basename(source);
}

export const hasRecordedUsd = ({ sessions }: Analysis): boolean =>
  sessions.some(({ recordedUsd }) => recordedUsd !== null);

/** The period and the total, then what the total rests on. */
export function totalSentences(analysis: Analysis): [headline: string, ...basis: string[]] {
  const { period, sessions, requests, recorded, pricedAs } = analysis;
  const dates = [...new Set([period?.from, period?.to])].join(" to ");
  const size = `${dates && `${dates}: `}${plural(sessions.length, "session")} (${plural(requests, "request")})`;
  const isRecorded = hasRecordedUsd(analysis);
  const costs = sessions.flatMap(({ format, recordedUsd, simulatedUsd }) => {
    const usd = isRecorded ? recordedUsd : simulatedUsd;
    return usd === null ? [] : { format, usd };
  });
  if (costs.length === 0) {
    const input = recorded?.inputTokens ?? sum(sessions, ({ simulated }) => simulated.inputTokens);
    return [`${size} sent ${formatCount(input)} input tokens, at no known price.`];
  }
  const clients = sharesOf(costs, ({ format }) => clientName(format));
  const split = clients.map(({ label, usd }) =>
    clients.length > 1 ? `${label} ${formatUsd(usd)}` : `All ${label}`,
  );
  const prices = pricedAs ? `the API prices of ${pricedAs}` : "API prices";
  return [
    `${size} cost ${formatUsd(usdOf(costs))}${isRecorded ? "" : ", simulated"}.`,
    `${split.join(", ")}. That is at ${prices}; a subscription bills differently.`,
    ...assumedSentences(analysis),
  ];
}

export function skippedSentence(skipped: Analysis["skipped"]): string {
  const outside = skipped.filter(({ reason }) => /--(since|until)$/.test(reason)).length;
  return `Skipped ${plural(skipped.length, "file")}${outside > 0 ? `, ${outside} of them for lying outside the period` : ""}.`;
}

export function noAdvice({ fixedPrefixes }: Analysis): string {
  return fixedPrefixes.length > 0
    ? "Nothing is worth changing: no setting would have saved 1% without hiding code that the agent went on to edit."
    : "There is no advice: that needs logs with their messages, each request's token counts and a known price.";
}

export const rangeText = ([low, high]: readonly [number, number]): string =>
  `${formatUsd(low)} to ${formatUsd(high)}`;

export function savingSentence(advice: Analysis["advice"][number]): string {
  const { usdSaved, savedPct, rangeUsd, client, strategy, breakEvenRequestsPct } = advice;
  const bill = strategy === null ? `your ${clientName(client)} bill` : "the bill";
  const range = formatUsd(rangeUsd[0]) === formatUsd(rangeUsd[1]) ? "" : `; likely ${rangeText(rangeUsd)}`;
  return (
    `Saves ${formatUsd(usdSaved)} (${formatPercent(savedPct)} of ${bill}${range}). ` +
    `${formatPercent(breakEvenRequestsPct)} more requests would cancel that.`
  );
}

/** What to do with the text; a file's name follows. Later ones are alternatives. */
export function pasteVerb({ file, text }: Paste, at: number): string {
  const verb = file ? "Add to" : text.startsWith("/") ? "Type in the session" : "Run";
  return at > 0 ? `Or ${verb.toLowerCase()}` : verb;
}

export function subagentSentence({ client, usd, sharePct, cheaper }: SubagentCost): string {
  const cost = `Subagents cost ${formatUsd(usd)} (${formatPercent(sharePct)} of your ${clientName(client)} bill).`;
  return cheaper
    ? `${cost} On ${cheaper.model}${cheaper.isAssumed ? " (assumed price)" : ""} the same tokens would cost ${formatUsd(cheaper.usd)}. ` +
        "That is not advice: whether it does the work as well is untested."
    : cost;
}

export const editsHit = ({ blindEdits, blindPct, edits }: Saving): string =>
  edits > 0 ? `${formatCount(blindEdits)} of ${formatCount(edits)} (${formatPercent(blindPct)})` : "no edits";

export const partName = ({ kind, name }: FixedPrefix["parts"][number]): string =>
  kind === "mcp" ? `MCP server ${name}` : kind === "tool" ? `tool ${name}` : name;

export function prefixSentence(prefix: FixedPrefix, all: boolean): string {
  const { client, medianTokens, usdPerThousandTokens: usd, unusedTools, unusedServers } = prefix;
  const listed = (what: string, names: readonly string[]): string => {
    const shown = all ? names : names.slice(0, MAX_NAMED);
    const more = names.length > shown.length ? ` and ${names.length - shown.length} more` : "";
    return names.length > 0 ? ` ${what} never used: ${shown.join(", ")}${more}.` : "";
  };
  const parts = prefix.parts
    .slice(0, all ? undefined : MAX_PARTS)
    .map((part) => `${partName(part)} (${formatCount(part.tokens)} tokens, ${formatUsd(part.usd)})`);
  return (
    `${clientName(client)} starts a typical request with ${formatCount(medianTokens)} tokens of system prompt and tools. ` +
    (parts.length > 0 ? `The most expensive parts: ${parts.join(", ")}. ` : "") +
    `Each 1,000 fewer would have saved ${formatUsd(usd)}.${listed("MCP servers", unusedServers)}${listed("Tools", unusedTools)}`
  );
}
