import { type LineChange, lineChanges } from "../../../core/line-changes.ts";
import { isPlaceholder } from "./placeholders.ts";
import { indentOf } from "./splice.ts";

/** A `#` also opens attributes, preprocessor lines and CSS rules. */
const COMMENT =
  /^\s*(?:#(?![![]|(?:include|import|define|undef|if\w*|el(?:se|if)|end\w+|pragma|region)\b|[\w-]+ ?\{)|\/[/*]|<!--|;|-- |%|[[(]?(?:\.{3}|…))/;
const SAYS_IT_IS_GONE = /\b(?:remov|delet|drop|no longer|no need)/i;

export const isComment = (line: string): boolean => COMMENT.test(line);

/** The names and keywords of a line of code, without its strings and numbers. */
const wordsOf = (line: string): string[] =>
  line.replace(/"[^"]*"|'[^']*'/g, "").match(/(?<!\w)[\p{L}_][\p{L}\w]*/gu) ?? [];
const openingOf = (line = ""): string | undefined => wordsOf(line)[0];
const assignedBy = (line: string): string[] => /^(?:\w+ ){0,2}(\w+) ?:?=(?!=)/.exec(line)?.slice(1) ?? [];
const filled = (text: string): string[] => text.split("\n").filter((line) => line.trim() !== "");
const trimmed = (lines: readonly string[]): string[] => lines.map((line) => line.trim());

/** Pairs each added line with the removed one that it is a version of: one that opens alike and lends it most of its words. */
function versionsIn({ removed, added }: LineChange): Map<string, string> {
  const byOpening = new Map(removed.toReversed().map((line) => [openingOf(line), line]));
  const versions = new Map<string, string>();
  for (const line of added) {
    const [old = "", words] = [byOpening.get(openingOf(line)), new Set(wordsOf(line))];
    if (wordsOf(old).filter((word) => words.has(word)).length <= wordsOf(old).length / 2) continue;
    versions.set(line, old);
    byOpening.delete(openingOf(line));
  }
  return versions;
}

/**
 * Whether a new comment stands for old code that is left out. Its wording can be in any language, so its place
 * decides: it is where lines are gone, and no new code does their work.
 */
export function hasGap(oldText: string, newText: string): boolean {
  const written = filled(newText);
  const [before, after] = [trimmed(filled(oldText)), trimmed(written)];
  const [had, has, assigned] = [new Set(before), new Set(after), new Set(after.flatMap(assignedBy))];
  const stillUsed = new Set(after.filter((line) => had.has(line) && !isComment(line)).flatMap(wordsOf));
  let shift = 0;
  return lineChanges(before, after).some((change) => {
    const { at, removed, added } = change;
    const start = at + shift;
    shift += added.length - removed.length;
    const last = added.findLastIndex(
      (line) => isComment(line) && !had.has(line) && !SAYS_IT_IS_GONE.test(line),
    );
    if (last < 0) return false;
    const versions = versionsIn(change);
    const changed = new Set(versions.values());
    const lost = removed.filter(
      (line) => /\w/.test(line) && !isComment(line) && !has.has(line) && !changed.has(line),
    );
    if (lost.length === 0) return false;
    const next = written[start + last + 1];
    const endsBody =
      next === undefined || indentOf(next).length < indentOf(written[start + last] ?? "").length;
    if (endsBody || added.some((line) => isComment(line) && isPlaceholder(line))) return true;
    if (lost.flatMap(assignedBy).some((name) => stillUsed.has(name) && !assigned.has(name))) return true;
    const isFresh = (line: string): boolean => !isComment(line) && !versions.has(line) && line !== "pass";
    const [known, lostWords] = [new Set([...changed].flatMap(wordsOf)), new Set(lost.flatMap(wordsOf))];
    const takesOver = (line: string): boolean =>
      !isComment(line) && wordsOf(line).some((word) => lostWords.has(word) && !known.has(word));
    return !added.slice(added.findIndex(isComment)).some(isFresh) && !added.some(takesOver);
  });
}

/** Whether new text stops short of the old: some changed stretch does not end on the kind of line that it did. */
export function stopsShort(oldText: string, newText: string): boolean {
  return lineChanges(trimmed(filled(oldText)), trimmed(filled(newText))).some(
    ({ removed, added }) => removed.length > 0 && openingOf(removed.at(-1)) !== openingOf(added.at(-1)),
  );
}
