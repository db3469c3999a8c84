import { indexOf } from "./file-index.ts";
import { unitsByScore, type Wish } from "./fill.ts";
import { LAST_TURN_WEIGHT } from "./follow-up.ts";
import type { Query, Reading } from "./query.ts";
import { highest } from "./signals.ts";
import { bagOf, countIn, type Term, termsOfWord, wordsOf } from "./terms.ts";
import { namesOf, type Source, textOf, type Unit } from "./units.ts";

/** What a task asks for by name. */
export interface Targets {
  /** The files to send whole. */
  readonly files: readonly Source[];
  /** The files that are named, or hold a named definition. */
  readonly sources: ReadonlySet<Source>;
  readonly wishes: readonly Wish[];
}

const ADDS = /\b(add|append|create|implement|write|move)\b/i;
const TOUCHES_USERS =
  /\b(renam|remov|delet|mov)(e|ing)\b|\b(callers?|call sites?|usages?|uses|used|everywhere|wherever|throughout|signature)\b/i;
/** Below a target's direct references, above theirs. */
const RELATED_SCORE = 0.5;
/** In a named file: a definition that matches the task, and one too unrelated to bring its references. */
const MATCH_SCORE = 0.9;
const BYSTANDER_SCORE = 0.3;
const MAX_DESCRIBED = 3;

export const namedUnits = (source: Source, names: ReadonlyMap<string, number>): Unit[] =>
  source.units.filter((unit) => namesOf(unit).some((name) => names.has(name)));

/** Undefined where the task names nothing that the repo has. */
export async function targetsOf({ task }: Query, reading: Reading): Promise<Targets | undefined> {
  const { own, clues, isFollowUp, ranking } = reading;
  const sources = ranking.candidates.map(({ source }) => source);
  const mentioned = sources.filter(({ file }) => (own.files.get(file) ?? 0) >= 0.5);
  const named = unitsNamed(sources, mentioned, own.names);
  if (named.length === 0 && mentioned.length === 0) return undefined;

  // "Fix total() in cart.py" says where to look; "Add total() to cart.py" is about the file.
  const files = mentioned.filter(
    (source) => ADDS.test(task) || !named.some((unit) => unit.source === source),
  );
  // In `Cart.total`, the class only says where to look.
  const hasNamedMember = (unit: Unit): boolean => named.some(({ parent }) => parent === unit);
  const wishes: Wish[] = named.map((unit) =>
    hasNamedMember(unit) ? { unit, score: RELATED_SCORE, whole: false } : { unit, score: 1, whole: true },
  );
  for (const source of files) {
    for (const { unit, score } of unitsByScore(source.units, ranking.scoreUnit)) {
      wishes.push({
        unit,
        score: score > 0 && !ADDS.test(task) ? MATCH_SCORE : BYSTANDER_SCORE,
        whole: false,
      });
    }
  }
  const wished = new Set(wishes.map(({ unit }) => unit));
  const others = sources.flatMap(({ units }) => units).filter((unit) => !wished.has(unit));
  const lastTurnNames = new Map([...clues.names].filter(([, weight]) => weight >= LAST_TURN_WEIGHT));
  const related = [
    ...(isFollowUp ? unitsNamed(sources, [], lastTurnNames) : []),
    ...(TOUCHES_USERS.test(task) ? usersOf(named, others) : []),
    ...(mentioned.length === 0 ? nearestTest(reading, others) : []),
    ...describedUnits(task, reading, [...wished], others),
  ];
  for (const unit of related) wishes.push({ unit, score: RELATED_SCORE, whole: false });
  return { files, sources: new Set([...mentioned, ...named.map(({ source }) => source)]), wishes };
}

/** Of several definitions of one name, those in a named class or file win, then those in source files. */
function unitsNamed(
  sources: readonly Source[],
  mentioned: readonly Source[],
  names: ReadonlyMap<string, number>,
): Unit[] {
  const all = sources.flatMap((source) => namedUnits(source, names));
  const preferences: ((unit: Unit, name: string) => boolean)[] = [
    (unit) => unit.parent !== undefined && all.includes(unit.parent),
    (unit) => mentioned.includes(unit.source),
    (unit) => indexOf(unit.source.file).role === "source",
    (unit, name) => unit.definition?.names.includes(name) ?? false,
  ];
  const chosen = [...names.keys()].flatMap((name) =>
    preferences.reduce(
      (units, prefers) =>
        units.some((unit) => prefers(unit, name)) ? units.filter((unit) => prefers(unit, name)) : units,
      all.filter((unit) => namesOf(unit).includes(name)),
    ),
  );
  const isChosen = new Set(chosen);
  return all.filter((unit) => isChosen.has(unit));
}

function usersOf(named: readonly Unit[], others: readonly Unit[]): Unit[] {
  const names = new Set(named.flatMap((unit) => unit.definition?.names ?? []));
  return others.filter((unit) => wordsOf(textOf(unit.source, unit.ownLines)).some((word) => names.has(word)));
}

/** A task about tests needs to see where the nearest one is, and how it is written. */
function nearestTest({ ranking }: Reading, others: readonly Unit[]): Unit[] {
  const tests = others.filter(
    ({ definition, source: { file } }) => definition && indexOf(file).role === "test" && ranking.wants(file),
  );
  return unitsByScore(tests, ranking.scoreUnit)
    .slice(0, 1)
    .map(({ unit }) => unit);
}

/**
 * A task may name one thing and describe another: "add `discount` to Order and show it on the invoice".
 * These are the best definitions that hold words of the task which the targets lack.
 */
function describedUnits(
  task: string,
  { own, ranking }: Reading,
  targets: readonly Unit[],
  others: readonly Unit[],
): Unit[] {
  const prose = wordsOf(task).flatMap((word) => (own.names.has(word) ? [] : termsOfWord(word)));
  const isIn = (unit: Unit, term: Term): boolean =>
    countIn(unit.words, term) + countIn(indexOf(unit.source.file).pathWords, term) > 0;
  const uncovered = [...new Set(prose)].filter(
    (term) => own.terms.has(term) && !targets.some((unit) => isIn(unit, term)),
  );
  const targetScore = highest(targets.map(ranking.scoreUnit));
  const described = unitsByScore(others, ranking.scoreUnit).filter(({ unit, score }) => {
    if (!unit.definition || !ranking.wants(unit.source.file) || score < targetScore / 2) return false;
    const title = bagOf(`${unit.label} ${unit.source.file.path}`);
    // Words in a body match by chance more easily than those in a name, and the more so beside a named file.
    const isBetterMatch = own.files.size === 0 && score > targetScore;
    return uncovered.some((term) => countIn(isBetterMatch ? unit.words : title, term) > 0);
  });
  return described.slice(0, MAX_DESCRIBED).map(({ unit }) => unit);
}
