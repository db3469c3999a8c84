/** A search term, as a hash: a whole identifier, or the stem of one of its parts. */
export type Term = number;

/** A text's terms in sorted order, repeats included. It takes about as much memory as the text. */
export type Bag = Int32Array;

/** A run of letters and digits, or one character of a script that is written without spaces. */
const WORD = /[\w\u00c0-\u1fff]+|[\u3040-\ud7af]/g;
const PART = /[A-Z]+(?![a-z])|[A-Z]?[a-z\u00c0-\u1fff]+|\d+|[\u3040-\ud7af]/g;
const MAX_WORD_LENGTH = 80;
const MAX_REMEMBERED_WORDS = 200_000;

export const wordsOf = (text: string): string[] => text.match(WORD) ?? [];

/** FNV-1a. A rare collision adds a little noise to one score, the same on every machine. */
export function termOf(text: string): Term {
  let hash = 0x811c9dc5;
  for (let at = 0; at < text.length; at++) hash = Math.imul(hash ^ text.charCodeAt(at), 0x01000193);
  return hash | 0;
}

/** Just enough that "parse", "parses", "parsed" and "parsing" meet. */
function stem(word: string): string {
  if (word.length <= 3) return word;
  return word
    .replace(/(..)ie[sd]$/, "$1y")
    .replace(/([^su])s$/, "$1")
    .replace(/(...)(?:ing|ed)$/, "$1")
    .replace(/(....t)(?:ion|or)$/, "$1")
    .replace(/(...)e$/, "$1")
    .replace(/(..([^aeiosu\d]))\2$/, "$1");
}

/** `parseHTTPDates` gives parse, http and dates. */
export const partsOf = (word: string): string[] =>
  word.length > MAX_WORD_LENGTH ? [] : (word.match(PART) ?? []).map((part) => part.toLowerCase());

const termsByWord = new Map<string, readonly Term[]>();

export function termsOfWord(word: string): readonly Term[] {
  const known = termsByWord.get(word);
  if (known) return known;
  const parts = partsOf(word);
  const spellings = parts.length > 1 ? [parts.join(""), ...parts] : parts;
  const terms = spellings.filter((part) => part.length > 1 || part > "z").map((part) => termOf(stem(part)));
  if (termsByWord.size >= MAX_REMEMBERED_WORDS) termsByWord.clear();
  termsByWord.set(word, terms);
  return terms;
}

export function bagOf(text: string): Bag {
  const terms: Term[] = [];
  for (const word of wordsOf(text)) for (const term of termsOfWord(word)) terms.push(term);
  return new Int32Array(terms).sort();
}

function firstAtLeast(bag: Bag, term: Term): number {
  let low = 0;
  let high = bag.length;
  while (low < high) {
    const middle = (low + high) >> 1;
    if ((bag[middle] ?? 0) < term) low = middle + 1;
    else high = middle;
  }
  return low;
}

export function countIn(bag: Bag, term: Term): number {
  const first = firstAtLeast(bag, term);
  return bag[first] === term ? firstAtLeast(bag, term + 1) - first : 0;
}
