import type { Repo, RepoFile } from "../../repo/snapshot.ts";
import { bestFirst } from "./bm25.ts";
import { indexOf } from "./file-index.ts";
import { highest } from "./signals.ts";
import { countIn, termsOfWord, wordsOf } from "./terms.ts";
import { sourceOf, textOf, type Unit } from "./units.ts";

/** Text in quotes, or after the name of an error. */
const MESSAGE =
  /(?<!\w)(["'`])(\S[^\n]{4,300}?)\1(?!\w)|[“‘«]([^\n]{5,300}?)[”’»]|(?:Error|Exception|Warning|\berror|\bpanic): ([^\n]{5,300})/g;
const RUN_WORDS = 3;
const MAX_MESSAGES = 12;
/** A message that more files hold equally well points to none of them. */
const MAX_HOLDERS = 3;

const spaced = (text: string): string => ` ${wordsOf(text).join(" ").toLowerCase()} `;

/** Each run of a few words. A message is matched by these, since values are filled into it and its source may wrap. */
function runsOf(message: string): string[][] {
  const words = wordsOf(message);
  const length = Math.min(RUN_WORDS, words.length);
  return words.slice(length - 1).map((_, at) => words.slice(at, at + length));
}

function heldIn(text: string, runs: readonly string[][]): number {
  const words = spaced(text);
  return runs.filter((run) => words.includes(spaced(run.join(" ")))).length;
}

function holdersOf(runs: readonly string[][], files: readonly RepoFile[]): RepoFile[] {
  const least = Math.ceil(runs.length / 3);
  const terms = runs.map((run) => run.flatMap((word) => termsOfWord(word).slice(0, 1)));
  const held = files.flatMap((file) => {
    const { words } = indexOf(file);
    const most = terms.filter((run) => run.every((term) => countIn(words, term) > 0)).length;
    return most >= least ? [{ file, score: most }] : [];
  });
  const scored = bestFirst(held)
    .slice(0, 40)
    .map(({ file }) => ({ file, score: heldIn(file.text, runs) }));
  const top = Math.max(least, highest(scored.map(({ score }) => score)));
  const best = scored.filter(({ score }) => score === top).map(({ file }) => file);
  // Tests and docs quote a message; source raises it.
  const sources = best.filter((file) => indexOf(file).role === "source");
  return sources.length > 0 ? sources : best;
}

/** The places that hold the messages which a task quotes. */
export async function unitsQuoted(repo: Repo, task: string, skip: ReadonlySet<string>): Promise<Unit[]> {
  const files = [...repo.values()].filter(({ path }) => !skip.has(path));
  const messages = [...task.matchAll(MESSAGE)]
    .map((match) => match[2] ?? match[3] ?? match[4] ?? "")
    .filter((message) => /\p{L}[:,]? \p{L}/u.test(message) && !/\w\(| = /.test(message));
  const units: Unit[] = [];
  for (const runs of [...new Set(messages)].slice(0, MAX_MESSAGES).map(runsOf)) {
    const holders = runs.length > 0 ? holdersOf(runs, files) : [];
    for (const source of await Promise.all(holders.length > MAX_HOLDERS ? [] : holders.map(sourceOf))) {
      const [best] = bestFirst(
        source.units.map((unit) => ({ unit, score: heldIn(textOf(source, unit.ownLines), runs) })),
      );
      if (best) units.push(best.unit);
    }
  }
  return units.slice(0, MAX_HOLDERS);
}
