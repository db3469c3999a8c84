import { withoutThinking } from "../../conversation/thinking.ts";
import { oneLine } from "../../core/text.ts";
import { lastAnswerLine, undressed } from "./answer-line.ts";
import { RETRACTION, SECOND_THOUGHT } from "./disclaimers.ts";
import { type Kind, kindOf, sameValue, type Value, wholeLiteral } from "./literal.ts";
import { normalized } from "./plain-prose.ts";
import { type Question, readQuestion } from "./question.ts";
import { type Reading, readProse } from "./read-prose.ts";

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

function readStatement(text: string, question: Question, kind: Kind): Reading {
  const bare = undressed(text).at(-1) ?? "";
  const literal = wholeLiteral(bare);
  const value = kindOf(literal) === kind ? literal : kind === "list" ? bareList(bare) : undefined;
  return value === undefined ? readProse(text, question, kind) : { outcome: "value", value };
}

function readReply(reply: string, question: Question, kind: Kind): Reading {
  const line = lastAnswerLine(reply);
  if (!line) return readStatement(reply, question, kind);
  // Under a label that stands alone, or a line that only leads in, the answer may be a whole passage.
  const isValueAlone =
    line.value.startsWith("```") || wholeLiteral(undressed(line.value).at(-1) ?? "") !== undefined;
  const isPassage =
    (line.isLabelAlone && !isValueAlone && kind !== "string") || /^[-*] |:$|^let(?:'s| me)/i.test(line.value);
  const reading = readStatement(isPassage ? line.rest : line.value, question, kind);
  return reading.outcome === "none" && line.isLabelAlone ? readStatement(line.rest, question, kind) : reading;
}

/** Whether the text below the last `ANSWER:` line takes back the value that was read. */
function isRetracted(reply: string, reading: Reading, question: Question, kind: Kind): boolean {
  const rest = lastAnswerLine(reply)?.rest ?? "";
  const below = rest.includes("\n") ? rest.slice(rest.indexOf("\n")) : "";
  const isExplicit = RETRACTION.test(below);
  const start = below.search(isExplicit ? RETRACTION : SECOND_THOUGHT);
  if (start < 0) return false;
  const later = readProse(below.slice(start), question, kind);
  if (later.outcome !== "value") return isExplicit;
  return reading.outcome === "value" && !sameValue(later.value, reading.value);
}

function shown(value: unknown): string {
  return oneLine(JSON.stringify(value) ?? String(value), MAX_SHOWN_LENGTH);
}

function describe(reading: Reading): string {
  switch (reading.outcome) {
    case "value":
      return `answered ${shown(reading.value)}`;
    case "hedged":
      return `hedged on ${shown(reading.value)}`;
    case "several":
      return `gave several values (${reading.values.slice(0, 3).map(shown).join(", ")})`;
    case "none":
      return "gave no plain answer";
  }
}

/** Grades a reply to a question. The reply is read knowing only the expected value's type, then compared. */
export function gradeAnswer(
  reply: string,
  expected: unknown,
  task: string,
): { passed: boolean; reason?: string } {
  const spoken = withoutThinking(reply);
  if (spoken.length > MAX_REPLY_LENGTH) {
    return {
      passed: false,
      reason: `the reply is over ${MAX_REPLY_LENGTH.toLocaleString("en-US")} characters`,
    };
  }
  const [plain, question, kind] = [normalized(spoken), readQuestion(normalized(task)), kindOf(expected)];
  const reading = readReply(plain, question, kind);
  if (isRetracted(plain, reading, question, kind))
    return { passed: false, reason: `took back its answer, expected ${shown(expected)}` };
  // A string may itself look like prose, a hedge or markup, so one given verbatim is not interpreted.
  const verbatim = undressed(lastAnswerLine(spoken)?.value ?? spoken);
  if (verbatim.some((text) => text !== "" && (text === expected || sameValue(wholeLiteral(text), expected))))
    return { passed: true };
  if (reading.outcome === "value" && sameValue(reading.value, expected)) return { passed: true };
  return { passed: false, reason: `${describe(reading)}, expected ${shown(expected)}` };
}
