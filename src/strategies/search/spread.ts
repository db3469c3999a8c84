import { posix } from "node:path";
import { type Filling, MIN_SCORE, represent, unitsByScore, type Wish } from "./fill.ts";
import type { Query, Reading } from "./query.ts";
import { highest } from "./signals.ts";
import { namedUnits } from "./targets.ts";
import { titleOf } from "./task.ts";

/** A search without a clear target shows at least this many files, where they match. */
const SPREAD_FILES = 5;
/** About what a path and one signature take. */
const MIN_TOKENS_PER_FILE = 50;
/** For a report, the best file may take this share of the budget before the others get their places. */
const BEST_FILE_SHARE = 0.75;
/** The share of the best file's score that makes a file a plausible match for a short task. */
const PLAUSIBLE = 0.3;

/** Gives each of the best files a place, and wishes for the rest of what matches well. */
export function spread(
  { packer, scoreUnit }: Filling,
  query: Query,
  { ranking, clues }: Reading,
  isReport: boolean,
): Wish[] {
  const bestScore = ranking.candidates[0]?.score ?? 1;
  const files = ranking.candidates
    .filter(({ score }) => isReport || score >= PLAUSIBLE * bestScore)
    .map(({ source, score }) => {
      const named = new Set(namedUnits(source, clues.names));
      const bonus = highest(source.units.map(scoreUnit)) / 2;
      const units = unitsByScore(source.units, (unit) => scoreUnit(unit) + (named.has(unit) ? bonus : 0));
      // Squared, so that the budget goes to depth in the likeliest files before breadth.
      const scale = (score / bestScore) ** 2 / (units[0]?.score || 1);
      return {
        source,
        wishes: units.map(({ unit, score }) => ({ unit, score: score * scale, whole: false })),
      };
    });

  const places = Math.min(SPREAD_FILES, files.length, Math.ceil(query.budgetTokens / MIN_TOKENS_PER_FILE));
  const shareAt = (place: number): number => {
    const free = packer.freeTokens();
    if (place > 0) return free / (places - place);
    if (!isReport || places === 1) return free;
    return Math.min(BEST_FILE_SHARE * free, free - MIN_TOKENS_PER_FILE * (places - 1));
  };
  for (const [place, { source, wishes }] of files.slice(0, places).entries()) {
    const maxTokens = Math.max(MIN_TOKENS_PER_FILE, shareAt(place));
    const isInTitle =
      clues.files.has(source.file) && titleOf(query.task).includes(posix.basename(source.file.path));
    if (isInTitle && packer.addFile(source, maxTokens)) continue;
    represent(
      packer,
      source,
      wishes.map(({ unit }) => unit),
      maxTokens,
    );
  }
  return files.flatMap(({ wishes }) => wishes).filter(({ score }) => score >= MIN_SCORE);
}
