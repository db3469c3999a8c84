import { cacheOutlook } from "../../accounting/cache/outlook.ts";
import { billOf, openLedger } from "../../accounting/ledger.ts";
import { type Bill, NO_USAGE } from "../../accounting/prices/charge.ts";
import type { Entry, Turn } from "../../conversation/transcript.ts";
import type { Timed } from "../../logs/count-once.ts";
import type { CacheOutlook } from "../../strategies/types.ts";
import { type LogBlock, piecesOf, resized, tokensOf } from "../measuring/blocks.ts";
import type { Step } from "../measuring/measure.ts";
import type { Plan } from "../plan.ts";
import { anchoredUsage } from "../pricing/anchor.ts";
import { outputBill, recordedBill } from "../pricing/prices.ts";
import type { Rated, Scene } from "../pricing/rates.ts";
import { addBill, type Cost, noCost } from "../tally.ts";
import type { Need } from "./blind-edits.ts";
import { createTrimmer, type Trimmed } from "./history.ts";
import { createLayout } from "./prompt-builder.ts";

export interface Manner {
  /** `blind` reads no recorded cache count. `rereading` is anchored, and fetches again what each edit lacks. */
  readonly mode: "blind" | "anchored" | "rereading";
  readonly summaryTokens: number;
  /** Sees each request: its bill, its blocks until the next call, and how many are those of the one before. */
  readonly watch?: (index: number, bill: Bill, blocks: readonly LogBlock[], unchangedBlocks: number) => void;
}

interface Change {
  /** The first turn that changed, or -1 for all of them. */
  readonly from: number;
  /** Whether any of that had been sent. */
  readonly hasRewritten: boolean;
}

const FIRST_REQUEST: Change = { from: -1, hasRewritten: false };
const NO_CACHE: CacheOutlook = { readFactor: 1, writeFactor: 1, minPrefixTokens: 0, expired: true };
/** What a client carries over a compaction beside its summary, such as recent files. docs/analyze.md has the evidence. */
const CARRIED_OVER_TOKENS = 12_000;
/** A call to a tool that reads, with its arguments. */
const READ_CALL_TOKENS = 60;
/** On these, a change to an earlier tool result invalidates the signed thinking after it. */
const BINDS_THINKING = /claude-((fable|mythos)-5[-.]1|\w+-5[-.]5)(?!\d)/;

/** The text that held a line, as the result of a call that fetches it again. */
function fetchAgain({ source }: Need, position: number): { entry: Entry; blocks: LogBlock[] } {
  const entry = {
    kind: "tool",
    name: source.origin.tool?.name ?? "read",
    call: "again",
    result: source.content,
  } as const;
  const sizes = [READ_CALL_TOKENS, source.tokens];
  return { entry, blocks: piecesOf(entry, position).map((piece, at) => resized(piece, sizes[at] ?? 0)) };
}

