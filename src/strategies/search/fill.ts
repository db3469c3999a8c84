import type { Repo } from "../../repo/snapshot.ts";
import { bestFirst } from "./bm25.ts";
import type { Packer } from "./packer.ts";
import { constructorsOf, referencesOf } from "./references.ts";
import { type Source, textOf, type Unit } from "./units.ts";

/** A unit that is worth sending; 1 is the score of the task's own target. */
export interface Wish {
  readonly unit: Unit;
  readonly score: number;
  /** Whether a class should bring all its methods. */
  readonly whole: boolean;
  /** Set where only another unit's use of it brought it in. */
  readonly usedBy?: Unit;
}

/** What a reference is worth, beside the definition that makes it. */
const REFERENCE_FACTOR = 0.6;
/** What a constructor, or a method of a class that is too big, is worth beside its class. */
const MEMBER_FACTOR = 0.9;
export const MIN_SCORE = 0.2;
/** With less room than this, hardly anything fits, and looking costs time. */
const MIN_FREE_TOKENS = 8;
const MAX_WISHES = 400;
/** A file is represented by one of its best few units, or not by code at all. */
const BEST_FEW = 5;

export interface Filling {
  readonly repo: Repo;
  readonly packer: Packer;
  readonly skip: ReadonlySet<string>;
  scoreUnit(unit: Unit): number;
}

export const unitsByScore = (
  units: readonly Unit[],
  scoreUnit: Filling["scoreUnit"],
): { unit: Unit; score: number }[] => bestFirst(units.map((unit) => ({ unit, score: scoreUnit(unit) })));

/** Grants the wishes, best first, and with each wishes for what it refers to. Gives those that fitted. */
export async function grant(filling: Filling, wishes: readonly Wish[]): Promise<Wish[]> {
  const { repo, packer, skip, scoreUnit } = filling;
  let queue = bestFirst(wishes).slice(0, MAX_WISHES);
  const seen = new Set<Unit>();
  const granted: Wish[] = [];
  while (seen.size < MAX_WISHES && packer.freeTokens() >= MIN_FREE_TOKENS) {
    const wish = queue.shift();
    if (!wish) break;
    const { unit, score } = wish;
    if (seen.has(unit) || skip.has(unit.source.file.path)) continue;
    seen.add(unit);
    const isWhole = wish.whole && packer.addPiece({ unit, whole: true });
    const fits = isWhole || packer.addPiece({ unit, whole: false });
    const next: Wish[] = [];
    if (!isWhole) {
      const members = wish.whole ? unit.source.units.filter(({ parent }) => parent === unit) : [];
      const wanted = [
        ...constructorsOf(unit),
        ...unitsByScore(members, scoreUnit).map((member) => member.unit),
      ];
      for (const member of wanted) next.push({ ...wish, unit: member, score: score * MEMBER_FACTOR });
    }
    if (fits) granted.push(wish);
    if (fits && score * REFERENCE_FACTOR >= MIN_SCORE) {
      const header = unit.parent?.frame ?? [];
      const code = textOf(unit.source, [...header, ...(isWhole ? [unit.lines] : unit.ownLines)]);
      for (const { unit: used } of unitsByScore(await referencesOf(repo, unit.source, code), scoreUnit)) {
        next.push({ unit: used, score: score * REFERENCE_FACTOR, whole: false, usedBy: unit });
      }
    }
    queue = bestFirst([...queue, ...next]).slice(0, MAX_WISHES);
  }
  return granted;
}

/** Gets a file in, within `maxTokens`: by its best unit that fits, else by signatures. */
export function represent(
  packer: Packer,
  source: Source,
  bestUnits: readonly Unit[],
  maxTokens: number,
): void {
  if (bestUnits.slice(0, BEST_FEW).some((unit) => packer.addPiece({ unit, whole: false }, maxTokens))) return;
  if (packer.addFile(source, maxTokens)) return;
  const definitions = bestUnits.filter(({ definition }) => definition).slice(0, BEST_FEW);
  for (let kept = definitions.length; kept > 0; kept--) {
    if (packer.addSignatures(source, definitions.slice(0, kept), maxTokens)) return;
  }
}
