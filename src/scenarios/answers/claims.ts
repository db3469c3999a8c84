import { sameValue, type Value } from "./literal.ts";
import type { Mention } from "./mentions.ts";
import { restates, unitMs } from "./numbers.ts";
import type { Question } from "./question.ts";
import { isOfSomethingElse, namesOnlySource } from "./subject.ts";

/** The words just before a value that state it: as a result, or in any way. */
const RESULT =
  /\b(?:returns?|result(?: is| will be| would be)?|evaluates to|outputs?|total of|round(?:s|ed)? (?:up|down) to|so|therefore|thus)[:,]? *$/i;
const STATED =
  /(?:\b(?:is|are|be|was|were|equals?|gives|makes|remains|raises|prints|(?:set|changed|up|down) to|defined (?:as|in)|is in|called|named|[A-E]\))|'s|[:=>→|])(?: (?:now|still|currently|an?))? *$/i;
/** Words around a value that make it no answer: denied, bounded, an operand or a place. */
const NOT_IT_BEFORE =
  /(?:\bnot|n't|\bnever|\bno longer|\bused to)(?: (?!and|but)\w+){0,2} $|\b(?:about|around|roughly|approximately|nearly|almost|than|least|most|over|under|between(?: 0+ and)?|unlike|anything but|(?:half|instead) of|twice|line|step|version|recommend|suggest) $|(?:[-+*/%^~<]|[!<>]=|(?<![-=])>) ?$/i;
const NOT_IT_AFTER =
  /^(?: ?[-+*/×^] ?[\d(]| ?[-=]>|[a-z]| or so\b| is (?:not|wrong|incorrect|the old)\b| was\b)/i;
const SUPPOSED =
  /\b(?:should|could|(?:set|change|raise) (?:it|N+) to|supposed|typical|for (?:example|an?) \w+ .*\bit)\b/i;
/** To run the code is what the task asks, and so no condition. */
const CONDITION = /\b(?:if(?! (?:you|we) (?:were to )?(?:call|run|ran|evaluate))|once|otherwise|but)\b/i;
const DOUBT =
  /\b(?:maybe|perhaps|probably|possibly|might|(?:un)?likely|think|believe|guess|assum\w+|i doubt|unverified|from memory|no evidence)\b/i;
const SENTENCE_END = /[.!?](?=\s|$)|(?<!:)\n/;
const CLAUSE_END = /[,;]| (?:and|but|which|because|since|while)\b/;
const CONTEXT_LENGTH = 300;

/** How plainly a value is given, least first. */
export const RANK = { aside: 0, past: 1, input: 2, mentioned: 3, stated: 4, result: 5, named: 6, answer: 7 };

/** A value that a reply may be giving as its answer. */
export interface Claim {
  readonly value: Value;
  readonly start: number;
  readonly rank: number;
  readonly isDoubted: boolean;
  readonly isBesideThePoint: boolean;
}

/** The words around a value, with zeros for other values and Ns for names. */
interface Context {
  /** Its sentence up to it, and the last clause of that. */
  readonly lead: string;
  readonly clause: string;
  /** The unit of time that follows it, and the text after that. */
  readonly unit: number | undefined;
  readonly unitLength: number;
  readonly tail: string;
  readonly sentence: string;
}

function contextOf(masked: string, { start, end }: Mention): Context {
  const lead =
    masked
      .slice(Math.max(0, start - CONTEXT_LENGTH), start)
      .split(SENTENCE_END)
      .at(-1) ?? "";
  const after = masked.slice(end, end + CONTEXT_LENGTH);
  const word = /^ ?[a-zµ]+\b/i.exec(after)?.[0] ?? "";
  const unit = unitMs(word.trim());
  const unitLength = unit ? word.length : 0;
  const tail = after.slice(unitLength);
  const clause = lead.split(CLAUSE_END).at(-1)?.replaceAll("\n", " ") ?? "";
  return { lead, clause, unit, unitLength, tail, sentence: `${lead} ${tail.split(SENTENCE_END, 1)[0]}` };
}

export const isStatedAfter = (lead: string): boolean => STATED.test(lead) || RESULT.test(lead);

function isPassedOver({ lead, clause, tail, sentence, unit }: Context, question: Question): boolean {
  return (
    NOT_IT_BEFORE.test(lead) ||
    NOT_IT_AFTER.test(tail) ||
    SUPPOSED.test(clause) ||
    (/\b(?:would|will)\b/i.test(clause) && CONDITION.test(sentence)) ||
    (unit !== undefined && unit !== (question.unitMs ?? unit))
  );
}

function rankOf(value: Value, { lead, clause }: Context, isNamed: boolean, question: Question): number {
  if (lead.lastIndexOf("(") > lead.lastIndexOf(")")) return RANK.aside;
  if (/\banswer(?: is)?:? *$/i.test(clause)) return RANK.answer;
  if (/\b(?:was|were|from|previously|originally) $/i.test(clause))
    return question.asksAboutPast ? RANK.answer : RANK.past;
  // What follows "there are 4 chunks:" explains that value.
  const isStated = isStatedAfter(clause) && !/\b(?:is|are) 0+ [a-z]+: *$/i.test(clause);
  if (isNamed && (isStated || /\b(?:to|at|of) $/.test(clause))) return RANK.named;
  const concludes = isStated && /^ *(?:so|therefore|thus)\b/i.test(clause);
  if (RESULT.test(clause)) return concludes ? RANK.named : RANK.result;
  if (isStated) return concludes ? RANK.result : RANK.stated;
  if (question.inputs.some((input) => sameValue(input, value))) return RANK.input;
  return lead.trim() === "" ? RANK.stated : RANK.mentioned;
}

/** Whether a name is what the task asks for, a part of that, or something else. Without one to go by, any may be. */
function roleOf(name: string | undefined, { names }: Question): "asked" | "other" | undefined {
  if (name === undefined || names.length === 0) return undefined;
  if (names.some((asked) => name === asked || name === `${asked}()`)) return "asked";
  const isWorking = /^[a-z]+\([\d.]+[-+*/]/.test(name);
  return isWorking || names.some((asked) => asked.includes(name.replace(/\(\.*\)$/, "")))
    ? undefined
    : "other";
}

export function claimsIn(text: string, mentions: readonly Mention[], question: Question): Claim[] {
  // With the mentions blanked, their own commas and full stops end no clause.
  const characters = text.split("");
  for (const { start, end, name } of mentions) characters.fill(name ? "N" : "0", start, end);
  const masked = characters.join("");
  const hasAskedName = mentions.some(({ name }) => roleOf(name, question) === "asked");
  const claims: Claim[] = [];
  const names: Mention[] = [];
  let previousEnd = 0;
  let restatedUpTo = 0;
  for (const mention of mentions) {
    if (mention.name !== undefined) {
      names.push(mention);
      continue;
    }
    const { start, end, value } = mention;
    const context = contextOf(masked, mention);
    const { lead, clause, tail, sentence } = context;
    // A clause is about its first name. A reply that never names what was asked is about the last one that it did name.
    const inClause = names.slice(-5).filter((name) => name.start >= start - clause.length);
    const earlier = hasAskedName ? undefined : names.findLast(({ name }) => name?.includes("_"));
    const role = roleOf((inClause[0] ?? earlier)?.name, question);
    if (start < restatedUpTo || role === "other" || isPassedOver(context, question)) continue;
    const isNamed = inClause.some(({ name }) => roleOf(name, question) === "asked");
    // Values in a row ("3, 4 and 5") are given equally plainly.
    const isListed = /^(?:,|,? and| or)? $/.test(masked.slice(previousEnd, start));
    const rank = (isListed ? claims.at(-1)?.rank : undefined) ?? rankOf(value, context, isNamed, question);
    const other = /^,? \(?or,? /.exec(tail)?.[0];
    const otherStart = end + context.unitLength + (other?.length ?? 0);
    const isRestated =
      other !== undefined &&
      restates(text.slice(otherStart, otherStart + 60), value, context.unit ?? question.unitMs);
    if (isRestated)
      restatedUpTo =
        otherStart + (/^[^.;)\n]*(?:\.\d+)?/.exec(text.slice(otherStart, otherStart + 60))?.[0].length ?? 0);
    const isAlternative = (other !== undefined && !isRestated) || /\b(?:or|otherwise) (?:\w+ )?$/i.test(lead);
    claims.push({
      value,
      start,
      rank,
      isDoubted: isAlternative || /^\W?\?/.test(tail) || DOUBT.test(sentence),
      isBesideThePoint:
        (isListed && claims.at(-1)?.isBesideThePoint) ||
        ((rank < RANK.named || (rank === RANK.named && namesOnlySource(clause, question))) &&
          isOfSomethingElse(clause, tail, question)),
    });
    previousEnd = end;
  }
  return claims;
}
