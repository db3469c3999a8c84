import type { Span } from "../../../repo/definitions.ts";
import { Refusal } from "../../../repo/refusal.ts";
import { DIALECTS } from "./dialects.ts";
import { hasGap } from "./gaps.ts";
import type { Item, Outline } from "./outline.ts";
import { isPlaceholder } from "./placeholders.ts";
import { endWithComment, type Sides } from "./sides.ts";
import { lineEnd, spliced, withoutSpaces } from "./splice.ts";

/** The comments in an item that say that code is left out. Those that the file itself has are only comments. */
export function placeholdersIn({ file, snippet }: Sides, item: Item, old: Item): Span[] {
  const end = endWithComment(snippet, item);
  const oldText = file.text.slice(old.codeStart, lineEnd(file.text, old.end));
  return snippet.comments.filter((span) => {
    if (span.start < item.codeStart || span.end > end) return false;
    const comment = snippet.text.slice(span.start, span.end);
    return isPlaceholder(comment) && !oldText.includes(comment);
  });
}

/** Whether a comment in an item stands where code of the old one is gone, whatever it says. */
export const hasGapIn = ({ snippet }: Sides, item: Item, old: Item): boolean =>
  hasGap(
    old.indent + old.code,
    item.indent + snippet.text.slice(item.codeStart, endWithComment(snippet, item)),
  );

const leavesOutPart = ({ names }: Item): Refusal =>
  new Refusal(`the edit leaves out part of ${names[0]}; the whole definition is needed`);

const hasNoValue = ({ kind, code }: Item): boolean =>
  kind === "assignment" && /^[^=]*= ?[[({]?\.{3}[\])}]?$/.test(code);

/** The entries, fields or variants of a literal or a type, with no comments or spaces. */
function entriesOf({ text, comments }: Outline, { codeStart, end }: Item): string[] {
  const inside = comments.filter((span) => span.start >= codeStart && span.end <= end);
  const blanks = inside.map((span) => ({ ...span, text: "" }));
  return spliced(text.slice(0, end), blanks)
    .slice(codeStart)
    .split(/[,;\n{}[\]()]/)
    .map((entry) =>
      entry
        .replace(/\b(?:export|pub)\b/g, "")
        .replaceAll("'", '"')
        .trim(),
    )
    .filter((entry) => entry !== "" && entry !== "...");
}

/** As `isLeftOut`, for a literal or a type. It is replaced whole, so whatever a placeholder stands for would be lost. */
function isDataLeftOut(sides: Sides, item: Item, old: Item): boolean {
  const hasEllipsis = ({ code }: Item): boolean => /^[ \t]*\.{3},?[ \t]*$/m.test(code);
  const isAbridged =
    hasGapIn(sides, item, old) ||
    placeholdersIn(sides, item, old).some(({ end }) => end <= item.end) ||
    (hasEllipsis(item) && !hasEllipsis(old));
  if (!isAbridged) return false;
  const [given, had] = [entriesOf(sides.snippet, item), entriesOf(sides.file, old)];
  const unchanged = new Set(had.map(withoutSpaces));
  if (given.every((entry) => unchanged.has(withoutSpaces(entry)))) return true;
  const nameOf = (entry: string): string | undefined => /[\w$-]+/.exec(entry)?.[0];
  const names = new Set(given.map(nameOf));
  if (had.every((entry) => names.has(nameOf(entry)))) return false;
  throw leavesOutPart(item);
}

/** Whether a definition is shown only to say that it stays. One that is half left out cannot be applied. */
export function isLeftOut(sides: Sides, item: Item, old: Item): boolean {
  if (hasNoValue(item) && !hasNoValue(old)) return true;
  if (item.kind === "assignment" || item.kind === "type") return isDataLeftOut(sides, item, old);
  if (!item.body || item.kind !== "function" || item.isOverload) return false;
  const placeholders = placeholdersIn(sides, item, old);
  const blanks = placeholders.map((span) => ({ ...span, text: "" }));
  const body = spliced(
    sides.snippet.text.slice(0, item.body.end),
    blanks.filter(({ start }) => start >= (item.body?.start ?? 0)),
  ).slice(item.body.start);
  const hasEllipsis =
    /^[ \t]*\.{3}[ \t]*$/m.test(body) &&
    DIALECTS[sides.file.language].isIndented &&
    !/[\s:]\.{3}$/m.test(old.code);
  const isEmpty = /^(?:\{\}|(?:""".*""")?(?:pass|\.{3})?)$/.test(withoutSpaces(body));
  if (isEmpty && (placeholders.length > 0 || hasEllipsis)) return true;
  const saysLeftOut = placeholders.some(
    ({ start, end }) =>
      /(?:^|[\n{:])[ \t]*$/.test(sides.snippet.text.slice(Math.max(0, start - 100), start)) &&
      /\.{3}|…|rest of|remainder|omitted|existing|remaining/i.test(sides.snippet.text.slice(start, end)),
  );
  if (hasEllipsis || saysLeftOut || hasGapIn(sides, item, old)) throw leavesOutPart(item);
  return false;
}
