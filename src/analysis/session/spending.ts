import type { Bill } from "../../accounting/prices/charge.ts";
import { oneLine } from "../../core/text.ts";
import type { Conversation, Part, Request } from "../../logs/session.ts";
import type { DearOutput, Spending } from "../findings.ts";
import type { Prompt } from "./bill.ts";
import { outlineOfCall } from "./call-outline.ts";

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

const KINDS = {
  prefix: "prefix",
  task: "user",
  note: "context",
  reply: "replies",
  call: "replies",
  unlogged: "unlogged",
} as const;

/** A conversation as it happened. `paid` is a request's input bill: the recorded one, or else the simulated. */
export interface AsSent {
  readonly conversation: Conversation;
  readonly prompts: readonly Prompt[];
  paid(request: Request): Bill;
}

export interface Breakdown<Output extends DearOutput = DearOutput> {
  readonly spending: readonly Spending[];
  readonly dearestOutputs: readonly Output[];
}

/** What one thing cost, over all the requests that carried it. */
interface Carried {
  requests: number;
  usd: number;
}

/** Spreads each input bill over its parts, by their names: the front pays the read rate, and the rest shares what remains. */
export function spread({ prompts, paid }: AsSent): Map<string, Carried> {
  const costs = new Map<string, Carried>();
  const held: { part: Part; sinceUsdPerToken: number; sinceRequest: number; extraUsd: number }[] = [];
  // Running totals, so that a request costs time only for its uncached end.
  let [usdPerToken, requests] = [0, 0];

  function release(from: number): void {
    for (const { part, sinceUsdPerToken, sinceRequest, extraUsd } of held.splice(from)) {
      const cost = costs.get(part.content) ?? { requests: 0, usd: 0 };
      cost.usd += part.tokens * (usdPerToken - sinceUsdPerToken) + extraUsd;
      if (part.tokens > 0) cost.requests += requests - sinceRequest;
      costs.set(part.content, cost);
    }
  }

  for (const { request, kept, added } of prompts) {
    release(kept);
    for (const part of added)
      held.push({ part, sinceUsdPerToken: usdPerToken, sinceRequest: requests, extraUsd: 0 });
    if (!request.isCounted) continue;
    const { inputTokens, cacheReadTokens, cacheReadUsd, cacheWriteUsd, freshUsd } = paid(request);
    let uncached = inputTokens - cacheReadTokens;
    const uncachedRate = uncached > 0 ? (freshUsd + cacheWriteUsd) / uncached : 0;
    const baseRate = cacheReadTokens > 0 ? cacheReadUsd / cacheReadTokens : uncachedRate;
    usdPerToken += baseRate;
    requests++;
    if (cacheReadTokens === 0) continue;
    for (let at = held.length - 1, last = held[at]; last && uncached > 0; last = held[--at]) {
      const tokens = Math.min(uncached, last.part.tokens);
      last.extraUsd += tokens * (uncachedRate - baseRate);
      uncached -= tokens;
    }
  }
  release(0);
  return costs;
}

/** Several breakdowns as one, dearest first. */
export function addBreakdowns<Output extends DearOutput>(
  parts: readonly Breakdown<Output>[],
): Breakdown<Output> {
  const byLabel = new Map<string, Spending>();
  for (const { kind, label, usd } of parts.flatMap(({ spending }) => spending))
    if (usd > 0) byLabel.set(label, { kind, label, usd: usd + (byLabel.get(label)?.usd ?? 0) });
  const outputs = parts.flatMap(({ dearestOutputs }) => dearestOutputs).sort((a, b) => b.usd - a.usd);
  return {
    spending: [...byLabel.values()].sort((a, b) => b.usd - a.usd),
    dearestOutputs: outputs.slice(0, DEAREST_OUTPUTS),
  };
}

/** Where a session's money went. `rest` is the dollars that are no input. */
export function breakdownOf(
  sent: readonly AsSent[],
  rest: Readonly<Record<"output" | "side", number>>,
  showText: boolean,
): Breakdown {
  const spending: Spending[] = (["output", "side"] as const).map((kind) => ({
    kind,
    label: LABELS[kind],
    usd: rest[kind],
  }));
  const dearestOutputs: DearOutput[] = [];
  for (const each of sent) {
    const { prefix, requests, path: source, isSubagent } = each.conversation;
    const costs = spread(each);
    const add = ({ role, content, tool: name = "", tokens, entry }: Part, turn: number): void => {
      const cost = costs.get(content);
      if (!cost || cost.usd <= 0) return;
      if (role !== "result")
        return void spending.push({ kind: KINDS[role], label: LABELS[KINDS[role]], usd: cost.usd });
      const tool = oneLine(name, MAX_TOOL_NAME_LENGTH);
      spending.push({ kind: "tool", label: `${tool} output`, usd: cost.usd });
      const output = { source, turn, isSubagent, tool, tokens, requests: cost.requests, usd: cost.usd };
      dearestOutputs.push(
        showText && entry?.kind === "tool" ? { ...output, text: outlineOfCall(entry.call) } : output,
      );
    };
    for (const part of prefix) add(part, 1);
    // What a resumed session inherited comes with its own first request.
    for (const { opening, answer, number } of requests)
      for (const part of [...opening, ...answer]) add(part, number || 1);
  }
  return addBreakdowns([{ spending, dearestOutputs }]);
}
