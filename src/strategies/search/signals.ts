import type { Repo, RepoFile } from "../../repo/snapshot.ts";
import { bm25, type Weights } from "./bm25.ts";
import { definersOf, type FileIndex } from "./file-index.ts";
import { filesImportedBy } from "./modules.ts";
import { type Clues, titleTermsOf } from "./task.ts";
import { type Bag, countIn } from "./terms.ts";
import type { Source } from "./units.ts";

/** One piece of evidence for a file, from 0 to about 1. */
export type Signal = (index: FileIndex) => number;

export const highest = (values: Iterable<number>): number => [...values].reduce((a, b) => Math.max(a, b), 0);

/** A test or a doc may match better than any source file, but the excess counts only so far. */
const MAX_SHARE = 1.25;

/** BM25 on one field, as a share of the best score among `main`, the files that could be the answer. */
export function fieldMatch(
  field: (index: FileIndex) => Bag,
  weights: Weights,
  main: readonly FileIndex[],
): Signal {
  const score = bm25(weights, main.map(field));
  const scores = new Map(main.map((index) => [index, score(field(index))]));
  const best = highest(scores.values());
  return (index) => {
    const own = scores.get(index) ?? score(field(index));
    return own === 0 ? 0 : Math.min(MAX_SHARE, own / (best || 1));
  };
}

/** A title word that only a file or two hold, such as an error code, would drown in a long report. */
export function rareTitleWords(task: string, main: readonly FileIndex[]): Signal {
  const holds = ({ words, pathWords }: FileIndex, term: number): boolean =>
    countIn(words, term) + countIn(pathWords, term) > 0;
  const shares = titleTermsOf(task).map((term) => ({
    term,
    share: 1 / Math.max(1, main.filter((index) => holds(index, term)).length),
  }));
  return (index) =>
    Math.min(
      1,
      shares.reduce((sum, { term, share }) => sum + (holds(index, term) ? share : 0), 0),
    );
}

/** The task uses the file's own name as a word. */
export function fileNameMatch(weights: Weights, all: readonly FileIndex[]): Signal {
  const weightOf = ({ fileName }: FileIndex): number =>
    fileName === undefined ? 0 : (weights.get(fileName) ?? 0);
  const best = highest(all.map(weightOf)) || 1;
  return (index) => weightOf(index) / best;
}

/** A name that few files define says more than one that many do. */
export function definesNames({ names }: Clues, all: readonly FileIndex[]): Signal {
  const sums = new Map<FileIndex, number>();
  for (const [name, weight] of names) {
    const everywhere = definersOf(name, all);
    const inSource = everywhere.filter(({ role }) => role === "source");
    const definers = inSource.length > 0 ? inSource : everywhere;
    for (const index of definers)
      sums.set(index, (sums.get(index) ?? 0) + weight / Math.sqrt(definers.length));
  }
  const best = Math.max(1, highest(sums.values()));
  return (index) => (sums.get(index) ?? 0) / best;
}

/** More code holds more faults, which BM25's length penalty overlooks. 0 up to 1 kB, 1 from 100 kB. */
export const size: Signal = ({ file }) => Math.min(1, Math.max(0, Math.log10(file.text.length / 1000) / 2));

/** A fault often lies one import below the code that shows it. */
export function importedBy(repo: Repo, bestFirst: readonly Source[]): Signal {
  const shares = new Map<RepoFile, number>();
  for (const [place, { file, imports }] of bestFirst.entries()) {
    const targets = imports.flatMap(({ definition }) => filesImportedBy(repo, file.path, definition.name));
    for (const target of new Set(targets)) {
      if (target !== file) shares.set(target, (shares.get(target) ?? 0) + 1 / (place + 1));
    }
  }
  return ({ file }) => Math.min(1, shares.get(file) ?? 0);
}
