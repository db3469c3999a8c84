import type { Turn } from "../../conversation/transcript.ts";
import { type LogBlock, type Prompt, piecesOf, resized, shorten } from "../measuring/blocks.ts";
import type { SizedConversation, SizedRequest } from "../measuring/measure.ts";
import type { Needs } from "./blind-edits.ts";

/** A rewritten conversation's coming request as blocks, kept up to date at the cost of what changes. */
export interface PromptBuilder {
  tokens(): number;
  /** Lays the turns out again from the one at `from`, or with -1 from the prefix. */
  rebuild(request: SizedRequest, turns: readonly Turn[], from: number): void;
  /** Adds text that was read again. It stays with the request's turn. */
  add(request: SizedRequest, blocks: readonly LogBlock[]): void;
  holds(line: number): boolean;
  /** The request as it now stands, as its difference from the one that was taken before. */
  take(turn: number, purpose: Prompt["purpose"], outputTokens: number, changesPast?: boolean): Prompt;
}

export function openPromptBuilder(
  { sized, ratio }: SizedConversation,
  needs: Needs,
  count: (text: string) => number,
): PromptBuilder {
  const blocks: LogBlock[] = [];
  const tokensUpTo = [0];
  /** How many blocks come before each turn, and before the opening. */
  const starts: number[] = [];
  const reread = new Map<number, readonly LogBlock[]>();
  /** For each quoted line, how many of the first `tallied` blocks hold it. */
  const holders = new Int32Array(needs.lineCount);
  let [tallied, taken] = [0, 0];

  const tokens = (): number => tokensUpTo[blocks.length] as number;

  function push(added: readonly LogBlock[]): void {
    for (const block of added) {
      tokensUpTo.push(tokens() + block.tokens);
      blocks.push(block);
    }
  }

  function tally(at: number, by: number): void {
    for (const line of needs.linesIn(blocks[at] as LogBlock)) holders[line] = (holders[line] as number) + by;
  }

  /** Text that the log has keeps its measured size. A turn keeps its unlogged part until it is condensed. */
  function blocksOf(turn: Turn, request: SizedRequest): readonly LogBlock[] {
    const logged = (turn.index < request.turn && request.turns[turn.index]) || [];
    if (turn === sized[turn.index + 1]?.newest) return logged;
    const unused = [...logged, ...(reread.get(turn.index) ?? [])];
    const known = unused.length;
    const own: LogBlock[] = [];
    for (const entry of turn.entries) {
      for (const piece of piecesOf(entry, request.position)) {
        const at = unused.findIndex(({ role, content }) => role === piece.role && content === piece.content);
        const same = at >= 0 && unused.splice(at, 1)[0];
        own.push(same || resized(piece, Math.round(count(piece.content) * ratio)));
      }
    }
    const isCondensed = unused.length === known && logged.length > 1;
    return isCondensed ? own : [...own, ...logged.slice(-1)];
  }

  return {
    tokens,
    rebuild(request, turns, from) {
      taken = Math.min(taken, starts[from] ?? 0);
      while (tallied > taken) tally(--tallied, -1);
      shorten(blocks, taken);
      shorten(tokensUpTo, taken + 1);
      shorten(starts, Math.max(0, from));
      if (from < 0) push(request.prefix);
      for (let at = starts.length; at < turns.length; at++) {
        starts.push(blocks.length);
        push(blocksOf(turns[at] as Turn, request));
      }
      starts.push(blocks.length);
      push(request.opening);
    },
    add({ turn }, added) {
      reread.set(turn, [...(reread.get(turn) ?? []), ...added]);
      push(added);
    },
    holds(line) {
      while (tallied < blocks.length) tally(tallied++, 1);
      return (holders[line] as number) > 0;
    },
    take(turn, purpose, outputTokens, changesPast = false) {
      const kept = taken;
      taken = blocks.length;
      return {
        turn,
        purpose,
        kept,
        added: blocks.slice(kept),
        inputTokens: tokens(),
        outputTokens,
        changesPast,
      };
    },
  };
}
