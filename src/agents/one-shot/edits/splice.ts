import type { Span } from "../../../repo/definitions.ts";

export interface Splice extends Span {
  readonly text: string;
}

export function insertion(at: number, text: string): Splice {
  return { start: at, end: at, text };
}

/** Insertions at one place keep their order. A splice inside an earlier one is dropped with the text that it edits. */
export function spliced(text: string, splices: readonly Splice[]): string {
  let result = "";
  let copied = 0;
  for (const splice of splices.toSorted((a, b) => a.start - b.start || a.end - b.end)) {
    if (splice.start < copied) continue;
    result += text.slice(copied, splice.start) + splice.text;
    copied = splice.end;
  }
  return result + text.slice(copied);
}

export function lineStart(text: string, index: number): number {
  return index === 0 ? 0 : text.lastIndexOf("\n", index - 1) + 1;
}

export function lineEnd(text: string, index: number): number {
  const end = text.indexOf("\n", index);
  return end < 0 ? text.length : end;
}

export function indentOf(line: string): string {
  return /^[ \t]*/.exec(line)?.[0] ?? "";
}

/** Removes a span, and its lines if it has them to itself. */
export function removal(text: string, { start, end }: Span): Splice {
  const [from, to] = [lineStart(text, start), lineEnd(text, end)];
  const isAlone = `${text.slice(from, start)}${text.slice(end, to)}`.trim() === "";
  return isAlone ? { start: from, end: to + 1, text: "" } : { start, end, text: "" };
}

export function withoutSpaces(text: string): string {
  return text.replace(/\s+/g, "");
}
