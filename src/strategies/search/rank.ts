import type { Repo, RepoFile } from "../../repo/snapshot.ts";
import { bestFirst, bm25, weighByRarity } from "./bm25.ts";
import { type FileIndex, indexOf, type Role } from "./file-index.ts";
import { byIdentity } from "./memo.ts";
import { quotedBy } from "./phrases.ts";
import {
  definesNames,
  fieldMatch,
  fileNameMatch,
  highest,
  importedBy,
  rareTitleWords,
  type Signal,
  size,
} from "./signals.ts";
import { type Clues, titleOf } from "./task.ts";
import { type Source, sourceOf, type Unit } from "./units.ts";

/** How much each signal counts. The last three are known only for the candidates. */
const WEIGHTS = {
  words: 1,
  mentioned: 1,
  rareTitleWords: 0.4,
  size: 0.4,
  path: 0.3,
  nameWords: 0.3,
  fileName: 0.2,
  defines: 0.2,
  bestUnit: 1,
  quoted: 0.3,
  imported: 0.2,
};
type SignalName = keyof typeof WEIGHTS;

/** Tests and docs repeat a report's words better than the code at fault does. */
const SIDE_FILE_FACTOR = 0.5;
/** Only this many files are parsed. */
const CANDIDATES = 30;
/** The imports of this many files count. */
const IMPORTERS = 5;

interface RankedFile {
  readonly file: RepoFile;
  readonly score: number;
  readonly signals: Readonly<Partial<Record<SignalName, number>>>;
}

export interface Ranking {
  /** Every file, best first. */
  readonly files: readonly RankedFile[];
  /** The best files that match at all, parsed and ranked again. */
  readonly candidates: readonly (RankedFile & { readonly source: Source })[];
  /** How well a unit's words match the task's. */
  scoreUnit(unit: Unit): number;
  /** False for tests, docs and data, unless the task is about them. */
  wants(file: RepoFile): boolean;
}

const ABOUT_TESTS = /\b(add|write|extend|update|fix|cover)( [\w-]+){0,3} tests?\b/i;
const ABOUT_DOCS = /\b(readme|changelog|(the|our) (docs|documentation|guide|manual))\b/i;

function rolesWanted(task: string): Set<Role> {
  const wanted = new Set<Role>(["source"]);
  if (ABOUT_TESTS.test(titleOf(task))) wanted.add("test");
  if (ABOUT_DOCS.test(titleOf(task))) wanted.add("docs");
  return wanted;
}

export async function rankFiles(
  repo: Repo,
  task: string,
  clues: Clues,
  skip: ReadonlySet<string>,
): Promise<Ranking> {
  const all = [...repo.values()].filter(({ path }) => !skip.has(path)).map(indexOf);
  const roles = rolesWanted(task);
  const wants = (file: RepoFile): boolean => roles.has(indexOf(file).role);
  const withSignals = (earlier: RankedFile, more: Partial<Record<SignalName, Signal>>): RankedFile => {
    const { file } = earlier;
    const signals = { ...earlier.signals };
    let score = earlier.score;
    for (const [name, signal] of Object.entries(more) as [SignalName, Signal][]) {
      const strength = signal(indexOf(file));
      signals[name] = strength;
      score += WEIGHTS[name] * strength * (wants(file) ? 1 : SIDE_FILE_FACTOR);
    }
    return { file, signals, score };
  };

  // Rarity is judged among the files that could be the answer; a thousand translations would skew it.
  const wanted = all.filter(({ file }) => wants(file));
  const main = wanted.length > 0 ? wanted : all;
  const weights = weighByRarity(
    clues.terms,
    main.map(({ words }) => words),
  );
  const nameWeights = weighByRarity(
    clues.terms,
    main.map(({ nameWords }) => nameWords),
  );
  const evidence = {
    words: fieldMatch(({ words }) => words, weights, main),
    mentioned: ({ file }: FileIndex) => clues.files.get(file) ?? 0,
    rareTitleWords: rareTitleWords(task, main),
    path: fieldMatch(({ pathWords }) => pathWords, weights, main),
    nameWords: fieldMatch(({ nameWords }) => nameWords, nameWeights, main),
    fileName: fileNameMatch(weights, all),
    defines: definesNames(clues, all),
  };
  const files = bestFirst(
    all
      .map(({ file }) => withSignals({ file, score: 0, signals: {} }, evidence))
      .map((ranked) => (ranked.score > 0 ? withSignals(ranked, { size }) : ranked)),
  );

  const best = files.slice(0, CANDIDATES).filter(({ score }) => score > 0);
  const parsed = await Promise.all(
    best.map(async (ranked) => ({ ranked, source: await sourceOf(ranked.file) })),
  );
  const sources = parsed.map(({ source }) => source);
  const scoreBag = bm25(
    weights,
    sources.flatMap(({ units }) => units.map(({ words }) => words)),
  );
  const scoreUnit = byIdentity((unit: Unit) => scoreBag(unit.words));
  const unitScores = new Map(sources.map(({ file, units }) => [file, highest(units.map(scoreUnit))]));
  const bestUnitScore = highest(unitScores.values()) || 1;
  const closerLook = {
    bestUnit: ({ file }: FileIndex) => (unitScores.get(file) ?? 0) / bestUnitScore,
    quoted: quotedBy(
      task,
      best.map(({ file }) => file),
    ),
    imported: importedBy(repo, sources.slice(0, IMPORTERS)),
  };
  const candidates = bestFirst(
    parsed.map(({ ranked, source }) => ({ ...withSignals(ranked, closerLook), source })),
  );
  return { files: [...candidates, ...files.slice(best.length)], candidates, scoreUnit, wants };
}