/** Plays one plan at one price over one stretch. The logged replies cost the same in every arm, and are left out. */
export async function play(plan: Plan, scene: Scene, rated: readonly Rated[], manner: Manner): Promise<Cost> {
  const { mode, summaryTokens } = manner;
  const cost = noCost();
  const trimmer = createTrimmer(plan, scene, summaryTokens);
  const layout = createLayout(scene);
  const ledger = openLedger<LogBlock>();
  let unchangedBlocks = 0;
  let ownBefore = 0;
  /** The entries of the coming turn that the last request already held. */
  let sent: readonly Entry[] = [];

  function simulate({ asked, atSeconds }: Timed, { terms }: Rated, blocks = layout.blocks): Bill {
    const entry = {
      model: asked.model,
      blocks,
      unchangedBlocks,
      fixedBlocks: 1,
      atSeconds,
      inputTokens: layout.tokens(),
      outputTokens: 0,
    };
    return ledger.enter(entry, terms);
  }

  /** The turn that the last request made, with any text that was fetched again for it. */
  function wholeTurn(step: Step, newest: Turn): Turn {
    const openingLength = scene.steps[step.turn - 1]?.openingEntries.length ?? 0;
    if (sent.length <= openingLength) return newest;
    return { index: newest.index, entries: [...sent, ...newest.entries.slice(openingLength)] };
  }

  /** Enters what trimming `before` turns and the newest did. */
  function enterTrim(
    step: Step,
    trimmed: Trimmed,
    before: number,
    { terms }: Rated,
    counts: boolean,
  ): Change {
    const { turns } = trimmer;
    const { untouched, helperInputs, keptConversation } = trimmed;
    const hasRewritten = untouched < before || sent.some((entry, at) => turns[before]?.entries[at] !== entry);
    if (counts) {
      for (const inputTokens of helperInputs)
        addBill(cost, billOf({ ...NO_USAGE, inputTokens, outputTokens: summaryTokens }, terms.card));
      cost.helperCalls += helperInputs.length;
      cost.keepsConversation &&= keptConversation;
      cost.invalidatesThinking ||=
        untouched < before &&
        BINDS_THINKING.test(step.request.model ?? "") &&
        turns.slice(untouched).some(({ entries }) => entries.some(({ kind }) => kind !== "note"));
    }
    const { revisedFromTurn, rewritten } = step;
    const revised =
      revisedFromTurn === undefined ? -1 : turns.findIndex(({ index }) => index >= revisedFromTurn);
    return {
      from: rewritten ? -1 : Math.min(untouched, before, revised < 0 ? before : revised),
      hasRewritten,
    };
  }

  /** The request just billed was answered with something else, so the logged reply takes one more. */
  function askAgain(timed: Timed, rate: Rated, billed: Bill, answerTokens: number): void {
    const {
      anchor,
      terms: { card },
    } = rate;
    const usesCache = mode === "blind" || !anchor || anchor.cacheReadTokens + anchor.cacheWriteTokens > 0;
    const again = simulate(timed, rate);
    if (!timed.charge) return;
    addBill(cost, outputBill(answerTokens, billed.inputTokens, card));
    addBill(cost, usesCache ? again : billOf({ ...NO_USAGE, inputTokens: again.inputTokens }, card));
  }

  function compact(step: Step, timed: Timed, rate: Rated, billed: Bill): void {
    const restartTokens = summaryTokens + CARRIED_OVER_TOKENS;
    // With less history than this, a summary would hardly shorten it.
    if (layout.tokens() - tokensOf(step.prefix) - tokensOf(step.opening) <= 2 * restartTokens) return;
    trimmer.restart(step.turn - 1, restartTokens);
    unchangedBlocks = layout.rebuild(step, trimmer.turns, 0);
    askAgain(timed, rate, billed, summaryTokens);
    if (timed.charge) cost.helperCalls++;
  }

  const isLacking = ({ line }: Need): boolean => !layout.holds(line);

  function checkEdits(step: Step, timed: Timed, rate: Rated, billed: Bill): void {
    const blind = scene.needs.edits[step.turn]?.filter((needs) => needs.some(isLacking)) ?? [];
    if (timed.charge) cost.blindEdits += blind.length;
    if (mode !== "rereading" || blind.length === 0) return;
    unchangedBlocks = layout.blocks.length;
    for (const need of blind.flat()) {
      if (!isLacking(need)) continue;
      const { entry, blocks } = fetchAgain(need, step.position);
      layout.add(step, blocks);
      sent = [...sent, entry];
    }
    askAgain(timed, rate, billed, READ_CALL_TOKENS * (sent.length - step.openingEntries.length));
    if (timed.charge) cost.rereads++;
  }

  function send(step: Step, timed: Timed, rate: Rated, { from, hasRewritten }: Change): void {
    const { rules } = rate.terms;
    const index = step.turn;
    unchangedBlocks = layout.rebuild(step, trimmer.turns, from);
    sent = step.openingEntries;

    const simulated = simulate(timed, rate);
    const anchor = mode === "blind" ? undefined : rate.anchor;
    const fixedTokens = step.prefix[0]?.tokens ?? 0;
    const variation = {
      inputTokens: layout.tokens(),
      fixedTokens,
      realBefore: scene.steps[index - 1]?.inputTokens ?? 0,
      ownBefore,
      afterRewrite: hasRewritten ? simulated.cacheReadTokens : undefined,
    };
    const bill = anchor ? recordedBill(anchoredUsage(anchor, rules, variation), rate.tariff) : simulated;
    if (timed.charge) addBill(cost, bill);
    manner.watch?.(index, bill, layout.blocks, unchangedBlocks);

    const isBackFromPause =
      step.startsTask && timed.idleSeconds >= (rules?.lifetimeSeconds ?? Number.POSITIVE_INFINITY);
    if (plan.compacts?.({ inputTokens: layout.tokens(), isBackFromPause })) compact(step, timed, rate, bill);
    checkEdits(step, timed, rate, bill);
    ownBefore = layout.tokens();
  }

  for (const step of scene.steps) {
    const { turn, newest, startsTask } = step;
    const timed = scene.timed[turn] as Timed;
    const rate = rated[turn] as Rated;
    if (turn === 0 && scene.earlier) simulate(scene.earlier, rate, step.prefix.slice(0, 1));
    if (step.rewritten || step.request.resumed) ledger.restart();
    let change = FIRST_REQUEST;
    if (newest) {
      const { card } = rate.terms;
      const cache = card
        ? cacheOutlook(card, ledger.idleSeconds(timed.asked.model, timed.atSeconds))
        : NO_CACHE;
      const before = trimmer.turns.length;
      const answer = trimmer.trim(wholeTurn(step, newest), { turn, cache, startsTask }, step.position);
      // Awaiting what is already there would cost more than most parts' work.
      const trimmed = answer instanceof Promise ? await answer : answer;
      change = enterTrim(step, trimmed, before, rate, timed.charge !== undefined);
    }
    send(step, timed, rate, change);
  }
  return cost;
}
