import { Refusal } from "../../../repo/refusal.ts";
import { languageOf } from "../../../repo/syntax.ts";
import { type Block, PATCH_START, REPLACE_MARKER, SEARCH_MARKER } from "./blocks.ts";
import { extensionOfTag } from "./tags.ts";

export const DIVIDER = /^\s*={3,}\s*$/;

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
  /** The line at which a block was first divided. Only its file tells whether that was an underline. */
  readonly divider?: string | undefined;
}

const ANY_MARKER =
  /^(?:[<>]{4,20}(?: ?\w{1,20}){0,3}|[^\w\s]{0,20} ?(?:SEARCH|REPLACE|FIND|ORIGINAL|UPDATED)(?: ?WITH)?|[-=+@*<>[]{3,20} ?(?:OLD|NEW|BEFORE|AFTER|WITH|END|[Ss]earch|[Rr]eplace))\W{0,20}$/;

function searchReplaceBlocks(lines: readonly string[]): Replacement[] {
  const found: Replacement[] = [];
  let lead: string[] = [];
  let body: string[] | undefined;
  let width = 0;
  for (const line of lines) {
    if (!body && SEARCH_MARKER.test(line)) [body, width] = [[], line.replace(/[^<-]/g, "").length];
    else if (!body) lead.push(...(line.trim() === "" ? [] : [line.trim()]));
    else if (SEARCH_MARKER.test(line)) break;
    else if (!REPLACE_MARKER.test(line) && !/^>{7}\s*$/.test(line)) body.push(line);
    else {
      // A row of equals signs may be text too, so one as long as the markers comes first.
      const rows = [...body.entries()].filter(([, text]) => DIVIDER.test(text));
      const ofLength = (length: number): (typeof rows)[0] | undefined =>
        rows.find(([, text]) => text.trim().length === length);
      const [at, divider] = ofLength(width) ?? ofLength(7) ?? rows[0] ?? [];
      if (at === undefined) throw new Refusal("a SEARCH/REPLACE block has no ======= line");
      found.push({ search: body.slice(0, at), replace: body.slice(at + 1), lead, divider: divider?.trim() });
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
  /** The lines that earlier hunks have added to the file. */
  let shift = 0;
  for (const [index, line] of lines.entries()) {
    const isOldPath = line.startsWith("--- ") && lines[index + 1]?.startsWith("+++ ");
    const newPath = lines[index - 1]?.startsWith("--- ")
      ? /^\+\+\+ (?:b\/)?(\S+)/.exec(line)?.[1]
      : undefined;
    if (newPath === "/dev/null") throw new Refusal("an edit cannot delete a file");
    if (newPath) [lead, hunk, shift] = [[newPath], undefined, 0];
    if (newPath || isOldPath || /^(?:diff --git |index \w+\.\.|new file mode |\\ No newline)/.test(line))
      continue;
    if (!hunk || line.startsWith("@@")) {
      const [, from, count] = /^@@ -(\d+)(?:,(\d+))?/.exec(line) ?? [];
      hunk = { search: [], replace: [] };
      const below = /^@@ ([^-@\s].*)/.exec(line)?.[1]?.trim();
      hunks.push({
        ...hunk,
        lead,
        below,
        ...(from ? { line: Number(from) + shift - (count === "0" ? 0 : 1) } : {}),
      });
      if (line.startsWith("@@")) continue;
    }
    const text = /^[-+ ]/.test(line) ? line.slice(1) : line;
    shift += Number(line.startsWith("+")) - Number(line.startsWith("-"));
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

/** Markers of an edit format that is not read must not end up in the file as its text. */
export function checkHasNoMarkers({ lines }: Block, file: string): void {
  const had = new Set(file.split("\n"));
  const [marker, another] = lines.filter((line) => ANY_MARKER.test(line) && !had.has(line));
  if (another)
    throw new Refusal(`"${marker?.trim()}" is not understood; use <<<<<<< SEARCH and >>>>>>> REPLACE`);
}
