import { type Entry, renderEntry, type Turn } from "../../conversation/transcript.ts";

/**
 * Tokenizing is most of the work, so a log's text is tokenized once. Where it turns up again joined to other text,
 * the parts' counts are added, which can be off by a token at each seam.
 */
export interface Counter {
  count(text: string): number;
  countEntry(entry: Entry): number;
  /** Counts a helper's prompt, which mostly quotes these turns in order. */
  countQuoting(text: string, turns: readonly Turn[]): number;
}

/** Room for a label between two quoted entries. */
const MAX_SEAM_LENGTH = 64;

/** It remembers the log's texts, so make one for each session. */
export function createCounter(tokenize: (text: string) => number): Counter {
  const known = new Map<string, number>();

  function count(text: string): number {
    let tokens = known.get(text);
    if (tokens === undefined) {
      tokens = tokenize(text);
      known.set(text, tokens);
    }
    return tokens;
  }

  function countEntry(entry: Entry): number {
    if (entry.kind !== "tool") return count(renderEntry(entry));
    return count(entry.name) + 1 + count(entry.call) + count(entry.result);
  }

  return {
    count,
    countEntry,
    countQuoting(text, turns) {
      let from = 0;
      let tokens = 0;
      for (const { entries } of turns) {
        for (const entry of entries) {
          const quoted = renderEntry(entry);
          const seam = text.slice(from, from + MAX_SEAM_LENGTH + quoted.length).indexOf(quoted);
          if (seam < 0) return tokens + tokenize(text.slice(from));
          tokens += count(text.slice(from, from + seam)) + countEntry(entry);
          from += seam + quoted.length;
        }
      }
      return tokens + tokenize(text.slice(from));
    },
  };
}
