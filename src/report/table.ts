import { printable } from "../core/text.ts";

export interface Column {
  /** May hold a line break. */
  readonly header: string;
  /** Text goes left and may wrap; figures go right, which is the default, and never do. */
  readonly align?: "left" | "right";
  /** For a first column of names: one that is too long gets a line of its own. */
  readonly spills?: boolean;
}

const NARROWEST_TEXT = 11;
const MAX_UNSPLIT_COLUMNS = 7;

/** Breaks at spaces, and after the commas and slashes of recipes and paths. */
function wrapLine(line: string, width: number): string[] {
  const lines: string[] = [];
  let rest = line;
  while (rest.length > width) {
    const head = rest.slice(0, width);
    const space = rest.slice(0, width + 1).lastIndexOf(" ");
    const cut = (space > 0 ? space : Math.max(head.lastIndexOf(","), head.lastIndexOf("/")) + 1) || width;
    lines.push(rest.slice(0, cut).trimEnd());
    rest = rest.slice(cut).trimStart();
  }
  return [...lines, rest];
}

/** Wraps prose to `width`. Lines after a paragraph's first start with `hangingIndent`. */
export function wrapText(text: string, width: number, hangingIndent = ""): string {
  return printable(text)
    .split("\n")
    .flatMap((paragraph) => {
      const [first = ""] = wrapLine(paragraph, width);
      const rest = paragraph.slice(first.length).trimStart();
      return [
        first,
        ...(rest ? wrapLine(rest, width - hangingIndent.length) : []).map((line) => hangingIndent + line),
      ];
    })
    .join("\n");
}

/** For a terminal too narrow for the table: each row as a block of "header: value" lines. */
function renderBlocks(
  columns: readonly Column[],
  rows: readonly (readonly string[])[],
  width: number,
): string {
  const label = (index: number): string =>
    columns[index]?.header.replace("-\n", "-").replace("\n", " ") ?? "";
  return rows
    .flatMap(([title = "", ...cells]) => [
      title,
      ...cells.flatMap((cell, index) => (cell ? [`  ${label(index + 1)}: ${cell}`] : [])),
    ])
    .map((line) => wrapText(line, width, "    "))
    .join("\n");
}

/** A wide table as two, each with the names. */
function renderHalves(
  columns: readonly Column[],
  rows: readonly (readonly string[])[],
  width: number,
): string {
  const middle = Math.ceil(columns.length / 2);
  const first = <Cell>(row: readonly Cell[]): Cell[] => row.slice(0, middle);
  const second = <Cell>(row: readonly Cell[]): Cell[] => [...row.slice(0, 1), ...row.slice(middle)];
  return [
    renderTable(first(columns), rows.map(first), width),
    renderTable(second(columns), rows.map(second), width),
  ].join("\n");
}

/** Narrows the text columns until the table fits; undefined if it cannot. */
function fitWidths(
  columns: readonly Column[],
  natural: readonly number[],
  room: number,
): number[] | undefined {
  const widths = [...natural];
  for (let excess = widths.reduce((sum, each) => sum + each, -room); excess > 0; excess--) {
    const wrappable = widths.map((each, index) => (columns[index]?.align === "left" ? each : 0));
    const widest = Math.max(...wrappable);
    if (widest <= NARROWEST_TEXT) return undefined;
    widths[wrappable.indexOf(widest)] = widest - 1;
  }
  return widths;
}

/** A plain-text table that fits `width` columns, with no figure cut. */
export function renderTable(
  columns: readonly Column[],
  rows: readonly (readonly string[])[],
  width: number,
): string {
  const cells = [columns.map(({ header }) => header), ...rows].map((row) =>
    columns.map((_, index) =>
      printable(row[index] ?? "")
        .replaceAll("\t", " ")
        .split("\n"),
    ),
  );
  const natural = columns.map((_, index) =>
    cells.reduce((most, row) => Math.max(most, ...(row[index] ?? []).map((line) => line.length)), 0),
  );
  const widthsWith = (gap: string): number[] | undefined =>
    fitWidths(columns, natural, width - gap.length * (columns.length - 1));
  const keepsNames = (gap: string): boolean => widthsWith(gap)?.[0] === natural[0];
  const namesNeedRoom = columns[0]?.spills && keepsNames(" ") && !keepsNames("  ");
  const gap = widthsWith("  ") && !namesNeedRoom ? "  " : " ";
  const widths = widthsWith(gap);
  if (!widths)
    return (columns[0]?.spills && columns.length > MAX_UNSPLIT_COLUMNS ? renderHalves : renderBlocks)(
      columns,
      rows,
      width,
    );

  const linesOf = (row: readonly (readonly string[])[]): string[] => {
    const [name = "", ...under] = row[0] ?? [];
    if (columns[0]?.spills && name.length > (widths[0] ?? 0))
      return [...wrapLine(name, width), ...linesOf([["", ...under], ...row.slice(1)])];
    const wrapped = widths.map((each, index) => (row[index] ?? []).flatMap((line) => wrapLine(line, each)));
    return Array.from({ length: Math.max(...wrapped.map((lines) => lines.length)) }, (_, lineIndex) =>
      widths
        .map((each, index) => {
          const text = wrapped[index]?.[lineIndex] ?? "";
          return columns[index]?.align === "left" ? text.padEnd(each) : text.padStart(each);
        })
        .join(gap)
        .trimEnd(),
    );
  };
  const [header = [], ...body] = cells.map(linesOf);
  return [...header, widths.map((each) => "-".repeat(each)).join(gap), ...body.flat()].join("\n");
}
