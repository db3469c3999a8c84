import { withoutThinking } from "../../conversation/thinking.ts";
import { oneLine } from "../../core/text.ts";
import { lastAnswerLine, undressed } from "./answer-line.ts";
import { kindOf, sameValue, type Value, wholeLiteral } from "./literal.ts";
import { normalized } from "./prose.ts";
import { type Question, readQuestion } from "./question.ts";
import { lastCorrection, type Reading, readProse } from "./read-prose.ts";

const MAX_REPLY_LENGTH = 200_000;
const MAX_SHOWN_LENGTH = 80;

/** A list written without its brackets: `1, 2, 3`, `a, b` or a bullet for each item. */
function bareList(text: string): Value | undefined {
  const items = /^[-*] /.test(text) ? text.slice(2).split(/\n[-*] /) : text.split(/, ?(?:and )?| and /);
  const values = items.map((item) => undressed(item).at(-1) ?? "");
  const isPlain = values.every((item) => wholeLiteral(item) !== undefined || /^[\w./-]+$/.test(item));
  return isPlain && values.length > 1
    ? values.map((item) => (wholeLiteral(item) === undefined ? item : (wholeLiteral(item) ?? null)))
    : undefined;
}

function readStatement(text: string, question: Question, expected: unknown): Reading {
  const [bare = "", kind] = [undressed(text).at(-1), kindOf(expected)];
  const literal = wholeLiteral(bare);
  if (literal !== undefined && kindOf(literal) === kind) return { value: literal };
  const [, above, below] = (kind === "number" && /^(-?\d+) ?\/ ?([1-9]\d*)$/.exec(bare)) || [];
  if (below) return { value: Number(above) / Number(below) };
  const [entry, ...more] = kindOf(literal) === "mapping" ? Object.entries(literal ?? {}) : [];
  if (entry && more.length === 0 && (/^answer$/i.test(entry[0]) || question.text.includes(entry[0])))
    return { value: entry[1] };
  const value = kind === "list" ? bareList(bare) : kind === "mapping" ? wholeLiteral(`{${bare}}`) : undefined;
  return kindOf(value) !== kind || value === undefined || bare === ""
    ? readProse(text, question, expected)
    : { value };
}

function readReply(reply: string, question: Question, expected: unknown): Reading {
  const line = lastAnswerLine(normalized(reply));
  // A string may itself look like prose, a hedge or markup, so one given verbatim is not interpreted.
  const verbatim = undressed(lastAnswerLine(reply)?.value ?? reply).find(
    (text) => text !== "" && (text === expected || sameValue(wholeLiteral(text), expected)),
  );
  const read = (text: string): Reading =>
    verbatim === undefined ? readStatement(text, question, expected) : { value: expected as Value };
  if (!line) return read(normalized(reply));
  const reading = read(line.isPassage ? line.rest : line.value);
  const below = line.rest.slice(`${line.rest}\n`.indexOf("\n"));
  const corrected = lastCorrection(below);
  if (corrected < 0 || !("value" in reading)) return reading;
  const later = readProse(below.slice(corrected), question, expected);
  const stands =
    "value" in later ? sameValue(later.value, reading.value) : !/wrong|incorrect|mistake/i.test(below);
  return stands ? reading : { unclear: "it takes its answer back" };
}

const shown = (value: unknown): string => oneLine(JSON.stringify(value) ?? String(value), MAX_SHOWN_LENGTH);

/** Grades a reply to a question. The reply is read knowing only the expected value's type, then compared. */
export function gradeAnswer(
  reply: string,
  expected: unknown,
  task: string,
): { passed: boolean; reason?: string; unreadable?: boolean } {
  const spoken = withoutThinking(reply);
  if (spoken.length > MAX_REPLY_LENGTH)
    return {
      passed: false,
      reason: `the reply is over ${MAX_REPLY_LENGTH.toLocaleString("en-US")} characters`,
      unreadable: true,
    };
  const reading = readReply(spoken, readQuestion(normalized(task)), expected);
  if ("value" in reading && sameValue(reading.value, expected)) return { passed: true };
  if ("value" in reading)
    return { passed: false, reason: `answered ${shown(reading.value)}, expected ${shown(expected)}` };
  const reason = `the answer is unclear: ${reading.unclear}, expected ${shown(expected)}`;
  return { passed: false, reason, unreadable: true };
}
