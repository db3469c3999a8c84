import type { Repo } from "../../repo/snapshot.ts";
import { definedNames } from "./file-index.ts";
import { type Clues, cluesIn } from "./task.ts";

/** What the last turn's clues are worth beside the task's own. */
export const LAST_TURN_WEIGHT = 0.5;
/** What a turn's clues are worth beside those of the turn after it. */
const FADING = 0.2;
const TURNS_READ = 3;

/** Words that speak of the conversation itself. */
const NAMES_EARLIER_TURN =
  /\b(do the same|likewise|(previous|last|earlier) (step|turn|task|change)|(you|we)(['’]ve| have)? just|you(['’]ve| have)? \w+ed)\b/i;
/** Words that stand for something else. "That" does so only where it opens a sentence, ends one or follows a preposition. */
const POINTER =
  /\b(it|its|them|this|these|those|the same|the \w+ ones?|(too|again|as well)(?=[.?!]|$))\b|(^|\b(for|of|to|in|on|with|about|do|is) )that\b|\bthat(?=[.,?!]|$)|^(and|also|what about)\b/i;
/** What such a word could stand for within the task: a definite noun, or a name of code. */
const ANTECEDENT = /\b(the|my|our) |\w[_.]\w|[`(]/i;

/** Whether a task speaks of an earlier turn, or its first clause points to something before naming anything. */
export function refersBack(task: string): boolean {
  const [opening = ""] = task.trim().split(/(?<=[.?!])\s|(?<=.{20})(?:,| and) /, 1);
  const pointer = opening.search(POINTER);
  return NAMES_EARLIER_TURN.test(task) || (pointer >= 0 && !ANTECEDENT.test(opening.slice(0, pointer)));
}

/** The clues of earlier turns. Of a reply's code, only the names that it defines count. */
export function cluesOfRecent(repo: Repo, recent: readonly string[]): Clues {
  const clues = recent.slice(-TURNS_READ).map((text, index, kept) => {
    const blocks = text.split("```");
    const prose = blocks.filter((_, at) => at % 2 === 0).join("\n");
    const defined = definedNames(blocks.filter((_, at) => at % 2 === 1).join("\n"));
    const own = cluesIn(repo, `${defined.map((name) => `\`${name}\``).join(" ")} ${prose.trim()}`);
    const turnsAgo = kept.length - 1 - index;
    return scaled(own, LAST_TURN_WEIGHT * FADING ** turnsAgo);
  });
  return merged(clues);
}

function scaled({ terms, names, files }: Clues, factor: number): Clues {
  const scale = <Key>(weights: ReadonlyMap<Key, number>): Map<Key, number> =>
    new Map([...weights].map(([key, weight]) => [key, weight * factor]));
  return { terms: scale(terms), names: scale(names), files: scale(files) };
}

/** Where several hold a clue, its highest weight stands. */
export function merged(all: readonly Clues[]): Clues {
  const merge = <Key>(pick: (clues: Clues) => ReadonlyMap<Key, number>): Map<Key, number> =>
    new Map(all.flatMap((clues) => [...pick(clues)]).sort(([, a], [, b]) => a - b));
  return { terms: merge((c) => c.terms), names: merge((c) => c.names), files: merge((c) => c.files) };
}
