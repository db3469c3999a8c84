import { cacheOutlook } from "../accounting/cache/outlook.ts";
import { billOf, openLedger, type Terms } from "../accounting/ledger.ts";
import { addBills, type Bill, NO_BILL, NO_USAGE } from "../accounting/prices/charge.ts";
import type { TextMessage } from "../conversation/messages.ts";
import type { Turn } from "../conversation/transcript.ts";
import { guardStrategy } from "../gateway/strategy-guard.ts";
import type { CacheOutlook, HistoryPart } from "../strategies/types.ts";
import { type LogBlock, piecesOf, tokensOf } from "./blocks.ts";
import type { Step } from "./calibrate.ts";
import type { Counter } from "./counter.ts";
import { type HelperCall, keepsConversation } from "./keeps-conversation.ts";
import type { Asked, Pricing } from "./pricing.ts";

export interface NamedHistory {
  readonly name: string;
  readonly history: HistoryPart;
}

/** A step with what every arm needs to know about it. */
export interface Moment extends Step {
  readonly asked: Asked;
  readonly atSeconds: number;
  readonly outputTokens: number;
  readonly ratio: number;
}

export interface Played {
  readonly terms: Terms;
  readonly bill: Bill;
  readonly helperBill: Bill;
  readonly helperCalls: number;
  readonly keptConversation: boolean;
  /** The request, valid until the next step, and how many of its blocks are those of the one before. */
  readonly blocks: readonly LogBlock[];
  readonly unchangedBlocks: number;
}

export interface ArmSettings {
  readonly counter: Counter;
  readonly summaryTokens: number;
}

const NO_CACHE: CacheOutlook = { readFactor: 1, writeFactor: 1, minPrefixTokens: 0, expired: true };
/** Opens each stand-in for a helper's answer, so that a summary is known again when a strategy drops it. */
const STAND_IN = "Stand-in summary";

function sharedTurns(a: readonly Turn[], b: readonly Turn[]): number {
  const limit = Math.min(a.length, b.length);
  let shared = 0;
  while (shared < limit && a[shared] === b[shared]) shared++;
  return shared;
}

/** One strategy at one price over one conversation. Call the result for each of its requests, in order. */
export function createArm(
  strategy: NamedHistory,
  pricing: Pricing,
  { counter: { count, countQuoting }, summaryTokens }: ArmSettings,
): (moment: Moment) => Promise<Played> {
  let history: readonly Turn[] = [];
  const blocks: LogBlock[] = [];
  /** Where each turn of the history ends, after the end of the prefix. */
  const ends: { blocks: number; tokens: number }[] = [];
  const ledger = openLedger<LogBlock>();
  let answers = 0;

  /** Text that the log has keeps its calibrated size. A turn keeps its unlogged part until it is condensed. */
  function blocksOf(turn: Turn, { turns, ratio, position }: Moment): LogBlock[] {
    const original = turns[turn.index] ?? [];
    const unused = [...original];
    const sized = turn.entries
      .flatMap((entry) => piecesOf(entry, position))
      .map((piece) => {
        const at = unused.findIndex(({ role, content }) => role === piece.role && content === piece.content);
        const [known] = at < 0 ? [] : unused.splice(at, 1);
        return known ?? { ...piece, tokens: Math.round(count(piece.content) * ratio) };
      });
    const isCondensed = unused.length === original.length && original.length > 1;
    return isCondensed ? sized : [...sized, ...original.slice(-1)];
  }

  /** Rebuilds the request from the first turn that changed. Returns the blocks left as they were, and its size. */
  function layOut(moment: Moment, unchangedTurns: number): { unchangedBlocks: number; inputTokens: number } {
    const { prefix, opening } = moment;
    const isNew = !moment.newest || moment.rewritten;
    ends.length = isNew ? 0 : unchangedTurns + 1;
    const unchangedBlocks = ends.at(-1)?.blocks ?? 0;
    blocks.length = unchangedBlocks;
    for (const added of [
      ...(isNew ? [prefix] : []),
      ...history.slice(isNew ? 0 : unchangedTurns).map((turn) => blocksOf(turn, moment)),
    ]) {
      for (const block of added) blocks.push(block);
      ends.push({ blocks: blocks.length, tokens: (ends.at(-1)?.tokens ?? 0) + tokensOf(added) });
    }
    for (const block of opening) blocks.push(block);
    return { unchangedBlocks, inputTokens: (ends.at(-1)?.tokens ?? 0) + tokensOf(opening) };
  }

  /** No model is called: a helper's answer is a stand-in of the stated size, billed with no cache. */
  async function runHistory(moment: Moment, given: readonly Turn[], cache: CacheOutlook, terms: Terms) {
    const calls: HelperCall[] = [];
    let helperBill = NO_BILL;
    const call = async (messages: readonly TextMessage[]) => {
      const material = messages.map(({ content }) => content).join("\n");
      const text = `${STAND_IN} ${++answers}:${" word".repeat(Math.max(0, Math.round(summaryTokens / moment.ratio) - 6))}`;
      calls.push({ material, answer: text });
      const usage = {
        ...NO_USAGE,
        inputTokens: Math.round(countQuoting(material, given) * moment.ratio),
        outputTokens: summaryTokens,
      };
      helperBill = addBills(helperBill, billOf(usage, terms.card));
      return { kind: "reply", text, finish: "stop" } as const;
    };
    const startsTask = moment.opening.some(({ role }) => role === "task");
    const kept = await guardStrategy({
      where: `The strategy ${strategy.name}, at request ${moment.position} of a log,`,
      count,
      call,
      work: async (helpers) =>
        strategy.history({ turn: moment.turns.length, history: given, cache, startsTask }, helpers),
    });
    return { kept, calls, helperBill };
  }

  return async (moment) => {
    const { asked, atSeconds, newest, revisedFromTurn } = moment;
    const terms = pricing(asked);
    if (!newest || moment.rewritten || moment.request.resumed) ledger.restart();
    const idleSeconds = ledger.idleSeconds(asked.model, atSeconds);
    const outlook = terms.card ? cacheOutlook(terms.card, idleSeconds) : NO_CACHE;

    const given = newest ? history.concat([newest]) : [];
    const { kept, calls, helperBill } = await runHistory(moment, given, outlook, terms);
    const shared = kept === given ? given.length : sharedTurns(given, kept);
    const revised =
      revisedFromTurn === undefined ? -1 : kept.findIndex(({ index }) => index >= revisedFromTurn);
    const unchangedTurns = Math.min(shared, history.length, revised < 0 ? shared : revised);
    history = kept;

    const { unchangedBlocks, inputTokens } = layOut(moment, unchangedTurns);
    const { outputTokens } = moment;
    const entry = {
      model: asked.model,
      blocks,
      unchangedBlocks,
      fixedBlocks: 1,
      atSeconds,
      inputTokens,
      outputTokens,
    };
    return {
      terms,
      bill: ledger.enter(entry, terms),
      helperBill,
      helperCalls: calls.length,
      keptConversation: keepsConversation(given.slice(shared), kept.slice(shared), calls, (text) =>
        text.includes(STAND_IN),
      ),
      blocks,
      unchangedBlocks,
    };
  };
}
