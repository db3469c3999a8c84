import type { Repo, RepoFile } from "../../repo/snapshot.ts";
import type { Weights } from "./bm25.ts";
import { filesAtPath, filesOfDottedName } from "./modules.ts";
import { type Term, termsOfWord, wordsOf } from "./terms.ts";

/** What a text gives the search to go on. Each map's values are weights. */
export interface Clues {
  readonly terms: Weights;
  /** Identifiers that are written as code. */
  readonly names: ReadonlyMap<string, number>;
  /** Files given by path, by module name or in a traceback. */
  readonly files: ReadonlyMap<RepoFile, number>;
}

/** These bound the work on a pasted log. Both ends are read, as a traceback's point is at its end. */
const MAX_TEXT_LENGTH = 40_000;
const MAX_CLUES = 500;
const MAX_TITLE_LENGTH = 500;
const TITLE_WEIGHT = 3;
/** Pasted code is mostly setup, and says less about the fault than the prose around it. */
const CODE_WEIGHT = 0.4;

const STOP_WORDS = new Set(
  `a about after also am an and any are as at be because been before being but by can could did do does doing
   for from had has have he her here his how i if in into is it its just like me my no not now of on one only or
   our please same she should so some such than that the their them then there these they this those to too us
   very was we were what when where which while who why will with would you your`.split(/\s+/),
);

/** A task of any length as the search reads it. */
export function abridged(text: string): string {
  const half = MAX_TEXT_LENGTH / 2;
  return text.length > MAX_TEXT_LENGTH ? `${text.slice(0, half)}\n${text.slice(-half)}` : text;
}

/** A report's first line is its title. */
export const titleOf = (text: string): string =>
  text.trimStart().split("\n", 1)[0]?.slice(0, MAX_TITLE_LENGTH) ?? "";

export function cluesIn(repo: Repo, fullText: string): Clues {
  const text = abridged(fullText);
  const titleNames = new Set(namesIn(titleOf(text)));
  return {
    terms: heaviest(termsIn(text)),
    names: heaviest(
      new Map(namesIn(text).map((name) => [name, titleNames.has(name) ? 1 : 1 / TITLE_WEIGHT])),
    ),
    files: filesIn(repo, text),
  };
}

const heaviest = <Key>(weights: ReadonlyMap<Key, number>): Map<Key, number> =>
  new Map([...weights].sort(([, a], [, b]) => b - a).slice(0, MAX_CLUES));

const contentWords = (text: string): string[] =>
  wordsOf(text).filter((word) => !STOP_WORDS.has(word.toLowerCase()));

/** The title's whole words, without their parts. */
export const titleTermsOf = (text: string): Term[] => [
  ...new Set(contentWords(titleOf(text)).flatMap((word) => termsOfWord(word).slice(0, 1))),
];

const CODE_LINE = /^(\s|>>>|from |import |class |def )|[=(){}[\]]$| = /;

function termsIn(text: string): Map<Term, number> {
  const counts = new Map<Term, number>();
  for (const [at, line] of text.trim().split("\n").entries()) {
    const weight = at > 0 && CODE_LINE.test(line) ? CODE_WEIGHT : 1;
    for (const term of contentWords(line).flatMap(termsOfWord))
      counts.set(term, (counts.get(term) ?? 0) + weight);
  }
  const titleTerms = new Set(contentWords(titleOf(text)).flatMap(termsOfWord));
  // Repeats saturate, or a long traceback's boilerplate would drown the rest.
  const saturated = (count: number): number => (2 * count) / (count + 1);
  return new Map(
    [...counts].map(([term, count]) => [term, saturated(count) + (titleTerms.has(term) ? TITLE_WEIGHT : 0)]),
  );
}

function namesIn(text: string): string[] {
  const quoted = new Set((text.match(/`[^`\n]{1,200}`/g) ?? []).flatMap(wordsOf));
  return [...text.matchAll(/\w+/g)].flatMap(({ 0: word, index }) => {
    const before = text.slice(Math.max(0, index - 24), index);
    const after = text.slice(index + word.length, index + word.length + 5);
    if (/[\\/]$/.test(before) || /^(\/|\.(py|[jt]sx?|go|rs|md)\b)/.test(after)) return [];
    const isCode =
      quoted.has(word) ||
      /_|.[A-Z]/.test(word) ||
      /^(\(|\.[A-Za-z_]|::)/.test(after) ||
      /([\w)]\.|::|@|line \d+, in )$/.test(before) ||
      (/^[A-Z]/.test(word) && /[a-z,] $/.test(before));
    return isCode && word.length > 1 ? [word] : [];
  });
}

function filesIn(repo: Repo, text: string): Map<RepoFile, number> {
  const weights = new Map<RepoFile, number>();
  const note = (files: readonly RepoFile[], weight: number): void => {
    for (const file of files) weights.set(file, Math.max(weights.get(file) ?? 0, weight / files.length));
  };
  const frames: RepoFile[][] = [];
  for (const line of text.split("\n")) {
    for (const match of line.match(/[\w@\u00c0-\ud7af./\\-]+/g) ?? []) {
      const mention = match.slice(0, 300).replace(/\.+$/, "");
      if (!/[./\\]|file$/.test(mention)) continue;
      const files = filesAtPath(repo, mention);
      if (files.length === 0)
        note(filesOfDottedName(repo, mention), /^\s*(from|import) /.test(line) ? 0.25 : 0.5);
      else if (FRAME.test(line)) frames.push(files);
      else note(files, 1);
    }
  }
  // The nearer a frame is to the failure, the likelier its file. Python prints that frame last, others first.
  const innermostFirst = /^[ \t]{1,16}at /m.test(text) ? frames : frames.toReversed();
  innermostFirst.forEach((files, depth) => {
    note(files, 1 / Math.sqrt(depth + 1));
  });
  return weights;
}

const FRAME = /File ".{1,300}", line \d|^\s{0,16}at .{1,300}:\d|\.py:\d+: |\.py in \S/;

export const hasTraceback = (text: string): boolean => text.split("\n").some((line) => FRAME.test(line));
