import type { Repo } from "../../repo/snapshot.ts";
import { definedNames } from "./file-index.ts";
import { type Clues, cluesIn } from "./task.ts";

/** What the last turn's clues are worth beside the task's own. */
export const LAST_TURN_WEIGHT = 0.5;
/** What a turn's clues are worth beside those of the turn after it. */
const FADING = 0.2;
const TURNS_READ = 3;

const anyOf = (...patterns: RegExp[]): RegExp =>
  new RegExp(patterns.map(({ source }) => source).join("|"), "i");

/** Phrases that only make sense after an earlier turn. */
const REFERS_BACK = anyOf(
  /\b(do|does|apply|make) the same\b|\bsame (for|fix|change|thing|treatment|check)\b|\blikewise\b/,
  /\b(you|we)(['’]ve| have)? (just|added|wrote|written|changed|fixed|made|renamed|introduced)\b/,
  /\b(previous|last|earlier) (step|turn|change|fix|edit|task)\b/,
  /\b(that|those) (function|method|class|file|module|change|fix|bug|constant|helper|test|case|one)s?\b/,
  /\b(for|of|to|about|do|undo|revert|test|document) (that|those)(?= ?([.,:?!]|$|(in|to|too|as)\b))/,
  /^\W{0,3}(\w+ ){0,4}tests? (for|covering) (it|them|this)\b/,
);

/** Openings whose pronoun has nothing before it in the task to stand for. */
const OPENS_VAGUELY = anyOf(
  /^\W{0,3}((?!the |my |our |when |if )[\w'’]+,? ){0,5}(it|its|them)\b/,
  /^\W{0,3}(\w+,? )?((is|does|do|did|make|will|would|can|now|fix|apply|use|put|move) )(that|this|those|these)\b/,
  /^\W{0,3}(that|this|those|these|and|also|what about|how about)\b/,
  /^[^.\n]{0,80}\b(the \w+ ones?|the (new|other) \w+|(again|too|instead|as well)(?=[.?!]|$))/,
);

export function refersBack(task: string, hasOwnTarget: boolean): boolean {
  return REFERS_BACK.test(task.trim()) || (!hasOwnTarget && OPENS_VAGUELY.test(task.trim()));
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
