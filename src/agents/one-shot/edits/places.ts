import { keepingOriginals } from "../../../core/line-changes.ts";
import { oneLine } from "../../../core/text.ts";
import { Refusal } from "../../../repo/refusal.ts";
import { isComment } from "./gaps.ts";
import { isPlaceholder } from "./placeholders.ts";
import { DIVIDER, type Replacement } from "./replacements.ts";
import { indentOf } from "./splice.ts";
import { PROSE_FILE } from "./whole-file.ts";

/** One style of quotes, dashes and spaces. It keeps every offset. */
const plainStyle = (text: string): string =>
  text
    .replace(/[“-‟«»]/g, '"')
    .replace(/[‘-‛]/g, "'")
    .replace(/[‐-―−]/g, "-")
    .replace(/\p{Zs}/gu, " ");

/** Ways to compare two lines, strictest first. */
const COMPARISONS: readonly ((line: string) => string)[] = [
  (line) => line,
  (line) => line.trimEnd(),
  (line) => line.trim(),
  (line) => plainStyle(line.trim()),
];

/** Each index at which `want` starts, overlaps included, in linear time (Knuth, Morris and Pratt). */
function startsOf(have: ArrayLike<string>, want: ArrayLike<string>): number[] {
  const borders = [0];
  const advance = (from: number, item: string | undefined): number => {
    let matched = from;
    while (matched > 0 && want[matched] !== item) matched = borders[matched - 1] ?? 0;
    return want[matched] === item ? matched + 1 : 0;
  };
  for (let at = 1; at < want.length; at++) borders.push(advance(borders[at - 1] ?? 0, want[at]));
  const starts: number[] = [];
  for (let [at, matched] = [0, 0]; at < have.length; at++) {
    matched = advance(matched, have[at]);
    if (matched === want.length) starts.push(at + 1 - matched);
  }
  return starts;
}

/** The lines at which `search` stands, by the strictest comparison that finds it at all. */
function placesOf(lines: readonly string[], search: readonly string[]): number[] {
  for (const clean of COMPARISONS) {
    const places = startsOf(lines.map(clean), search.map(clean));
    if (places.length > 0) return places;
  }
  return [];
}

/** A part of a line counts only between word boundaries: `X = 3` is not in `X = 30`. */
function offsetsOf(text: string, part: string): number[] {
  const splitsWord = (at: number): boolean => at > 0 && /^\w\w$/.test(text.slice(at - 1, at + 1));
  const exact = startsOf(text, part);
  const starts = exact.length > 0 ? exact : startsOf(plainStyle(text), plainStyle(part));
  return starts.filter((at) => !splitsWord(at) && !splitsWord(at + part.length));
}

function withoutBlankEnds(lines: readonly string[]): readonly string[] {
  const isText = (line: string): boolean => line.trim() !== "";
  return lines.slice(Math.max(lines.findIndex(isText), 0), lines.findLastIndex(isText) + 1);
}

export function canFind(text: string, { search }: Replacement): boolean {
  const wanted = withoutBlankEnds(search);
  return (
    wanted.length > 0 &&
    plainStyle(text)
      .replace(/\s+/g, "")
      .includes(plainStyle(wanted.join("")).replace(/\s+/g, ""))
  );
}

/** A heading's underline looks like a divider. One that the file has in that place belongs to the SEARCH text. */
function divided(path: string, lines: readonly string[], replacement: Replacement): Replacement {
  const { search, replace, divider } = replacement;
  if (divider === undefined || !replace.some((line) => line.trim() === divider)) return replacement;
  const alike = (some: readonly string[]): string[] =>
    some.map((line) => (DIVIDER.test(line) ? "===" : line));
  const [file, body] = [alike(lines), [...search, divider, ...replace]];
  const rows = [...body.keys()].filter((at) => body[at]?.trim() === divider).slice(0, 20);
  const isInFile = (row: number): boolean =>
    placesOf(file, withoutBlankEnds(alike(body.slice(0, Math.max(row + 1, 2))))).length > 0;
  const row = rows.find((at) => !isInFile(at)) ?? rows.at(-1) ?? 0;
  if (
    row !== rows.at(-1) &&
    !PROSE_FILE.test(path) &&
    !file.includes("===") &&
    body.at(-1)?.trim() === divider
  )
    throw new Refusal(`a SEARCH/REPLACE block has more than one ${divider} line`);
  return { ...replacement, search: body.slice(0, row), replace: body.slice(row + 1) };
}

