import { oneLine } from "../../../core/text.ts";
import { Refusal } from "../../../repo/refusal.ts";
import { languageOf } from "../../../repo/syntax.ts";
import { hasGap, isComment } from "./gaps.ts";
import { isPlaceholder } from "./placeholders.ts";
import { indentOf } from "./splice.ts";

export const PROSE_FILE = /\.(?:mdx?|markdown|rst|txt|adoc)$|(?:^|\/)[A-Z]+$/;
const FUNCTION =
  /^(?:[^=:(]* )?(?:def|function|fun|func|sub) ([\w.$?!-]+)|^(?:[^=:(]|::)*?(?<![\w$~])([\w$~]+) ?\(/;
const ENTRY = /^([^=:{]*[^=:{\s]) *[=:{]|^(\[.*\])$/;

/** A line that says something of its own, with the lines below it that are its body. */
interface Part {
  /** What it defines or sets, if anything; otherwise its line. */
  readonly name: string;
  readonly isNamed: boolean;
  /** Parts are of one rank if they are as deep, and both or neither are functions. */
  readonly rank: string;
  readonly lines: string[];
}

/** A file in any language, as its functions, entries or headings. What is inside a function or section is no part. */
function partsOf(path: string, text: string): Part[] {
  const isProse = PROSE_FILE.test(path);
  const parts: Part[] = [];
  let bodyDepth = Number.POSITIVE_INFINITY;
  for (const written of text.split("\n")) {
    const [line, depth] = [written.trim().slice(0, 300), indentOf(written).length];
    if (!/[\p{L}\d]/u.test(line) || line === "end" || (!isProse && isComment(line))) continue;
    const opener = (isProse ? /^#+ (.*)/ : FUNCTION).exec(line);
    if (isProse ? !opener && bodyDepth < 0 : depth > bodyDepth) {
      parts.at(-1)?.lines.push(written.trim());
      continue;
    }
    bodyDepth = opener ? (isProse ? -1 : depth) : Number.POSITIVE_INFINITY;
    const name = (opener ?? (isProse ? null : ENTRY.exec(line)))?.slice(1).find(Boolean);
    parts.push({
      name: name ?? line,
      isNamed: name !== undefined,
      rank: `${depth} ${!opener}`,
      lines: [written.trim()],
    });
  }
  return parts;
}

/** The parts that `others` has no match for. Each of those matches once. */
function without(parts: readonly Part[], others: readonly Part[], keyOf: (part: Part) => string): Part[] {
  const counts = new Map<string, number>();
  for (const key of others.map(keyOf)) counts.set(key, (counts.get(key) ?? 0) + 1);
  return parts.filter((part) => {
    const left = counts.get(keyOf(part)) ?? 0;
    counts.set(keyOf(part), left - 1);
    return left <= 0;
  });
}

const nameOf = ({ name }: Part): string => name;
const textOf = ({ lines }: Part): string => lines.join("\n");

/**
 * A part of the file that the block lacks without meaning to delete it. Replies are asked to leave out what stays the
 * same, so only one that copies out more untouched parts than it lacks is taken at its word.
 */
function missingPart(olds: readonly Part[], given: readonly Part[]): Part | undefined {
  const [untouchedGone, written] = [without(olds, given, textOf), without(given, olds, textOf)];
  let [lost, gained] = [without(untouchedGone, written, nameOf), without(written, untouchedGone, nameOf)];
  if (lost.length <= gained.length && !lost.some(({ isNamed }) => isNamed)) return undefined;
  const gone = new Set(untouchedGone);
  const copied = olds.filter((part) => !gone.has(part));
  const unnamed = (part: Part): string => textOf(part).replaceAll(part.name, "");
  const isRenamed = ({ isNamed, lines }: Part): boolean => isNamed && (copied.length > 0 || lines.length > 1);
  [lost, gained] = [without(lost, gained.filter(isRenamed), unnamed), without(gained, lost, unnamed)];
  const first = lost.find(({ isNamed }) => isNamed) ?? lost[0];
  const alike = (parts: readonly Part[]): number =>
    parts.filter(({ rank }) => rank === first?.rank || !first?.isNamed).length;
  const spansFile = !lost.some((part) => part === olds[0] || part === olds.at(-1));
  const isMeant = spansFile || written.length === 0 || gained.length >= lost.length;
  return isMeant && alike(copied) > alike(lost) ? undefined : first;
}

/** The text of a file that a block makes or replaces whole. A block that is only a part of it is refused. */
export function wholeFile(path: string, lines: readonly string[], old = "", task = ""): string {
  const margin = languageOf(path) ? indentOf(lines.find((line) => line.trim() !== "") ?? "") : "";
  const text = lines
    .map((line) => `${line.startsWith(margin) ? line.slice(margin.length) : line}\n`)
    .join("");
  if (old.trim() === "") return text;
  const refuse = (what: string): never => {
    throw new Refusal(`the edit leaves out ${what} of ${path}; the whole file or SEARCH/REPLACE is needed`);
  };
  const had = new Set(old.split("\n"));
  const isEllipsis = (line: string): boolean =>
    /^(?:#|\/\/|<!--)? ?[[(]?(?:\.{3}|…|rest of)/i.test(line.trim()) && isPlaceholder(line.trim());
  const asCode = (some: string): string => (PROSE_FILE.test(path) ? some.replace(/^(?:#|%|;)/gm, "") : some);
  if (lines.some((line) => isEllipsis(line) && !had.has(line)) || hasGap(asCode(old), asCode(text)))
    refuse("part");
  const toRemove = new Set(
    task
      .match(/\b(?:remove|delete|drop|rename)\b[^.,;\n]{0,80}/gi)
      ?.join(" ")
      .match(/[\w-]+/g),
  );
  const olds = partsOf(path, old).filter(({ name }) => !toRemove.has(name));
  const missing = missingPart(olds, partsOf(path, text));
  if (missing) refuse(`"${oneLine(missing.name, 40)}"`);
  return old.endsWith("\n") ? text : text.slice(0, -1);
}
