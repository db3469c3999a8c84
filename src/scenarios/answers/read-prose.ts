import { type Claim, claimsIn, isStatedAfter, RANK } from "./claims.ts";
import { kindOf, sameValue, type Value } from "./literal.ts";
import { type Mention, mentionsIn } from "./mentions.ts";
import { plainProse } from "./prose.ts";
import type { Question } from "./question.ts";

export type Reading = { readonly value: Value } | { readonly unclear: string };

const MAX_MENTIONS = 2000;
const NO_KNOWLEDGE =
  /(?:\bnot|n't|\bcannot|\bnever) (?:been |have )?(?:defined|declared|exist|provided|shown|access|sure|certain|know|tell)\b|\b(?:is undefined|a guess)\b/i;
const CORRECTION =
  /(?:^|[.!?] |\n)[ (]?(?:(?:actually|wait|sorry|no|oops|correction)[,.:!]|that(?:'s| is| was) (?:wrong|incorrect))|\bit actually\b/gi;
const PHRASE_END = /^(?:`(?! =)|[.,;:!]?(?:$|\n)|[.,;:!] | (?:\(|(?:in|if|when|for|by|and|or)\b))/;

/** A string needs no quotes, so a word that is stated and ends its phrase is one. So is the expected text, however long. */
function withBareStrings(
  text: string,
  mentions: readonly Mention[],
  expected: string,
  task: string,
): Mention[] {
  const kept = mentions.filter(({ name }) => name === undefined || task.includes(name) || name.includes("("));
  const isTaken = new Uint8Array(text.length);
  for (const { start, end } of kept) isTaken.fill(1, start, end);
  const bare = [...text.matchAll(/(?<=^|\s)`?(?=\S)/g)].flatMap(({ 0: tick, index: start }): Mention[] => {
    if (isTaken[start] || (start > 0 && !tick && !isStatedAfter(text.slice(Math.max(0, start - 30), start))))
      return [];
    const rest = text.slice(start + tick.length, start + expected.length + 100);
    const word = /^(?!\w+ed (?:in|by)\b)[\w./-]*\w/.exec(rest)?.[0];
    const value = [expected, word].find(
      (some) => some && rest.startsWith(some) && PHRASE_END.test(rest.slice(some.length)),
    );
    return value ? [{ start, end: start + value.length + 2 * tick.length, value }] : [];
  });
  return [...kept, ...bare].sort((a, b) => a.start - b.start);
}

/** Where the last correction starts ("Actually, …", "That's wrong"), or -1. */
export const lastCorrection = (text: string): number => [...text.matchAll(CORRECTION)].at(-1)?.index ?? -1;

/** The one value that prose plainly gives. Of `expected`, only its type counts, and a string's spelling. */
export function readProse(reply: string, question: Question, expected: unknown): Reading {
  const [text, kind] = [plainProse(reply), kindOf(expected)];
  if (NO_KNOWLEDGE.test(text)) return { unclear: "it says that something is missing or not known" };
  const found = mentionsIn(text, kind);
  const mentions =
    typeof expected === "string" ? withBareStrings(text, found, expected, question.text) : found;
  if (mentions.length > MAX_MENTIONS) return { unclear: "it gives too many values" };
  const [all, corrected] = [claimsIn(text, mentions, question), lastCorrection(text)];
  const claims = all.some(({ start }) => start > corrected)
    ? all.filter(({ start }) => start > corrected)
    : all;
  const top = Math.max(...claims.map(({ rank }) => rank));
  const isOfKind = ({ value }: Claim): boolean => kindOf(value) === kind;
  const plainest = claims.filter(({ rank }) => rank === top);
  const [first, ...others] = plainest.some(isOfKind) ? plainest.filter(isOfKind) : plainest;
  const yesOrNo = kind === "boolean" ? /^(yes|no)(?:[.,!]|$)/i.exec(text)?.[1] : undefined;
  if (yesOrNo && !(first && isOfKind(first))) return { value: yesOrNo.toLowerCase() === "yes" };
  if (!first) return { unclear: "it gives no plain value" };
  if (others.some(({ value }) => !sameValue(value, first.value)))
    return { unclear: "it gives several values" };
  if (claims.every(({ value, isBesideThePoint }) => isBesideThePoint || !sameValue(value, first.value)))
    return { unclear: "it gives a value, but not of what was asked" };
  // Doubt in a remark that only repeats the value takes nothing from it.
  const rivals =
    top === RANK.answer
      ? []
      : claims.filter((claim) => isOfKind(claim) && !sameValue(claim.value, first.value));
  const isHedged = [...plainest, ...rivals].some(({ isDoubted }) => isDoubted);
  return isHedged ? { unclear: "it hedges" } : { value: first.value };
}