/** The new lines in the file's indentation. Those that the reply only repeats stay as the file has them. */
function fitted(replace: readonly string[], search: readonly string[], found: readonly string[]): string[] {
  const indents = new Map(
    search
      .flatMap((line, at) =>
        line.trim() === "" ? [] : [[indentOf(line), indentOf(found[at] ?? "")] as const],
      )
      .reverse(),
  );
  const deepestFirst = [...indents].sort(([a], [b]) => b.length - a.length);
  return keepingOriginals(search, replace, found, (line) => {
    const indent = indentOf(line);
    const [written, actual] = deepestFirst.find(([some]) => indent.startsWith(some)) ?? ["", ""];
    return line.trim() === "" ? line : actual + line.slice(written.length);
  });
}

/** Of several places, the first below the line that a patch names, or the one nearest to a diff's line number. */
function chosen(
  places: readonly number[],
  lines: readonly string[],
  { below, line }: Replacement,
): number | undefined {
  if (places.length === 1) return places[0];
  const anchor = lines.findIndex((some) => some.trim() === below);
  if (anchor >= 0) return places.find((at) => at >= anchor);
  if (line === undefined) return undefined;
  const [nearest, next] = places.toSorted((a, b) => Math.abs(a - line) - Math.abs(b - line));
  return (nearest ?? 0) + (next ?? 0) === 2 * line ? undefined : nearest;
}

export function applyReplacement(path: string, text: string, written: Replacement): string {
  const lines = text.split("\n");
  const replacement = divided(path, lines, written);
  const had = new Set(replacement.search);
  if (
    replacement.replace.length < had.size &&
    replacement.replace.some((line) => isComment(line) && isPlaceholder(line.trim()) && !had.has(line))
  )
    throw new Refusal(`the edit leaves out part of the text that it replaces in ${path}`);
  const trimmed = withoutBlankEnds(replacement.search);
  if (trimmed.length === 0) {
    const end = lines.at(-1) === "" ? lines.length - 1 : lines.length;
    const at = Math.max(0, Math.min(replacement.line ?? end, end));
    return [
      ...lines.slice(0, at),
      ...replacement.replace,
      ...lines.slice(at),
      ...(at === lines.length ? [""] : []),
    ].join("\n");
  }
  const isExact =
    trimmed.length === replacement.search.length || placesOf(lines, replacement.search).length > 0;
  const search = isExact ? replacement.search : trimmed;
  const places = placesOf(lines, search);
  const replace = isExact && places.length > 0 ? replacement.replace : withoutBlankEnds(replacement.replace);
  const place = chosen(places, lines, replacement);
  if (place !== undefined) {
    const end = place + search.length;
    return [
      ...lines.slice(0, place),
      ...fitted(replace, search, lines.slice(place, end)),
      ...lines.slice(end),
    ].join("\n");
  }
  const part = trimmed.join("\n").trim();
  const offsets = places.length > 0 ? places : offsetsOf(text, part);
  const [offset] = offsets;
  const quoted = `"${oneLine(part, 50)}"`;
  if (offset === undefined) throw new Refusal(`the text to replace is not in ${path}: ${quoted}`);
  if (offsets.length > 1)
    throw new Refusal(`the text to replace is in ${path} ${offsets.length} times: ${quoted}`);
  return text.slice(0, offset) + replace.join("\n").trim() + text.slice(offset + part.length);
}
