import { type Entry, renderEntry, type Turn } from "../conversation/transcript.ts";
import { piecesOf } from "./blocks.ts";

/**
 * Tokenizing is most of the work, so a log's text is tokenized once. Where it turns up again joined to other text,
 * the parts' counts are added, which can be off by a token at each seam.
 */
export interface Counter {
  count(text: string): number;
  /** The count of each of an entry's blocks. */
  countPieces(entry: Entry): readonly number[];
  /** Names the turn that strategies are about to count. */
  expect(turn: Turn | undefined): void;
  /** Counts a helper's prompt, which mostly quotes these turns in order. */
  countQuoting(text: string, turns: readonly Turn[]): number;
}

/** Room for a label between two quoted entries. */
const MAX_SEAM_LENGTH = 64;

export function createCounter(tokenize: (text: string) => number): Counter {
  const pieces = new WeakMap<Entry, readonly number[]>();
  let expected: readonly { entry: Entry; text: string }[] = [];

  function countPieces(entry: Entry): readonly number[] {
    const counts = pieces.get(entry) ?? piecesOf(entry, 0).map(({ content }) => tokenize(content));
    pieces.set(entry, counts);
    return counts;
  }

  function countRendered(entry: Entry): number {
    if (entry.kind === "file") return tokenize(renderEntry(entry));
    const frame = entry.kind === "tool" ? tokenize(`${entry.name}\n`) : 0;
    return countPieces(entry).reduce((sum, tokens) => sum + tokens, frame);
  }

  return {
    countPieces,
    count(text) {
      const known = expected.find((each) => each.text === text);
      return known ? countRendered(known.entry) : tokenize(text);
    },
    expect(turn) {
      expected = turn?.entries.map((entry) => ({ entry, text: renderEntry(entry) })) ?? [];
    },
    countQuoting(text, turns) {
      let from = 0;
      let tokens = 0;
      for (const { entries } of turns) {
        for (const entry of entries) {
          const quoted = renderEntry(entry);
          const seam = text.slice(from, from + MAX_SEAM_LENGTH + quoted.length).indexOf(quoted);
          if (seam < 0) return tokens + tokenize(text.slice(from));
          tokens += tokenize(text.slice(from, from + seam)) + countRendered(entry);
          from += seam + quoted.length;
        }
      }
      return tokens + tokenize(text.slice(from));
    },
  };
}
