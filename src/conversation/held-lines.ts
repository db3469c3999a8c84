// A re-read fetches lines that a request once held and now lacks. Runs, logs and add-ons all judge that here.

/** Shorter lines, such as a closing brace, turn up everywhere and prove nothing. */
const LEAST_LINE_LENGTH = 12;

export const tellingLines = (lines: readonly string[]): string[] =>
  lines.map((line) => line.trim()).filter(({ length }) => length >= LEAST_LINE_LENGTH);

/** The lines of a request as messages come and go. A line may be known by its text, or by a number. */
export interface HeldLines<Line> {
  add(lines: readonly Line[]): void;
  remove(lines: readonly Line[]): void;
  lacks(line: Line): boolean;
}

export function openHeldLines<Line>(): HeldLines<Line> {
  const copies = new Map<Line, number>();
  const change = (lines: readonly Line[], by: number): void => {
    for (const line of lines) copies.set(line, (copies.get(line) ?? 0) + by);
  };
  return {
    add: (lines) => change(lines, 1),
    remove: (lines) => change(lines, -1),
    lacks: (line) => !copies.get(line),
  };
}
