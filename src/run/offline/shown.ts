import { diffArrays } from "diff";
import type { Message } from "../../conversation/messages.ts";
import type { RepoFile } from "../../repo/snapshot.ts";

/** Lines of a file, counted from 1, with both ends included. */
export interface Span {
  readonly file: RepoFile;
  readonly from: number;
  readonly to: number;
}

/** A read, with what came back. */
export interface Answer extends Span {
  readonly content: string;
}

/** Read tools cut longer lines, whatever is asked of them. */
const MAX_COMPARED_CHARACTERS = 500;
/** A shorter line could be part of any other. */
const TELLING_CHARACTERS = 12;
/** Nothing, or a line number alone. */
const BLANK = /^\s*(L?\d+\s*[→:|]?\s*)?$/;
const ESCAPED: Readonly<Record<string, string>> = { n: "\n", t: "\t", r: "\r", f: "\f", b: "\b" };

const split = new WeakMap<RepoFile, readonly string[]>();

export function linesOf(file: RepoFile): readonly string[] {
  const lines = split.get(file) ?? file.text.replace(/\n$/, "").split("\n");
  split.set(file, lines);
  return lines;
}

/** The numbers of the lines that hold anything to be seen. */
export const numbersIn = ({ file, from, to }: Span): number[] =>
  linesOf(file)
    .slice(from - 1, to)
    .flatMap((line, at) => (BLANK.test(line) ? [] : from + at));

const textsIn = (span: Span): string[] =>
  numbersIn(span).map((number) =>
    (linesOf(span.file)[number - 1] as string).trim().slice(0, MAX_COMPARED_CHARACTERS),
  );

/** A text as it stands, and as JSON would mean it. Some programs send results as JSON, which a cut leaves unparsable. */
export function readingsOf(content: string): string[] {
  if (!/\\n|^\s*[{[]/.test(content)) return [content];
  const unescaped = content.replace(/\\(?:u([\da-fA-F]{4})|(.))|"/g, (_, code?: string, letter = "n") =>
    code ? String.fromCharCode(Number.parseInt(code, 16)) : (ESCAPED[letter] ?? letter),
  );
  return [content, unescaped];
}

const printedLines = (text: string): string[] => text.split("\n").filter((line) => !BLANK.test(line));

/** Whatever a tool puts around a line, such as its number or a tag. */
const holds = (printed: string, line: string): boolean =>
  printed.includes(line) &&
  (line.length >= TELLING_CHARACTERS ||
    !/\p{L}{2}/u.test(printed.replace(line, "").replace(/<\/?\w+>/g, "")));

const aligned = new WeakMap<RepoFile, Map<string, readonly number[]>>();

/** The lines that a read gave whole. They are found by their text, so it does not matter how the rest was cut. */
export function linesGivenBy(answer: Answer): readonly number[] {
  const known = aligned.get(answer.file) ?? new Map<string, readonly number[]>();
  aligned.set(answer.file, known);
  const key = `${answer.from} ${answer.to} ${answer.content}`;
  const given =
    known.get(key) ??
    readingsOf(answer.content).flatMap((reading) => {
      const numbers = numbersIn(answer);
      return diffArrays(textsIn(answer), printedLines(reading), {
        comparator: (line, printed) => holds(printed, line),
      }).flatMap(({ added, removed, count }) => {
        const passed = added ? [] : numbers.splice(0, count);
        return removed ? [] : passed;
      });
    });
  known.set(key, given);
  return given;
}

/** Whether the model was given all of a span in one piece, as in a file that came with the task. */
export function isQuotedIn(messages: readonly Message[], span: Span): boolean {
  const lines = textsIn(span);
  return messages
    .flatMap(({ role, content }) => (role === "assistant" ? [] : readingsOf(content)))
    .filter((text) => lines.every((line) => text.includes(line)))
    .map(printedLines)
    .some((printed) => printed.some((_, at) => lines.every((line, n) => holds(printed[at + n] ?? "", line))));
}

export function linesNotGiven(span: Span, answers: readonly Answer[]): number[] {
  const given = new Set(answers.filter(({ file }) => file === span.file).flatMap(linesGivenBy));
  return numbersIn(span).filter((number) => !given.has(number));
}
