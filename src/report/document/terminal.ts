import { formatCount } from "../../core/format.ts";
import { printable } from "../../core/text.ts";
import { renderTable, wrapText } from "../table.ts";
import { type Block, type Cell, DETAIL, type Document } from "./document.ts";

const SCREEN_LINES = 40;
const INDENT = "   ";

type IsShown = (block: Block) => boolean;

const cellText = (cell: Cell, separator: string): string =>
  typeof cell === "string" ? cell : [cell.text, cell.remark].filter(Boolean).join(separator);

function linesOf(block: Block, width: number, indent: string, isShown: IsShown): string[] {
  if (!isShown(block)) return [];
  const prose = (text: string, hanging = indent || "  "): string => wrapText(indent + text, width, hanging);
  switch (block.kind) {
    case "text":
      return [prose(block.text)];
    case "chart":
      return block.inWords ? [prose(`${block.caption}: ${block.inWords}.`)] : [];
    case "markup":
      return [];
    case "paste": {
      const text = block.text.includes("\n")
        ? `\n${block.text}`.replaceAll("\n", `\n${indent}  `)
        : ` ${block.text}`;
      return [printable(`${indent}${block.label}:${text}`)];
    }
    case "list": {
      const { items, isNumbered, firstItems = items.length } = block;
      const shown = items
        .slice(0, firstItems)
        .map((item, at) => `${isNumbered ? `${at + 1}.` : "-"} ${cellText(item, ": ")}`);
      const more = items.length > firstItems ? [`- and ${formatCount(items.length - firstItems)} more`] : [];
      return [...shown, ...more].map((item) => prose(item, `${indent}  `));
    }
    case "table": {
      const { caption, columns, rows, firstRows = rows.length } = block;
      const cells = rows.slice(0, firstRows).map((row) => row.map((cell) => cellText(cell, "\n")));
      const count = rows.length > firstRows ? ` (${firstRows} of ${formatCount(rows.length)})` : "";
      return ["", wrapText(caption + count, width), renderTable(columns, cells, width), ""];
    }
    case "group": {
      // What the page folds is not indented, as it stands among its siblings there too.
      const inner = block.title && !block.layout ? indent + INDENT : indent;
      const lines = block.blocks.flatMap((each) => linesOf(each, width, inner, isShown));
      return block.title && !block.layout && lines.length > 0 ? [prose(block.title, inner), ...lines] : lines;
    }
  }
}

function print({ sections }: Pick<Document, "sections">, width: number, isShown: IsShown): string {
  const printed = sections.filter(isShown).map(({ title, blocks }) => {
    const lines = blocks.flatMap((block) => linesOf(block, width, "", isShown));
    const body = lines.join("\n").replace(/^\n+|\n+$|(?<=\n\n)\n+/g, "");
    return title && body ? `${wrapText(title, width)}\n${body}` : body;
  });
  return printed.filter(Boolean).join("\n\n");
}

const isForTerminal: IsShown = ({ only }) => only !== "page";

const withInner = (block: Block): Block[] =>
  isForTerminal(block) ? [block, ...(block.kind === "group" ? block.blocks.flatMap(withInner) : [])] : [];

/** Every block, as `--all` asks. */
export const printAll = (document: Pick<Document, "sections">, width: number): string =>
  print(document, width, ({ only }) => only !== "page" && only !== "screen");

/**
 * Gives up the highest ranks, from the last block, until the rest fits one screen. `ending` is told how many of each
 * `countsAs` were left out.
 */
export function printScreen(
  document: Document,
  width: number,
  ending: (leftOut: ReadonlyMap<string, number>) => string,
): string {
  const blocks = document.sections.flatMap(withInner);
  const hidden = new Set(blocks.filter(({ rank }) => rank === DETAIL).flatMap(withInner));
  function screen(): string {
    const leftOut = new Map<string, number>();
    for (const { countsAs } of blocks.filter((block) => hidden.has(block)))
      if (countsAs) leftOut.set(countsAs, (leftOut.get(countsAs) ?? 0) + 1);
    const body = print(document, width, (block) => isForTerminal(block) && !hidden.has(block));
    return `${body}\n\n${wrapText(ending(leftOut), width)}`.trimEnd();
  }
  const optional = blocks.filter((block) => block.rank && !hidden.has(block));
  for (const block of optional.reverse().sort((a, b) => (b.rank ?? 0) - (a.rank ?? 0))) {
    if (screen().split("\n").length < SCREEN_LINES) break;
    for (const each of withInner(block)) hidden.add(each);
  }
  return screen();
}
