import { oneLine } from "../../../core/text.ts";
import { Refusal } from "../../../repo/refusal.ts";
import { languageOf } from "../../../repo/syntax.ts";
import { type Block, PATCH_START, REPLACE_MARKER, SEARCH_MARKER } from "./blocks.ts";
import { indentOf } from "./splice.ts";
import { extensionOfTag } from "./tags.ts";

/** A SEARCH/REPLACE block, or a hunk of a diff. */
export interface Replacement {
  readonly search: readonly string[];
  readonly replace: readonly string[];
  /** The lines above it in its block, which may name its file. */
  readonly lead: readonly string[];
  /** Where a diff says it is, from 0. Models miscount, so this only breaks ties. */
  readonly line?: number;
  /** The line that a patch says it is below, such as its function's first. This too only breaks ties. */
  readonly below?: string | undefined;
}

const DIVIDER = /^\s*={3,}\s*$/;

function searchReplaceBlocks(lines: readonly string[]): Replacement[] {
  const found: Replacement[] = [];
  let lead: string[] = [];
  let body: string[] | undefined;
  for (const line of lines) {
    if (!body && SEARCH_MARKER.test(line)) body = [];
    else if (!body) lead.push(...(line.trim() === "" ? [] : [line.trim()]));
    else if (SEARCH_MARKER.test(line)) break;
    else if (!REPLACE_MARKER.test(line) && !/^>{7}\s*$/.test(line)) body.push(line);
    else {
      // A heading's underline is also a row of equals signs, so one of the usual length comes first.
      const usual = body.findIndex((candidate) => candidate.trim() === "=======");
      const divider = usual >= 0 ? usual : body.findIndex((candidate) => DIVIDER.test(candidate));
      if (divider < 0) throw new Refusal("a SEARCH/REPLACE block has no ======= line");
      found.push({ search: body.slice(0, divider), replace: body.slice(divider + 1), lead });
      [lead, body] = [[], undefined];
    }
  }
  if (body) throw new Refusal("a SEARCH block has no >>>>>>> REPLACE line");
  return found;
}

function diffHunks(lines: readonly string[]): Replacement[] {
  const hunks: Replacement[] = [];
  let lead: string[] = [];
  let hunk: { search: string[]; replace: string[] } | undefined;
  for (const [index, line] of lines.entries()) {
    const isOldPath = line.startsWith("--- ") && lines[index + 1]?.startsWith("+++ ");
    const newPath = lines[index - 1]?.startsWith("--- ")
      ? /^\+\+\+ (?:b\/)?(\S+)/.exec(line)?.[1]
      : undefined;
    if (newPath === "/dev/null") throw new Refusal("an edit cannot delete a file");
    if (newPath) [lead, hunk] = [[newPath], undefined];
    if (newPath || isOldPath || /^(?:diff --git |index \w+\.\.|new file mode |\\ No newline)/.test(line))
      continue;
    if (!hunk || line.startsWith("@@")) {
      const [, from, count] = /^@@ -(\d+)(?:,(\d+))?/.exec(line) ?? [];
      hunk = { search: [], replace: [] };
      const below = /^@@ ([^-@\s].*)/.exec(line)?.[1]?.trim();
      hunks.push({ ...hunk, lead, below, ...(from ? { line: Number(from) - (count === "0" ? 0 : 1) } : {}) });
      if (line.startsWith("@@")) continue;
    }
    const text = /^[-+ ]/.test(line) ? line.slice(1) : line;
    if (!line.startsWith("+")) hunk.search.push(text);
    if (!line.startsWith("-")) hunk.replace.push(text);
  }
  return hunks.filter(({ search, replace }) => search.join("\n") !== replace.join("\n"));
}

/** OpenAI's patch format, as the lines of a unified diff. */
function patchAsDiff(lines: readonly string[]): string[] {
  const end = lines.findIndex((line) => line.startsWith("*** End Patch"));
  if (end < 0) throw new Refusal("a patch has no *** End Patch line");
  return lines.slice(lines.findIndex((line) => PATCH_START.test(line)) + 1, end).flatMap((line) => {
    if (/^\*{3} (?:Delete File|Move to):/.test(line)) throw new Refusal("an edit cannot delete a file");
    const path = /^\*{3} (?:Update|Add) File: (.*)/.exec(line)?.[1];
    if (path) return [`--- a/${path}`, `+++ b/${path}`];
    return line.startsWith("*** End of File") ? [] : [line];
  });
}

