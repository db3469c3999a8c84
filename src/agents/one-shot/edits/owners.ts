import { Refusal } from "../../../repo/refusal.ts";
import { DIALECTS } from "./dialects.ts";
import { counterpartOf } from "./merge-items.ts";
import { type Item, namesakesOf, type Outline, perList } from "./outline.ts";
import type { Snippet } from "./snippet.ts";

export const classesIn: (items: readonly Item[]) => Item[] = perList((items) =>
  items
    .filter(({ kind, body }) => kind === "class" && body)
    .flatMap((item) => [item, ...classesIn(item.members)]),
);

const takesSelf = ({ kind, code }: Item): boolean =>
  kind === "function" &&
  (/^@(?:static|class)method/.test(code) ||
    /^(?:&(?:'\w+ )?)?(?:mut )?(?:self|cls)\b/.test(
      /\b(?:def|fn) \w[^(]{0,200}\(\s*(.*)/.exec(code)?.[1] ?? "",
    ));

function sharedWords(a: string, b: string): number {
  const words = new Set(a.match(/\w+/g));
  return [...new Set(b.match(/\w+/g))].filter((word) => words.has(word)).length;
}

function best(candidates: readonly Item[], score: (candidate: Item) => number): Item[] {
  const top = Math.max(...candidates.map(score));
  return candidates.filter((candidate) => score(candidate) === top);
}

/** The class that an item given on its own belongs to, or undefined if it belongs at the top of the file. */
export function ownerOf(item: Item, snippet: Snippet, file: Outline, prose: string): Item | undefined {
  const classes = classesIn(file.items);
  const memberOf = (owner: Item): Item | undefined =>
    namesakesOf(item, owner.members).find(
      ({ names }) => names[0] !== undefined && names[0] === item.names[0],
    );
  const isTopLevel =
    item.indent === "" && item.kind === "class" && counterpartOf(item, file.items, snippet.items);
  if (isTopLevel && !snippet.loneMembers.has(item)) return undefined;
  const holders = classes.filter(memberOf);
  const { loneMethods, ownType, isIndented } = DIALECTS[file.language];
  const isMember =
    snippet.loneMembers.has(item) || takesSelf(item) || (loneMethods === "only" && item.kind !== "class");
  if (!isMember) {
    if (item.kind === "statement" || counterpartOf(item, file.items, snippet.items)) return undefined;
    const isInModule = holders.some(({ code }) => /^(?:#\[.*\s+)?(?:pub )?mod /.test(code));
    const isStatic =
      ownType && (ownType.test(item.code) || holders.some(({ names }) => item.uses.has(names[0] ?? "")));
    const signature = (one: Item | undefined): string | undefined => one?.code.split("\n", 1)[0];
    const hasSameSignature =
      item.kind === "function" && holders.some((owner) => signature(memberOf(owner)) === signature(item));
    const isNested = holders.length > 0 && (item.indent !== "" || loneMethods === "only");
    if (!isNested && !isInModule && !hasSameSignature && !(isStatic && item.kind === "function"))
      return undefined;
  } else if (holders.length === 0 && counterpartOf(item, file.items, snippet.items)) return undefined;

  const isInherent = ({ key, code }: Item): boolean =>
    !/^impl .* for /.test(key) &&
    !/^(?:#\[.*\s+)?(?:pub |export |public )?(?:trait|mod|interface) /.test(code);
  const hints = `${snippet.text.slice(0, snippet.items[0]?.codeStart)} ${snippet.text.slice(item.start, item.codeStart)} ${prose}`;
  const named = classes.filter(({ names }) => sharedWords(hints, names[0] ?? "") > 0);
  const namedHolders = holders.filter((owner) => named.includes(owner));
  let candidates =
    [namedHolders, named.length === 1 && /\badd/i.test(prose) ? named : [], holders, named, classes].find(
      (some) => some.length > 0,
    ) ?? [];
  if (candidates.length === 0) {
    if (isIndented && !/\bself\b/.test(item.code)) return undefined;
    throw new Refusal(`${item.names[0]} is a method, and the file has no class for it`);
  }
  candidates = best(candidates, (owner) =>
    Number(memberOf(owner) ? memberOf(owner)?.body !== undefined : isInherent(owner)),
  );
  candidates = best(candidates, (owner) => Number(owner.members.some(({ key }) => key === item.key)));
  candidates = best(candidates, (owner) => sharedWords(item.code, memberOf(owner)?.code ?? owner.code));
  if (loneMethods === "only" && holders.length === 0) return candidates[0];
  const names = [...new Set(candidates.map((owner) => owner.names[0]))];
  if (names.length > 1)
    throw new Refusal(`the method ${item.names[0]} could belong to ${names.slice(0, 3).join(" or ")}`);
  return candidates[0];
}
