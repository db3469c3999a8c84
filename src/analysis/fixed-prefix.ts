import type { Bill } from "../accounting/prices/charge.ts";
import { median } from "../accounting/statistics/sample.ts";
import type { Part } from "../conversation/itemise.ts";
import { sum } from "../core/sum.ts";
import { oneLine } from "../core/text.ts";
import { serverOf } from "../logs/formats/signs.ts";
import type { Request, Session } from "../logs/session.ts";
import { FEW_TOOLS } from "./advice/settings.ts";
import type { FixedPrefix } from "./findings.ts";

/** What a session shows of its fixed prefix: the system prompt and the tool definitions. */
export interface PrefixCost {
  /** Its size in the main conversation, and what one more token at its end would have cost. */
  readonly tokens: number;
  readonly usdPerToken: number;
  /** They add up to its size. None where the log holds no text of it. */
  readonly parts: readonly Part[];
  /** Each tool or server that was offered, with the tokens of it that the log shows. */
  readonly offeredTokens: Readonly<Record<string, number>>;
  readonly calledTools: readonly string[];
}

/** What a token at the end of the fixed prefix paid in this request. */
function prefixRate(bill: Bill, fixedTokens: number): number {
  const uncached = bill.inputTokens - bill.cacheReadTokens;
  // A read of most of the prefix takes in the tool definitions, which come first.
  if (bill.cacheReadTokens > fixedTokens / 4) return bill.cacheReadUsd / bill.cacheReadTokens;
  return uncached > 0 ? (bill.freshUsd + bill.cacheWriteUsd) / uncached : 0;
}

const MAX_NAME_LENGTH = 80;

/** Local counts in the provider's units, as far as they fit the recorded size. */
function partsOf({ preamble: counted, conversations }: Session, total: number): Part[] {
  if (counted.length === 0 || total === 0) return [];
  const ratio = conversations.find(({ isSubagent }) => !isSubagent)?.ratio ?? 1;
  const scale = Math.min(ratio, total / (sum(counted, ({ tokens }) => tokens) || 1));
  const parts = counted.map(({ kind, name, tokens }) => ({
    kind,
    name: kind === "other" ? "client's notes" : oneLine(name, MAX_NAME_LENGTH),
    tokens: Math.floor(tokens * scale),
  }));
  const rest: Part = {
    kind: "other",
    name: "not in the log",
    tokens: total - sum(parts, ({ tokens }) => tokens),
  };
  return [...parts, rest].filter(({ tokens }) => tokens > 0);
}

export function prefixCostOf(session: Session, paid: (request: Request) => Bill): PrefixCost {
  const called = new Set<string>();
  let [tokens, usdPerToken] = [0, 0];
  for (const { requests, isSubagent, prefix } of session.conversations) {
    const counted = requests.filter(({ isCounted }) => isCounted);
    for (const { answer } of counted) for (const { tool } of answer) if (tool !== undefined) called.add(tool);
    if (isSubagent || counted.length === 0) continue;
    tokens ||= prefix[0].tokens;
    usdPerToken += sum(counted, (request) => prefixRate(paid(request), tokens));
  }
  return {
    tokens,
    usdPerToken,
    parts: partsOf(session, tokens),
    offeredTokens: session.offered,
    calledTools: [...called],
  };
}

type Log = { readonly prefix: PrefixCost };

/** Each part's usual size in the logs that hold it, and its cost in them all. */
function partsOver(logs: readonly Log[]): FixedPrefix["parts"] {
  const found = new Map<string, { kind: string; name: string; sizes: number[]; usd: number }>();
  for (const { prefix } of logs) {
    for (const { kind, name, tokens } of prefix.parts) {
      const part = found.get(`${kind} ${name}`) ?? { kind, name, sizes: [], usd: 0 };
      found.set(`${kind} ${name}`, part);
      part.sizes.push(tokens);
      part.usd += tokens * prefix.usdPerToken;
    }
  }
  return [...found.values()]
    .map(({ kind, name, sizes, usd }) => ({ kind, name, tokens: Math.round(median(sizes)), usd }))
    .sort((a, b) => b.usd - a.usd);
}

/** What one client's logs show of their fixed prefix: the system prompt and the tool definitions. */
export function fixedPrefixOf(client: string, logs: readonly Log[]): FixedPrefix {
  const called = new Set(logs.flatMap(({ prefix }) => prefix.calledTools));
  const usedServers = new Set([...called].map(serverOf));
  const unused = [...new Set(logs.flatMap(({ prefix }) => Object.keys(prefix.offeredTokens)))].filter(
    (name) => !called.has(name),
  );
  const listed = (names: readonly string[]): string[] =>
    [...new Set(names.map((name) => oneLine(name, MAX_NAME_LENGTH)))].sort();
  return {
    client,
    parts: partsOver(logs),
    medianTokens: Math.round(median(logs.map(({ prefix }) => prefix.tokens))),
    usdPerThousandTokens: 1000 * sum(logs, ({ prefix }) => prefix.usdPerToken),
    unusedTools: listed(unused.filter((name) => !serverOf(name))),
    unusedServers: listed(
      unused.flatMap((name) => serverOf(name) ?? []).filter((server) => !usedServers.has(server)),
    ),
  };
}

/** Counts only the text that the log shows in the prompt, which mostly leaves out the tools' definitions. */
export function unusedServersUsd({ prefix }: Log, { unusedServers }: FixedPrefix): number {
  const unused = Object.entries(prefix.offeredTokens).filter(([name]) =>
    unusedServers.includes(serverOf(name) ?? ""),
  );
  return sum(unused, ([, tokens]) => tokens) * prefix.usdPerToken;
}

export function fewToolsUsd({ prefix }: Log): number {
  const needsMore = prefix.calledTools.some((name) => !FEW_TOOLS.names.some((kept) => kept === name));
  // A prefix this small has been trimmed already.
  return needsMore || prefix.tokens < 2 * FEW_TOOLS.savedTokens
    ? 0
    : FEW_TOOLS.savedTokens * prefix.usdPerToken;
}
