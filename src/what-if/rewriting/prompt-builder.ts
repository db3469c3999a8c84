import type { Turn } from "../../conversation/transcript.ts";
import { type LogBlock, piecesOf, resized } from "../measuring/blocks.ts";
import type { Step } from "../measuring/measure.ts";
import type { Scene } from "../pricing/rates.ts";

/** One arm's request as blocks, kept up to date at the cost of what changes. */
export interface Layout {
  readonly blocks: readonly LogBlock[];
  tokens(): number;
  /** Lays the turns out again from the one at `from`, or with -1 from the prefix. Gives the blocks left as they were. */
  rebuild(step: Step, turns: readonly Turn[], from: number): number;
  /** Adds text that was fetched again. It stays with the step's turn. */
  add(step: Step, blocks: readonly LogBlock[]): void;
  holds(line: number): boolean;
}

/** Setting `length` is a call into the engine, which is slow for the few items that mostly go. */
function shorten(list: unknown[], length: number): void {
  while (list.length > length) list.pop();
}

export function createLayout({ steps, needs, counter, ratio }: Scene): Layout {
  const blocks: LogBlock[] = [];
  const tokensUpTo = [0];
  /** How many blocks come before each turn, and before the opening. */
  const starts: number[] = [];
  const fetched = new Map<number, readonly LogBlock[]>();
  const holders = new Int32Array(needs.lineCount);
  let tallied = 0;

  function push(added: readonly LogBlock[]): void {
    for (const block of added) {
      tokensUpTo.push((tokensUpTo[blocks.length] as number) + block.tokens);
      blocks.push(block);
    }
  }

  function tally(at: number, by: number): void {
    for (const line of needs.linesIn(blocks[at] as LogBlock)) holders[line] = (holders[line] as number) + by;
  }

  function tallyTo(length: number): void {
    while (tallied > length) tally(--tallied, -1);
    while (tallied < length) tally(tallied++, 1);
  }

  /** Text that the log has keeps its calibrated size. A turn keeps its unlogged part until it is condensed. */
  function blocksOf(turn: Turn, step: Step): readonly LogBlock[] {
    const logged = (turn.index < step.turn && step.turns[turn.index]) || [];
    if (turn === steps[turn.index + 1]?.newest) return logged;
    const unused = [...logged, ...(fetched.get(turn.index) ?? [])];
    const known = unused.length;
    const sized: LogBlock[] = [];
    for (const entry of turn.entries) {
      for (const piece of piecesOf(entry, step.position)) {
        const at = unused.findIndex(({ role, content }) => role === piece.role && content === piece.content);
        const same = at >= 0 && unused.splice(at, 1)[0];
        sized.push(same || resized(piece, Math.round(counter.count(piece.content) * ratio)));
      }
    }
    const isCondensed = unused.length === known && logged.length > 1;
    return isCondensed ? sized : [...sized, ...logged.slice(-1)];
  }

  return {
    blocks,
    tokens: () => tokensUpTo[blocks.length] as number,
    rebuild(step, turns, from) {
      const unchanged = starts[from] ?? 0;
      tallyTo(Math.min(tallied, unchanged));
      shorten(blocks, unchanged);
      shorten(tokensUpTo, unchanged + 1);
      shorten(starts, Math.max(0, from));
      if (from < 0) push(step.prefix);
      for (let at = starts.length; at < turns.length; at++) {
        starts.push(blocks.length);
        push(blocksOf(turns[at] as Turn, step));
      }
      starts.push(blocks.length);
      push(step.opening);
      return unchanged;
    },
    add({ turn }, added) {
      fetched.set(turn, [...(fetched.get(turn) ?? []), ...added]);
      push(added);
    },
    holds(line) {
      tallyTo(blocks.length);
      return (holders[line] as number) > 0;
    },
  };
}
