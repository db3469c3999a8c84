import type { Excerpt } from "../../conversation/transcript.ts";
import type { Definition } from "../../repo/definitions.ts";
import { languageOf } from "../../repo/syntax.ts";
import { wordsOf } from "./terms.ts";
import { type Lines, type Source, textOf, type Unit } from "./units.ts";

/** A unit to send. A class that is not `whole` comes without its methods. */
export interface Piece {
  readonly unit: Unit;
  readonly whole: boolean;
}

export const linesOfPiece = ({ unit, whole }: Piece): readonly Lines[] =>
  whole ? [unit.lines] : unit.ownLines;

export const wholeFile = ({ file }: Source): Excerpt => ({
  path: file.path,
  text: file.text,
  scope: "whole",
});

const MEMBER_ACCESS = /(?<!\.)\.\w+/g;

function gapMark(path: string): string {
  const language = languageOf(path);
  if (language === "python" || /\.(ya?ml|toml|sh|rb|cfg|pyx)$/.test(path)) return "# ...";
  return language || /\.(c|h|cc|cpp|hpp|cs|php|kt|swift|scala|dart)$/.test(path) ? "// ..." : "...";
}

/** The pieces in file order, inside their classes' headers, after the imports that they use. */
export function excerptOf(source: Source, pieces: readonly Piece[]): Excerpt {
  const ranges = pieces.flatMap(linesOfPiece);
  for (const { unit } of pieces) {
    for (let outer = unit.parent; outer; outer = outer.parent) ranges.push(...outer.frame);
  }
  const used = new Set(wordsOf(textOf(source, ranges).replace(MEMBER_ACCESS, "")));
  for (const { definition, lines } of source.imports) {
    if (definition.names.some((name) => used.has(name)) || /[ .:]\*;?$/.test(definition.name))
      ranges.push(lines);
  }
  const shown = new Uint8Array(source.lines.length);
  for (const [first, last] of ranges) shown.fill(1, first, last + 1);
  if (source.lines.every((line, at) => shown[at] || line.trim() === "")) return wholeFile(source);

  const output: string[] = [];
  let hidden: string[] = [];
  const closeGap = (): void => {
    const firstCode = hidden.find((line) => line.trim() !== "");
    if (firstCode === undefined) output.push(...hidden.slice(0, 2));
    else output.push(firstCode.slice(0, firstCode.search(/\S/)) + gapMark(source.file.path));
    hidden = [];
  };
  for (const [at, line] of source.lines.entries()) {
    // A blank line between two gaps would split what is one gap.
    const joinsGaps = hidden.length > 0 && line.trim() === "" && !shown[at + 1];
    if (!shown[at] || joinsGaps) hidden.push(line);
    else {
      closeGap();
      output.push(line);
    }
  }
  closeGap();
  return { path: source.file.path, text: `${output.join("\n").trimEnd()}\n`, scope: "part" };
}

/** The units' signatures in file order, each under its class's. */
export function outlineOf(source: Source, units: readonly Unit[]): Excerpt {
  const listed = new Set<Unit>();
  for (const unit of units) for (let at: Unit | undefined = unit; at; at = at.parent) listed.add(at);
  const depthOf = (unit: Unit): number => (unit.parent ? depthOf(unit.parent) + 1 : 0);
  const lines = source.units.flatMap((unit) =>
    listed.has(unit) && unit.definition
      ? [`${"  ".repeat(depthOf(unit))}${signatureOf(unit.definition)}\n`]
      : [],
  );
  return { path: source.file.path, text: lines.join(""), scope: "outline" };
}

/** A constant's value is its body, so an outline gives only its name. */
const signatureOf = ({ kind, signature }: Definition): string =>
  kind === "assignment" ? signature.replace(/ ?=.*/, " = ...") : signature;
