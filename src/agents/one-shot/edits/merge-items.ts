import { DIALECTS } from "./dialects.ts";
import { hasGapIn, placeholdersIn } from "./left-out.ts";
import { type Item, namesakesOf } from "./outline.ts";
import { rendered, replaceItem } from "./replace-item.ts";
import { endWithComment, type Sides } from "./sides.ts";
import { insertion, lineStart, removal, type Splice, withoutSpaces } from "./splice.ts";

const CONSTRUCTOR = /^(?:__init__|constructor|new)$/;

export function isSameCode(a: Item, b: Item): boolean {
  const lines = ({ code, indent }: Item): string => code.replaceAll(`\n${indent}`, "\n");
  return lines(a) === lines(b);
}

/** Rust: `std::fmt::Display`, `fmt::Display` and `Display` are one trait; `fmt::Write` and `io::Write` are two. */
function isSameImpl(a: Item, b: Item): boolean {
  if (!a.key.startsWith("impl ") || !b.key.startsWith("impl ")) return false;
  const path = ({ key }: Item): string => key.replace(/^impl (?:::)?(?:(?:std|core|crate)::)?/, "::");
  return path(a).endsWith(path(b)) || path(b).endsWith(path(a));
}

/** The item among `olds` that `item` replaces. */
export function counterpartOf(item: Item, olds: readonly Item[], given: readonly Item[]): Item | undefined {
  const candidates = namesakesOf(item, olds).filter(({ kind }) => kind !== "import");
  const sameKey = candidates.filter((old) => old.key === item.key || isSameImpl(old, item));
  // Rust may have several impl blocks for one type.
  const sharing = sameKey.find(({ members }) =>
    members.some((old) => item.members.some(({ key }) => key === old.key)),
  );
  const exact = sameKey.find((old) => isSameCode(old, item)) ?? sharing ?? sameKey.at(-1);
  if (exact || item.kind === "statement") return exact;
  const [name] = item.names;
  if (item.key.startsWith(`${name}(`)) {
    // Java: with other parameters it is a changed method, unless it calls the old one or the reply has both.
    const overloads = candidates.filter(({ key }) => key.startsWith(`${name}(`));
    const body = item.code.slice(item.code.indexOf("{"));
    const recursed = overloads[0]?.code.slice(overloads[0].code.indexOf("{")).includes(`${name}(`);
    const delegates =
      new RegExp(`(?<![\\w.])(?:(?:this\\.)?${name?.replaceAll("$", "\\$")}|this)\\(`).test(body) &&
      !recursed;
    return overloads.length === 1 && !delegates && !given.some(({ key }) => key === overloads[0]?.key)
      ? overloads[0]
      : undefined;
  }
  const isPlain = ({ kind, key, names }: Item): boolean => kind !== "statement" && key === names[0];
  return isPlain(item)
    ? candidates.findLast((old) => isPlain(old) && old.names.some((one) => item.names.includes(one)))
    : undefined;
}

/**
 * Whether a class is given in full, so that the members it lacks were deleted. A reply that copies out untouched
 * members is taken at its word, unless the code still needs what is missing.
 */
function isWholeClass(sides: Sides, item: Item, old: Item): boolean {
  const hasPlaceholder =
    placeholdersIn(sides, item, old).length > 0 ||
    hasGapIn(sides, item, old) ||
    /^[ \t]*\.{3}$|[:=] \.{3}$/m.test(item.code);
  const named = old.members.filter(({ names }) => names.length > 0);
  const replaced = new Set(item.members.map((one) => counterpartOf(one, named, item.members)));
  const missing = named.filter((member) => !replaced.has(member));
  if (hasPlaceholder) return false;
  if (missing.length === 0) return true;
  const isConstructor = ({ names }: Item): boolean =>
    CONSTRUCTOR.test(names[0] ?? "") || names[0] === old.names[0];
  const isCopied = (member: Item): boolean =>
    !isConstructor(member) &&
    namesakesOf(member, named).some((one) => withoutSpaces(one.code) === withoutSpaces(member.code));
  const remaining = sides.file.text.slice(0, old.start) + item.code + sides.file.text.slice(old.end);
  const words = new Set(remaining.match(DIALECTS[sides.file.language].memberUse));
  const isNeeded = (member: Item): boolean =>
    isConstructor(member) || member.names.some((name) => words.has(name));
  return item.members.some(isCopied) && !missing.some(isNeeded);
}

