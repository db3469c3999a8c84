import { lineChanges } from "../../core/line-changes.ts";
import type { RepoFile } from "../../repo/snapshot.ts";
import { replacementsBetween } from "../../scenarios/replacements.ts";
import { type Answer, linesGivenBy, linesNotGiven, linesOf, numbersIn, type Span } from "./shown.ts";

/** What the script must have been shown on each side of the lines that it replaces. */
const LINES_AROUND_CHANGE = 10;
/** A file of up to this many lines is read whole. */
const SHORT_FILE_LINES = 300;
const LINES_AROUND_READ = 60;

export const wholeOf = (file: RepoFile): Span => ({ file, from: 1, to: linesOf(file).length });

const widened = ({ file, from, to }: Span, lines: number): Span => ({
  file,
  from: Math.max(1, from - lines),
  to: Math.min(linesOf(file).length, to + lines),
});

/** With those that touch made one. */
export function merged(spans: readonly Span[]): Span[] {
  return [...new Set(spans.map(({ file }) => file))].flatMap((file) => {
    const joined: Span[] = [];
    for (const span of spans.filter((each) => each.file === file).sort((a, b) => a.from - b.from)) {
      const last = joined.at(-1);
      if (!last || span.from > last.to + 1) joined.push(span);
      else joined[joined.length - 1] = { ...last, to: Math.max(last.to, span.to) };
    }
    return joined;
  });
}

/** What must have been shown of a file before it may be given this text. */
export function spansChanged(file: RepoFile, text: string): Span[] {
  if (file.text === "" || file.text === text) return [];
  if (!text || !replacementsBetween(file.text, text)) return [wholeOf(file)];
  return merged(
    lineChanges(file.text.split("\n"), text.split("\n")).map(({ at, removed }) =>
      widened({ file, from: at + 1, to: at + removed.length }, LINES_AROUND_CHANGE),
    ),
  );
}

export function spanOfNeed(need: string, file: RepoFile): Span {
  const linesIn = (part: string): number => part.split("\n").length;
  const from = linesIn(file.text.slice(0, Math.max(0, file.text.indexOf(need))));
  return widened({ file, from, to: from + linesIn(need) - 1 }, 0);
}

/** The first look at these places. */
export const firstReads = (places: readonly Span[]): Span[] =>
  merged(
    places.map((span) =>
      linesOf(span.file).length <= SHORT_FILE_LINES ? wholeOf(span.file) : widened(span, LINES_AROUND_READ),
    ),
  );

/**
 * The read that goes on where `known` leaves off in a span, if any can. A read that gave nothing was too long for its
 * tool, so later ones ask for half as much, and a line that does not come even alone is passed over.
 */
export function nextPage(span: Span, known: readonly Answer[], tried: readonly Answer[]): Span | undefined {
  const { file } = span;
  const fruitless = tried.filter(
    (answer) => answer.file === file && numbersIn(answer).length > 0 && linesGivenBy(answer).length === 0,
  );
  const lacking = new Set(linesNotGiven(span, known));
  for (const { from, to } of fruitless) if (from === to) lacking.delete(from);
  const [from] = lacking;
  if (from === undefined) return undefined;
  const most = Math.min(...fruitless.map((answer) => Math.ceil((answer.to - answer.from) / 2) || 1));
  const onward = numbersIn({ file, from, to: Math.min(span.to, from + most - 1) });
  const gapEnd = onward.findIndex((number) => !lacking.has(number));
  return { file, from, to: onward.at(gapEnd < 0 ? -1 : gapEnd - 1) as number };
}
