import type { LogBlock } from "../measuring/blocks.ts";
import type { SizedRequest } from "../measuring/measure.ts";
import { createLineFinder } from "./line-finder.ts";
import { LEAST_LINE_LENGTH, quotedLines } from "./quoted-lines.ts";

/** A line that an edit quoted and its real request held. */
export interface Need {
  readonly line: number;
  /** The newest block that held it, which is what the agent would have to fetch again. */
  readonly source: LogBlock;
}

/** What the edits of one conversation show that the agent needed. */
export interface Needs {
  /** For each request, the needs of each edit in its reply. */
  readonly edits: readonly (readonly (readonly Need[])[])[];
  readonly lineCount: number;
  /** The quoted lines that a block holds. */
  linesIn(block: LogBlock): readonly number[];
}

const NO_LINES: readonly number[] = [];

function findNeeds(sized: readonly SizedRequest[]): Needs {
  const indexes = new Map<string, number>();
  const indexOf = (line: string): number => indexes.get(line) ?? indexes.set(line, indexes.size).size - 1;
  const quotes = sized.map(({ request }) =>
    (request.outcome.calls ?? []).flatMap((call) => {
      const lines = quotedLines(call);
      return lines ? [lines.map(indexOf)] : [];
    }),
  );

  const find = indexes.size > 0 ? createLineFinder([...indexes.keys()]) : () => [];
  const found = new Map<string, readonly number[]>();
  function linesIn({ content }: LogBlock): readonly number[] {
    if (content.length < LEAST_LINE_LENGTH) return NO_LINES;
    let lines = found.get(content);
    if (!lines) {
      lines = find(content);
      found.set(content, lines);
    }
    return lines;
  }

  const sources: LogBlock[] = [];
  const note = (blocks: readonly LogBlock[]): void => {
    for (const block of blocks) for (const line of linesIn(block)) sources[line] = block;
  };
  const lastEdit = quotes.findLastIndex(({ length }) => length > 0);
  const edits = sized.map(({ turn, turns, prefix, opening }) => {
    if (turn > lastEdit) return [];
    note(turns[turn - 1] ?? prefix);
    note(opening);
    return (quotes[turn] ?? []).map((lines) =>
      lines.flatMap((line) => (sources[line] ? [{ line, source: sources[line] }] : [])),
    );
  });
  return { edits, lineCount: indexes.size, linesIn };
}

const known = new WeakMap<readonly SizedRequest[], Needs>();

/** Found once for a conversation, however often it is rewritten. */
export function needsOf(sized: readonly SizedRequest[]): Needs {
  const needs = known.get(sized) ?? findNeeds(sized);
  known.set(sized, needs);
  return needs;
}