/** Puts new members at the end of a class; fields go below the fields that it has. */
function addMembers({ file, snippet }: Sides, added: readonly Item[], owner: Item): Splice[] {
  const last = owner.members.at(-1);
  const isOneLine = !last || !file.text.slice(owner.codeStart, last.codeStart).includes("\n");
  const indent = isOneLine ? `${owner.indent}    ` : last.indent;
  const lastField = owner.members.findLast(({ kind }) => kind === "assignment" || kind === "header");
  const isEnum =
    /\benum\b/.test(file.text.slice(owner.codeStart, owner.body?.start)) &&
    !DIALECTS[file.language].isIndented;
  return added.map((item) => {
    const text = rendered(snippet, item, indent);
    if (isEnum && /^\w+(?:$|\(| ?=)/.test(item.code) && item.kind === "assignment") {
      const constant = owner.members.findLast(
        ({ kind, code }) => kind === "assignment" && !code.endsWith(";"),
      );
      if (constant) return insertion(constant.end, `,\n${indent}${item.code}`);
    }
    const isField = item.kind === "assignment" || item.kind === "import";
    if (isField && lastField && !isEnum)
      return insertion(endWithComment(file, lastField), `\n${indent}${text}`);
    if (DIALECTS[file.language].isIndented)
      return insertion(last ? endWithComment(file, last) : owner.end, `\n\n${indent}${text}`);
    const brace = (owner.body?.end ?? owner.end) - 1;
    const inside = file.text.slice(0, brace).trimEnd().length;
    const closing = file.text.slice(inside, brace).includes("\n") ? "" : `\n${owner.indent}`;
    return insertion(inside, `${last ? "\n" : ""}\n${indent}${text}${closing}`);
  });
}

export function mergeMembers(sides: Sides, members: readonly Item[], owner: Item): Splice[] {
  const given = members.filter(
    ({ kind, code }) =>
      kind !== "statement" && (kind !== "import" || !owner.members.some((old) => old.code === code)),
  );
  const { splices, added } = mergeItems(sides, given, owner.members);
  return [
    ...splices,
    ...addMembers(
      sides,
      added.filter(({ kind }) => kind !== "header"),
      owner,
    ),
  ];
}

function mergeClass(sides: Sides, item: Item, old: Item): Splice[] {
  const { file, snippet } = sides;
  if (!item.body || !old.body || isWholeClass(sides, item, old)) return replaceItem(sides, item, old);
  const headingEnd = ({ text }: typeof file, { codeStart, body }: Item): number =>
    DIALECTS[file.language].isIndented
      ? codeStart +
        (/^[\s\S]*?class \w[\s\S]*?:(?=[ \t]*(?:#|\n|\.{3}|pass))/.exec(text.slice(codeStart))?.[0].length ??
          0)
      : (body?.start ?? codeStart);
  const heading = snippet.text.slice(item.codeStart, headingEnd(snippet, item));
  const oldHeading = { start: old.codeStart, end: headingEnd(file, old) };
  // A heading may be abridged too, so it counts only where it says something new.
  const oldWords = new Set(file.text.slice(oldHeading.start, oldHeading.end).match(/\w+/g));
  const isNew = (heading.match(/\w+/g) ?? []).some((word) => !oldWords.has(word));
  const exported = /^export /.test(old.code) && !/^export |^@/.test(heading) ? "export " : "";
  return [
    ...(isNew ? [{ ...oldHeading, text: exported + heading }] : []),
    ...mergeMembers(sides, item.members, old),
  ];
}

function mergeOverloads(
  { file, snippet }: Sides,
  group: readonly Item[],
  olds: readonly Item[],
): Splice[] | undefined {
  const existing = olds.filter(({ key }) => key === group[0]?.key);
  const anchor = existing[0] ?? olds.find(({ names }) => names[0] === group[0]?.names[0]);
  if (!anchor) return undefined;
  const gap = `\n${anchor.indent}`;
  const text = group.map((item) => rendered(snippet, item, anchor.indent)).join(gap);
  if (existing.length === 0)
    return [insertion(lineStart(file.text, anchor.start), `${anchor.indent}${text}\n`)];
  if (existing.length === group.length)
    return group.flatMap((item, index) => replaceItem({ file, snippet }, item, existing[index] ?? anchor));
  return [
    { start: anchor.codeStart, end: anchor.end, text },
    ...existing.slice(1).map((old) => removal(file.text, old)),
  ];
}

export interface Merged {
  readonly splices: readonly Splice[];
  /** The given items that replace nothing. */
  readonly added: readonly Item[];
  /** For each old item that was replaced, what replaced it. */
  readonly replaced: ReadonlyMap<Item, Item>;
}

/** Replaces old items by given ones of the same name. Of two with one name ("before", "after"), the changed one counts. */
export function mergeItems(sides: Sides, given: readonly Item[], olds: readonly Item[]): Merged {
  const groups = new Map<string, Item[]>();
  for (const [index, item] of given.entries()) {
    const isRepeatable = item.key.startsWith("impl ") || item.key === "_" || item.kind === "import";
    const key = isRepeatable ? String(index) : item.key;
    groups
      .set(key, groups.get(key) ?? [])
      .get(key)
      ?.push(item);
  }
  const splices: Splice[] = [];
  const added: Item[] = [];
  const replaced = new Map<Item, Item>();
  for (const group of groups.values()) {
    const item =
      group.findLast(
        (one) => !namesakesOf(one, olds).some((old) => old.key === one.key && isSameCode(old, one)),
      ) ?? group.at(-1);
    if (!item) continue;
    const old = item.isOverload || item.key === "_" ? undefined : counterpartOf(item, olds, given);
    const overloads = item.isOverload ? mergeOverloads(sides, group, olds) : undefined;
    if (overloads) splices.push(...overloads);
    else if (!old)
      added.push(
        ...(item.isOverload
          ? group
          : namesakesOf(item, olds).some((one) => isSameCode(one, item))
            ? []
            : [item]),
      );
    else {
      replaced.set(old, item);
      splices.push(
        ...(item.kind === "class" && old.kind === "class"
          ? mergeClass(sides, item, old)
          : replaceItem(sides, item, old)),
      );
    }
  }
  return { splices, added, replaced };
}