/** No source code has + in its first column and only diff marks in the rest of it, whatever its tag says. */
function isDiffTaggedAsCode({ info, lines }: Block): boolean {
  return (
    languageOf(`.${extensionOfTag(info)}`) !== undefined &&
    lines.some((line) => /^\+(?!\+)/.test(line)) &&
    lines.every((line) => /^(?:[-+ ]|$)/.test(line))
  );
}

/** The block's replacements, or undefined if it is neither SEARCH/REPLACE nor a diff. */
export function replacementsOf(block: Block): Replacement[] | undefined {
  const { info, lines } = block;
  if (lines.slice(0, 2).some((line) => PATCH_START.test(line))) return diffHunks(patchAsDiff(lines));
  if (lines.some((line) => SEARCH_MARKER.test(line))) return searchReplaceBlocks(lines);
  const hasHeader = /^(?:diff --git |@@ .*@@|--- .*\n\+\+\+ )/.test(lines.slice(0, 2).join("\n"));
  const isDiff =
    hasHeader ||
    isDiffTaggedAsCode(block) ||
    (/^(?:diff|patch|udiff)\b/i.test(info) && lines.some((line) => /^[-+]/.test(line)));
  return isDiff ? diffHunks(lines) : undefined;
}

function withoutBlankEnds(lines: readonly string[]): readonly string[] {
  const isText = (line: string): boolean => line.trim() !== "";
  return lines.slice(Math.max(lines.findIndex(isText), 0), lines.findLastIndex(isText) + 1);
}

/** The lines at which `search` stands, by the strictest comparison that finds it at all. */
function placesOf(lines: readonly string[], search: readonly string[]): number[] {
  for (const clean of [
    (line: string) => line,
    (line: string) => line.trimEnd(),
    (line: string) => line.trim(),
  ]) {
    const [have, want] = [lines.map(clean), search.map(clean)];
    const places = [...have.keys()].filter((at) => want.every((line, offset) => have[at + offset] === line));
    if (places.length > 0) return places;
  }
  return [];
}

/** Gives the new lines the indentation that the file has where the searched lines had theirs. */
function reindented(
  replace: readonly string[],
  search: readonly string[],
  found: readonly string[],
): string[] {
  const pairs = search.flatMap((line, index) =>
    line.trim() === "" ? [] : [[indentOf(line), indentOf(found[index] ?? "")] as const],
  );
  if (pairs.every(([written, actual]) => written === actual)) return [...replace];
  pairs.sort(([a], [b]) => b.length - a.length);
  return replace.map((line) => {
    const pair = pairs.find(([written]) => line.startsWith(written));
    return pair && line.trim() !== "" ? pair[1] + line.slice(pair[0].length) : line;
  });
}

export function canFind(text: string, { search }: Replacement): boolean {
  const wanted = withoutBlankEnds(search);
  return (
    wanted.length > 0 && (text.includes(wanted.join("\n")) || placesOf(text.split("\n"), wanted).length > 0)
  );
}

/** A part of a line counts only between word boundaries: `X = 3` is not in `X = 30`. */
function offsetsOf(text: string, part: string): number[] {
  const offsets: number[] = [];
  const splitsWord = (at: number): boolean => at > 0 && /^\w\w$/.test(text.slice(at - 1, at + 1));
  for (let at = text.indexOf(part); at >= 0; at = text.indexOf(part, at + part.length)) {
    if (!splitsWord(at) && !splitsWord(at + part.length)) offsets.push(at);
  }
  return offsets;
}

export function applyReplacement(path: string, text: string, replacement: Replacement): string {
  const lines = text.split("\n");
  const trimmed = withoutBlankEnds(replacement.search);
  if (trimmed.length === 0) {
    const end = lines.at(-1) === "" ? lines.length - 1 : lines.length;
    const at = Math.min(replacement.line ?? end, end);
    return [...lines.slice(0, at), ...replacement.replace, ...lines.slice(at, end), ""].join("\n");
  }
  const isExact = placesOf(lines, replacement.search).length > 0;
  const search = isExact ? replacement.search : trimmed;
  const replace = isExact ? replacement.replace : withoutBlankEnds(replacement.replace);
  const places = placesOf(lines, search);
  const anchor = lines.findIndex((line) => line.trim() === replacement.below);
  const place =
    places.length === 1
      ? places[0]
      : places.find((at) => (anchor < 0 ? at === replacement.line : at >= anchor));
  if (place !== undefined) {
    const end = place + search.length;
    return [
      ...lines.slice(0, place),
      ...reindented(replace, search, lines.slice(place, end)),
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
