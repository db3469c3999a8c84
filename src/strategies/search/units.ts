import type { Node } from "web-tree-sitter";
import { type Definition, definitionsOf, type Span } from "../../repo/definitions.ts";
import type { RepoFile } from "../../repo/snapshot.ts";
import { languageOf, withTree } from "../../repo/syntax.ts";
import { byIdentity } from "./memo.ts";
import { type Bag, bagOf } from "./terms.ts";

/** Line numbers from 0, both included. */
export type Lines = readonly [first: number, last: number];

/** The least that is sent of a file: a definition, another statement, or a window of lines. */
export interface Unit {
  readonly source: Source;
  /** `Cart.total`, or `lines 1-30`. */
  readonly label: string;
  readonly definition: Definition | undefined;
  readonly parent: Unit | undefined;
  readonly lines: Lines;
  /** All its lines but its members': for a class, the header, docstring and closing brace. */
  readonly ownLines: readonly Lines[];
  /** What its members need around them: for a class, the header and closing brace. */
  readonly frame: readonly Lines[];
  readonly words: Bag;
}

export interface Source {
  readonly file: RepoFile;
  readonly lines: readonly string[];
  /** In file order, each class before its members. */
  readonly units: readonly Unit[];
  readonly imports: readonly { readonly definition: Definition; readonly lines: Lines }[];
}

const WINDOW_LINES = 20;
/** A longer statement that defines nothing, such as a `describe` block, is plain text, except in Python. */
const MAX_STATEMENT_LINES = 150;

export const textOf = (source: Source, ranges: readonly Lines[]): string =>
  ranges.map(([first, last]) => source.lines.slice(first, last + 1).join("\n")).join("\n");

export const sourceOf = byIdentity(async (file: RepoFile): Promise<Source> => {
  const lines = file.text.replace(/\n$/, "").split("\n");
  const units: Unit[] = [];
  const imports: Source["imports"][number][] = [];
  const source: Source = { file, lines, units, imports };
  const language = languageOf(file.path);
  if (!language) {
    for (const window of windowsOf(lines, [0, lines.length - 1])) units.push(plainUnit(source, window));
    return source;
  }
  const linesOf = lineFinder(lines);
  const { definitions, statements } = await withTree(language, file.text, readTopLevel);
  for (const definition of definitions) {
    if (definition.kind === "import") imports.push({ definition, lines: linesOf(definition) });
    else for (const unit of unitsOf(source, definition, undefined, linesOf)) units.push(unit);
  }
  for (const statement of statements.map(linesOf)) {
    const isLong = language !== "python" && statement[1] - statement[0] > MAX_STATEMENT_LINES;
    for (const range of isLong ? windowsOf(lines, statement) : [statement])
      units.push(plainUnit(source, range));
  }
  // Where many statements share one line, as in minified code, the first stands for them all.
  const distinct = new Map(units.toReversed().map((unit) => [`${unit.lines}`, unit]));
  const kept = units.filter((unit) => distinct.get(`${unit.lines}`) === unit);
  units.length = 0;
  for (const unit of kept.sort((a, b) => a.lines[0] - b.lines[0])) units.push(unit);
  return source;
});

function readTopLevel(root: Node): { definitions: Definition[]; statements: Span[] } {
  const definitions = definitionsOf(root);
  let next = 0;
  const statements = root.namedChildren.flatMap(({ type, startIndex: start, endIndex: end }) => {
    while ((definitions[next]?.end ?? Number.POSITIVE_INFINITY) <= start) next++;
    const isInDefinition = (definitions[next]?.start ?? Number.POSITIVE_INFINITY) <= start;
    return isInDefinition || type.endsWith("comment") ? [] : [{ start, end }];
  });
  return { definitions, statements };
}

function lineFinder(lines: readonly string[]): (span: Span) => Lines {
  const starts = [0];
  for (const line of lines) starts.push((starts.at(-1) ?? 0) + line.length + 1);
  const lineAt = (offset: number): number => {
    let [low, high] = [0, lines.length - 1];
    while (low < high) {
      const middle = (low + high + 1) >> 1;
      if ((starts[middle] ?? 0) <= offset) low = middle;
      else high = middle - 1;
    }
    return low;
  };
  return ({ start, end }) => [lineAt(start), lineAt(Math.max(start, end - 1))];
}

/** Windows end at a blank line where one comes soon enough, so that paragraphs stay whole. */
function windowsOf(lines: readonly string[], [first, last]: Lines): Lines[] {
  const windows: Lines[] = [];
  for (let start = first, line = first; line <= last; line++) {
    const length = line - start + 1;
    const endsParagraph = length >= WINDOW_LINES / 2 && lines[line]?.trim() === "";
    if (line < last && length < WINDOW_LINES && !endsParagraph) continue;
    windows.push([start, line]);
    start = line + 1;
  }
  return windows;
}

function unitOf(fields: Omit<Unit, "words">): Unit {
  let words: Bag | undefined;
  return {
    ...fields,
    get words() {
      words ??= bagOf(`${fields.definition ? fields.label : ""} ${textOf(fields.source, fields.ownLines)}`);
      return words;
    },
  };
}

function plainUnit(source: Source, lines: Lines): Unit {
  const label = lines[0] === lines[1] ? `line ${lines[0] + 1}` : `lines ${lines[0] + 1}-${lines[1] + 1}`;
  return unitOf({
    source,
    label,
    definition: undefined,
    parent: undefined,
    lines,
    ownLines: [lines],
    frame: [],
  });
}

function unitsOf(
  source: Source,
  definition: Definition,
  parent: Unit | undefined,
  linesOf: (span: Span) => Lines,
): Unit[] {
  const lines = linesOf(definition);
  const { body, codeStart } = definition;
  const frame: Lines[] = [];
  if (body && definition.members.length > 0) {
    const hasBraces = languageOf(source.file.path) !== "python";
    const headerEnd = hasBraces ? body.start + 1 : source.file.text.lastIndexOf(":", body.start - 1) + 1;
    frame.push(linesOf({ start: codeStart, end: headerEnd }));
    if (hasBraces) frame.push([lines[1], lines[1]]);
  }
  // Fields stay with their class: they are short, and its methods make little sense without them.
  const members = definition.members.filter(
    (member) => (member.kind === "function" || member.kind === "class") && linesOf(member)[0] > lines[0],
  );
  const ownLines: Lines[] = [];
  let next = lines[0];
  for (const [first, last] of [...members.map(linesOf), [lines[1] + 1, lines[1]] as const]) {
    if (first > next) ownLines.push([next, first - 1]);
    next = last + 1;
  }
  const label = parent ? `${parent.label}.${definition.name}` : definition.name;
  const unit = unitOf({ source, label, definition, parent, lines, ownLines, frame });
  return [unit, ...members.flatMap((member) => unitsOf(source, member, unit, linesOf))];
}

/** The names that a unit answers to, a class's fields among them. */
export const namesOf = byIdentity((unit: Unit): readonly string[] => {
  const fields = unit.definition?.members.filter(({ kind }) => kind === "assignment") ?? [];
  const names = [...(unit.definition?.names ?? []), ...fields.flatMap(({ names }) => names)];
  return names.map((name) => name.slice(name.lastIndexOf(".") + 1));
});
