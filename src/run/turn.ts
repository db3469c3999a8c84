import { cacheOutlook } from "../accounting/cache/outlook.ts";
import type { ChatOutcome } from "../backends/types.ts";
import type { Message, Purpose } from "../conversation/messages.ts";
import type { Entry, Excerpt, Turn } from "../conversation/transcript.ts";
import type { PriceCard } from "../core/price-card.ts";
import { meteredCall } from "../gateway/gateway.ts";
import { guardStrategy, HelperOverflow } from "../gateway/strategy-guard.ts";
import type { Attempt } from "../journal/record.ts";
import type { Repo } from "../repo/snapshot.ts";
import type { Scenario } from "../scenarios/scenario.ts";
import { type Draft, layOut } from "../strategies/layout.ts";
import { selectChanged } from "../strategies/select/changed.ts";
import type { Strategy } from "../strategies/types.ts";
import type { RunContext } from "./context.ts";

/** A step as an agent may know it. */
interface Assignment {
  readonly index: number;
  readonly id: string;
  readonly task: string;
  readonly key?: never;
}

export interface ArmState {
  readonly repo: Repo;
  /** Every task and reply so far, whatever the history has kept. */
  readonly said: readonly string[];
  readonly history: readonly Turn[];
}

export interface TakenTurn {
  readonly outcome: ChatOutcome;
  readonly messages: readonly Message[];
  readonly filesSent: readonly string[];
  readonly history: readonly Turn[];
}

/** Some providers refuse a conversation that holds an empty message. */
const EMPTY_REPLY = "(no reply)";

function conventionsOf(
  { conventionsPath: path, repo: original }: Scenario,
  current: Repo,
): Draft["conventions"] {
  if (path === undefined) return undefined;
  const excerptOf = (repo: Repo): Excerpt => ({ path, text: repo.get(path)?.text ?? "", scope: "whole" });
  return { original: excerptOf(original), current: excerptOf(current) };
}

/** Lets the strategy build one request, and sends it. This is the one place where a strategy's views are made. */
export async function takeTurn(
  context: RunContext,
  attempt: Attempt,
  strategy: Strategy,
  { index, id, task }: Assignment,
  { repo, history: before }: ArmState,
): Promise<TakenTurn> {
  const { header, scenario, tokenizer } = context;
  const { thinkTimeSeconds, cacheMinPrefix } = header.settings;
  const cache = cacheOutlook(header.prices[0] as PriceCard, thinkTimeSeconds, cacheMinPrefix);
  const resendsFiles = strategy.select === selectChanged;
  let calls = 0;
  const call = (messages: readonly Message[], purpose: Purpose): Promise<ChatOutcome> =>
    meteredCall(context, attempt, { arm: strategy.name, step: id, index: calls++, purpose }, messages);

  let history = before;
  try {
    const selection = await guardStrategy({
      where: `The strategy ${strategy.name}, at step ${id},`,
      count: (text) => tokenizer.count(text),
      call,
      async work(helpers) {
        if (before.length > 0)
          history = await strategy.history({ turn: index, history: before, cache, resendsFiles }, helpers);
        return strategy.select({ task, repo, history, conventionsPath: scenario.conventionsPath }, helpers);
      },
    });
    const conventions = conventionsOf(scenario, repo);
    const { messages, entries } = layOut(strategy.layout, { task, selection, history, conventions });
    const outcome = await call(messages, "step");
    if (outcome.kind === "overflow") return { outcome, messages, filesSent: [], history };

    const reply: Entry = { kind: "reply", text: outcome.text.trim() === "" ? EMPTY_REPLY : outcome.text };
    const filesSent = entries.flatMap((entry) =>
      entry.kind === "file" && entry.scope !== "outline" ? [entry.path] : [],
    );
    return { outcome, messages, filesSent, history: [...history, { index, entries: [...entries, reply] }] };
  } catch (error) {
    if (!(error instanceof HelperOverflow)) throw error;
    return { outcome: { kind: "overflow", detail: error.message }, messages: [], filesSent: [], history };
  }
}
