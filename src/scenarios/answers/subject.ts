import type { Question } from "./question.ts";

/** Words that can stand for whatever was asked. */
const ANY_ANSWER =
  /^(?:the|an?|its|of|in|for|this|that|your|answer|value|result\w*|output|return\w*|total|count|number|length|list|array|dict\w*|mapping|tuple|string|expression|call|function|method|code|file|constant|variable|setting|config\w*|final|current\w*|correct|actual|expected|exact|new|latest|updated|overall|produced|generated|created|yielded|computed|calculated|n+|0+)$/;
const SUBJECT =
  /(?:^ *|\b(?=the |an? |its |each |every ))((?:[\w']+ ){1,5}?)(is|are|has|have|holds?|contains?) (?:(?:an?|only|just|exactly|length|size|of) ){0,3}$/i;
/** Words that tie a subject to some code, as in "the list produced by N", say nothing of what the subject is. */
const SOURCE =
  / (?:(?:that|which) (?!is\b|are\b)|(?:\w+ed|\w+ing|made|given|built|you get|we get) (?:by|from|in|with|when|after) |(?:from|when|after) )(?:[\w']+ ){0,4}?N+(?: [\w']+){0,6}?(?= (?:is|are|has|have|holds?|contains?) )/;
const NO_SUBJECT = /\b(?:it|there|that|this|which|whose|here|we|you|i|so)\b/i;
const FOR_EACH = /^(?: \w+)? (each|apiece|per|in (?:each|every))\b/i;

const stem = (word: string): string => word.replace(/(?:'s|ies|ed|ing|e?s|e|y)$/, "");

/** Where things are counted, to name the code that makes them is not yet to speak of their number. */
export const namesOnlySource = (clause: string, { counted }: Question): boolean =>
  counted.length > 0 && SOURCE.test(clause);

/**
 * Whether a value is said of something that was not asked about, as "the timeout is 500" is of a delay. "A chunk has 4
 * elements" is too, where the question is how many chunks there are.
 */
export function isOfSomethingElse(clause: string, tail: string, { words, counted }: Question): boolean {
  const isAsked = (word: string): boolean =>
    words.some((asked) => asked.startsWith(stem(word)) || (asked.length > 2 && word.startsWith(stem(asked))));
  const isCounted = (word = ""): boolean => counted.some((thing) => stem(thing) === stem(word));
  const each = FOR_EACH.exec(tail)?.[1]?.toLowerCase();
  if (each && counted.length > 0 && !words.some((word) => /^(?:each|every|per)$/.test(word))) return true;
  if (isCounted(/(\w+) (?:of|with) (?:size |length )?$/.exec(clause.toLowerCase())?.[1])) return true;

  const [, phrase = "", verb = ""] = SUBJECT.exec(clause.replace(SOURCE, "")) ?? [];
  if (phrase === "" || NO_SUBJECT.test(phrase)) return false;
  const subject = phrase.trim().toLowerCase().split(" ");
  const isWhole = /^size of the (?:\w+ )?(?:list|array|result)$/.test(subject.slice(1).join(" "));
  const isOwner = !/^(?:is|are)$/i.test(verb) && !subject.includes("of") && isCounted(subject.at(-1));
  return isOwner || (!isWhole && subject.some((word) => !ANY_ANSWER.test(word) && !isAsked(word)));
}
