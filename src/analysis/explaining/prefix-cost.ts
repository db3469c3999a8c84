import type { Bill } from "../../accounting/prices/charge.ts";
import { itemiseTexts, type Part } from "../../conversation/itemise.ts";
import { sum } from "../../core/sum.ts";
import { oneLine } from "../../core/text.ts";
import type { SizedSession } from "../measuring/measure.ts";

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
function partsOf(
  { preamble, facts, conversations }: SizedSession,
  total: number,
  count: (text: string) => number,
): Part[] {
  if (!preamble || total === 0) return [];
  const counted = itemiseTexts(preamble, count, facts.project ? { folder: facts.project } : {});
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

export function prefixCostOf(
  session: SizedSession,
  paid: readonly Bill[],
  count: (text: string) => number,
): PrefixCost {
  const { conversations, offered } = session;
  const called = new Set<string>();
  let [tokens, usdPerToken] = [0, 0];
  for (const { sized, isSubagent, fixedTokens } of conversations) {
    const counted = sized.filter(({ request }) => request.isCounted);
    for (const { request } of counted) for (const { name } of request.outcome.calls ?? []) called.add(name);
    if (isSubagent || counted.length === 0) continue;
    tokens ||= fixedTokens;
    usdPerToken += sum(counted, ({ index }) => prefixRate(paid[index] as Bill, tokens));
  }
  const offeredTokens = Object.fromEntries(
    Object.entries(offered).map(([name, text]) => [name, count(text)]),
  );
  return {
    tokens,
    usdPerToken,
    parts: partsOf(session, tokens, count),
    offeredTokens,
    calledTools: [...called],
  };
}
