import type { Wish } from "./fill.ts";
import type { Packed } from "./packer.ts";
import type { Reading } from "./query.ts";
import { namesOf } from "./units.ts";

const MAX_LISTED = 3;

function list(items: readonly string[]): string {
  const distinct = [...new Set(items)];
  const more = distinct.length - MAX_LISTED;
  return distinct.slice(0, MAX_LISTED).join(", ") + (more > 0 ? ` and ${more} more` : "");
}

/** Why a file was chosen, strongest cause first. */
export function reasonFor(
  { source }: Packed,
  { own, clues, ranking }: Reading,
  granted: readonly Wish[],
  isQuoted: boolean,
): string {
  const { file } = source;
  const signals = ranking.files.find((ranked) => ranked.file === file)?.signals ?? {};
  const wishes = granted.filter(({ unit }) => unit.source === source);
  const defined = source.units.flatMap(namesOf).filter((name) => clues.names.has(name));
  const named = defined.filter((name) => own.names.has(name));
  const recalled = defined.filter((name) => !own.names.has(name));
  const users = wishes.flatMap(({ usedBy }) => (usedBy && usedBy.source !== source ? [usedBy.label] : []));
  const matching = wishes.filter(({ unit, usedBy }) => !usedBy && ranking.scoreUnit(unit) > 0);
  const causes = [
    own.files.has(file) && "named in the task",
    isQuoted && "holds text that the task quotes",
    !own.files.has(file) && clues.files.has(file) && "named in a recent turn",
    named.length > 0 && `defines ${list(named)}`,
    recalled.length > 0 && `defines ${list(recalled)}, from a recent turn`,
    users.length > 0 && `used by ${list(users)}`,
    (signals.path ?? 0) >= 0.5 && !clues.files.has(file) && "path matches",
    matching.length > 0 &&
      defined.length === 0 &&
      `words match ${list(matching.map(({ unit }) => unit.label))}`,
  ];
  return causes.filter(Boolean).join("; ") || "words match";
}
