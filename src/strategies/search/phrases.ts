import type { RepoFile } from "../../repo/snapshot.ts";
import { byIdentity } from "./memo.ts";
import type { Signal } from "./signals.ts";
import { type Bag, countIn, termOf, wordsOf } from "./terms.ts";

const PHRASE_WORDS = 4;

/** Every run of a few words, whatever stands between them. */
function phrasesOf(text: string): Bag {
  const words = wordsOf(text).map(termOf);
  const phrases = new Int32Array(Math.max(0, words.length - PHRASE_WORDS + 1));
  for (let at = 0; at < phrases.length; at++) {
    phrases[at] = words.slice(at, at + PHRASE_WORDS).reduce((hash, word) => Math.imul(hash, 31) + word, 0);
  }
  return phrases.sort();
}

const phrasesOfFile = byIdentity((file: RepoFile) => phrasesOf(file.text));

/**
 * From 0 towards 1, how much of each file the task quotes: an error message, or pasted code. A phrase that
 * several of the files hold is shared among them.
 */
export function quotedBy(task: string, files: readonly RepoFile[]): Signal {
  const sums = new Map<RepoFile, number>();
  for (const phrase of new Set(phrasesOf(task))) {
    const holders = files.filter((file) => countIn(phrasesOfFile(file), phrase) > 0);
    for (const file of holders) sums.set(file, (sums.get(file) ?? 0) + 1 / holders.length);
  }
  return ({ file }) => 1 - PHRASE_WORDS / ((sums.get(file) ?? 0) + PHRASE_WORDS);
}
