import type { Value } from "./literal.ts";
import { mentionsIn } from "./mentions.ts";
import { unitMs } from "./numbers.ts";

/** What a task asks about, which tells an answer from the other values in a reply. */
export interface Question {
  readonly text: string;
  /** The names and calls of code whose value is wanted. */
  readonly names: readonly string[];
  /** Its words in lower case, with names of code taken apart. */
  readonly words: readonly string[];
  /** What it asks the number of, as in "how many chunks" and `len(chunked(…))`. */
  readonly counted: readonly string[];
  /** The values that the task itself gives. */
  readonly inputs: readonly Value[];
  /** The unit of time that it names, if it names only one. */
  readonly unitMs: number | undefined;
  readonly asksAboutPast: boolean;
}

const COUNTED =
  /(?<=\b(?:how many|number of) (?:[a-z]+ )?)[a-z]{2,}(?<!doe|ha|wa)s\b|(?<=\blen\((?:\w+[(.]){0,3})[a-z]+(?:ed|s)\b/gi;

export function readQuestion(text: string): Question {
  const asked =
    text
      .split(/(?<=[.?!])\s/)
      .filter((sentence) => sentence.trim().endsWith("?"))
      .join(" ") || text;
  const words = asked.replace(/([a-z])([A-Z])/g, "$1 $2").match(/[a-z]{2,}/gi) ?? [];
  const units = new Set(words.flatMap((word) => (/^(?:min|second)$/.test(word) ? [] : (unitMs(word) ?? []))));
  return {
    text,
    names: mentionsIn(asked, "number").flatMap(({ name }) => name ?? []),
    words: words.map((word) => word.toLowerCase()),
    counted: asked.toLowerCase().match(COUNTED) ?? [],
    inputs: mentionsIn(text.replace(/[()]/g, " "), "number").flatMap(({ value }) =>
      value === undefined ? [] : [value],
    ),
    unitMs: units.size === 1 ? [...units][0] : undefined,
    asksAboutPast: /\b(?:was|were|did)\b/i.test(asked) && !/\b(?:now|current)/i.test(asked),
  };
}
