import { type Entry, renderEntry, type Turn } from "../../conversation/transcript.ts";

/**
 * Tokenizing is most of the work, so a log's text is tokenized once. Where it turns up again joined to other text,
 * the parts' counts are added, which can be off by a token at each seam.
 */
export interface Counter {
  count(text: string): number;
  /** Lets a tool's entry be counted from its parts where it comes back rendered. */
  remember(entry: Entry): void;
  /** Counts a helper's prompt, which mostly quotes these turns in order. */
  countQuoting(text: string, turns: readonly Turn[]): number;
}

/** Room for a label between two quoted entries. */
const MAX_SEAM_LENGTH = 64;

/** It remembers the log's texts, so make one for each session. */
export function createCounter(tokenize: (text: string) => number): Counter {
  const known = new Map<string, number>();
  const byCall = new Map<string, Extract<Entry, { kind: "tool" }>>();

  function countWhole(text: string): number {
    let tokens = known.get(text);
    if (tokens === undefined) {
      tokens = tokenize(text);
      known.set(text, tokens);
    }
    return tokens;
  }

  /** Strategies count a tool entry as it is rendered: one line for the call, then the result. */
  function count(text: string): number {
    const [space, lineEnd] = [text.indexOf(" "), text.indexOf("\n")];
    const entry = space > 0 && lineEnd > space ? byCall.get(text.slice(space + 1, lineEnd)) : undefined;
    return entry && text.slice(lineEnd + 1) === entry.result && text.slice(0, space) === entry.name
      ? countRendered(entry)
      : countWhole(text);
  }

  function countRendered(entry: Entry): number {
    if (entry.kind !== "tool") return countWhole(renderEntry(entry));
    return countWhole(`${entry.name}\n`) + countWhole(entry.call) + countWhole(entry.result);
  }

  return {
    count,
    remember(entry) {
      if (entry.kind === "tool") byCall.set(entry.call, entry);
    },
    countQuoting(text, turns) {
      let from = 0;
      let tokens = 0;
      for (const { entries } of turns) {
        for (const entry of entries) {
          const quoted = renderEntry(entry);
          const seam = text.slice(from, from + MAX_SEAM_LENGTH + quoted.length).indexOf(quoted);
          if (seam < 0) return tokens + tokenize(text.slice(from));
          tokens += countWhole(text.slice(from, from + seam)) + countRendered(entry);
          from += seam + quoted.length;
        }
      }
      return tokens + tokenize(text.slice(from));
    },
  };
}
