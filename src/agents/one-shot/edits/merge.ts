import { isScripted } from "../../../repo/syntax.ts";
import { DIALECTS } from "./dialects.ts";
import { withImports, withoutOrphanedImports } from "./imports.ts";
import { type Merged, mergeItems, mergeMembers } from "./merge-items.ts";
import { type Item, type Outline, outlineOf } from "./outline.ts";
import { ownerOf } from "./owners.ts";
import { rendered } from "./replace-item.ts";
import type { Sides } from "./sides.ts";
import type { Snippet } from "./snippet.ts";
import { insertion, lineStart, type Splice, spliced } from "./splice.ts";

/** The names that running an item needs, directly or through the definitions that it uses. */
function neededBy(item: Item, all: readonly Item[]): Set<string> {
  const needed = new Set(item.usesAtOnce);
  for (const name of needed) {
    for (const definer of all)
      if (definer.names.includes(name)) for (const used of definer.uses) needed.add(used);
  }
  return needed;
}

/** New items go at the end, or above the first statement that needs them as the file loads. */
function placeNewItems({ file, snippet }: Sides, { added, replaced }: Merged): Splice[] {
  if (added.length === 0) return [];
  const runsInOrder = isScripted(file.language);
  const final = file.items.map((old) => replaced.get(old) ?? old);
  const needs = file.items.map((old, index) =>
    runsInOrder && (replaced.has(old) || old.kind === "statement" || old.kind === "assignment")
      ? neededBy(final[index] ?? old, [...final, ...added])
      : undefined,
  );
  const isFooter = ({ kind, key, code }: Item): boolean =>
    kind === "main" || key === "module.exports" || code.startsWith("#[cfg(test)]\nmod");
  const { gap, isIndented } = DIALECTS[file.language];
  const gapAround = (item: Item, neighbour: Item | undefined): string =>
    (item.kind === "assignment" && neighbour?.kind === "assignment") || (neighbour?.isOverload && !isIndented)
      ? "\n"
      : gap;
  let previous = file.items.at(-1);
  const end = file.text.trimEnd().length;
  return added.map((item) => {
    const text = rendered(snippet, item, "");
    const isReadyAt = (index: number): boolean =>
      !final.slice(index).some(({ names }) => names.some((name) => item.usesAtOnce.has(name)));
    const user = file.items.find(
      (old, index) =>
        (isFooter(old) && isReadyAt(index)) || item.names.some((name) => needs[index]?.has(name)),
    );
    if (user) return insertion(lineStart(file.text, user.start), text + gapAround(item, user));
    const before = gapAround(item, previous);
    previous = item;
    return insertion(end, end === 0 && item === added[0] ? text : before + text);
  });
}

/** Merges a snippet's items into a file. `prose` is the text above the block, which may name a method's class. */
export async function merge(
  file: Outline,
  snippet: Snippet,
  items: readonly Item[],
  prose: string,
): Promise<string> {
  const sides = { file, snippet };
  const topLevel: Item[] = [];
  const members = new Map<Item, Item[]>();
  for (const item of items) {
    if (item.kind === "import" || item.kind === "header") continue;
    const owner = ownerOf(item, snippet, file, prose);
    if (owner) members.set(owner, [...(members.get(owner) ?? []), item]);
    else topLevel.push(item);
  }
  const merged = mergeItems(sides, topLevel, file.items);
  const text = spliced(file.text, [
    ...merged.splices,
    ...[...members].flatMap(([owner, given]) => mergeMembers(sides, given, owner)),
    ...placeNewItems(sides, merged),
  ]);
  const bindings = items.flatMap((item) => item.bindings);
  const result =
    bindings.length === 0 ? text : await withImports(await outlineOf(file.language, text), bindings);
  const hasImports =
    DIALECTS[file.language].refusesUnusedImports && file.items.some(({ kind }) => kind === "import");
  return hasImports ? withoutOrphanedImports(file, await outlineOf(file.language, result)) : result;
}
