import type { Bill } from "../../accounting/prices/charge.ts";
import { oneLine } from "../../core/text.ts";
import { outlineOfCall } from "../call-outline.ts";
import type { LogBlock, Origin } from "../measuring/blocks.ts";
import type { SizedConversation, SizedRequest, SizedSession } from "../measuring/measure.ts";
import type { Analysis, DearOutput, Spending } from "../types.ts";

const DEAREST_OUTPUTS = 10;
const MAX_TOOL_NAME_LENGTH = 60;

const LABELS: Readonly<Record<Exclude<Spending["kind"], "tool">, string>> = {
  prefix: "fixed prefix",
  user: "user text",
  context: "client's notes",
  replies: "replies, re-sent",
  unlogged: "thinking, unlogged",
  output: "replies, generated",
  side: "calls logged without their messages",
};

export type Breakdown = Pick<Analysis, "spending" | "dearestOutputs">;

/** What one thing cost, over all the requests that carried it. */
interface Carried {
  tokens: number;
  requests: number;
  usd: number;
}

/** Spreads each input bill over its blocks: the front pays the read rate, and the rest shares what remains. */
export function spread({ sized, prompts }: SizedConversation, paid: readonly Bill[]): Map<Origin, Carried> {
  const costs = new Map<Origin, Carried>();
  const held: { block: LogBlock; sinceUsdPerToken: number; sinceRequest: number; extraUsd: number }[] = [];
  // Running totals, so that a request costs time only for its uncached end.
  let [usdPerToken, requests] = [0, 0];

  function release(from: number): void {
    for (const { block, sinceUsdPerToken, sinceRequest, extraUsd } of held.splice(from)) {
      const cost = costs.get(block.origin) ?? { tokens: block.tokens, requests: 0, usd: 0 };
      cost.usd += block.tokens * (usdPerToken - sinceUsdPerToken) + extraUsd;
      if (block.tokens > 0) cost.requests += requests - sinceRequest;
      costs.set(block.origin, cost);
    }
  }

  for (const { turn, kept, added } of prompts) {
    release(kept);
    for (const block of added)
      held.push({ block, sinceUsdPerToken: usdPerToken, sinceRequest: requests, extraUsd: 0 });
    const { index, request } = sized[turn] as SizedRequest;
    if (!request.isCounted) continue;
    const { inputTokens, cacheReadTokens, cacheReadUsd, cacheWriteUsd, freshUsd } = paid[index] as Bill;
    let uncached = inputTokens - cacheReadTokens;
    const uncachedRate = uncached > 0 ? (freshUsd + cacheWriteUsd) / uncached : 0;
    const baseRate = cacheReadTokens > 0 ? cacheReadUsd / cacheReadTokens : uncachedRate;
    usdPerToken += baseRate;
    requests++;
    if (cacheReadTokens === 0) continue;
    for (let at = held.length - 1, last = held[at]; last && uncached > 0; last = held[--at]) {
      const tokens = Math.min(uncached, last.block.tokens);
      last.extraUsd += tokens * (uncachedRate - baseRate);
      uncached -= tokens;
    }
  }
  release(0);
  return costs;
}

/** Several breakdowns as one, dearest first. */
export function addBreakdowns(parts: readonly Breakdown[]): Breakdown {
  const byLabel = new Map<string, Spending>();
  for (const { kind, label, usd } of parts.flatMap(({ spending }) => spending))
    if (usd > 0) byLabel.set(label, { kind, label, usd: usd + (byLabel.get(label)?.usd ?? 0) });
  const outputs = parts.flatMap(({ dearestOutputs }) => dearestOutputs).sort((a, b) => b.usd - a.usd);
  return {
    spending: [...byLabel.values()].sort((a, b) => b.usd - a.usd),
    dearestOutputs: outputs.slice(0, DEAREST_OUTPUTS),
  };
}

/** Where a session's money went. `paid` is each request's input bill, and `rest` the dollars that are no input. */
export function breakdownOf(
  { conversations }: SizedSession,
  paid: readonly Bill[],
  rest: Readonly<Record<"output" | "side", number>>,
  showText: boolean,
): Breakdown {
  const spending: Spending[] = (["output", "side"] as const).map((kind) => ({
    kind,
    label: LABELS[kind],
    usd: rest[kind],
  }));
  const dearestOutputs: DearOutput[] = [];
  const names = new Map<string, string>();
  for (const conversation of conversations) {
    for (const [{ kind, turn, tool: entry }, { tokens, requests, usd }] of spread(conversation, paid)) {
      if (usd <= 0) continue;
      if (kind !== "tool") spending.push({ kind, label: LABELS[kind], usd });
      if (!entry) continue;
      const tool = names.get(entry.name) ?? oneLine(entry.name, MAX_TOOL_NAME_LENGTH);
      names.set(entry.name, tool);
      spending.push({ kind, label: `${tool} output`, usd });
      const output = { source: conversation.path, turn, tool, tokens, requests, usd };
      dearestOutputs.push(showText ? { ...output, text: outlineOfCall(entry.call) } : output);
    }
  }
  return addBreakdowns([{ spending, dearestOutputs }]);
}
