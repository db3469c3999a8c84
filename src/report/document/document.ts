import type { Content, Html } from "../html/markup.ts";
import type { Column } from "../table.ts";

// What a report says, once. `terminal.ts` and `page.ts` print it, and add no sentence or figure of their own.

/** For a block that the default screen never shows: `--all` and the page do. */
export const DETAIL = Number.POSITIVE_INFINITY;

export interface Placement {
  /** With none, the default screen always shows it. Where that is too full, the highest rank goes first. */
  readonly rank?: number | undefined;
  /** What it is one of, such as "tip", so that a screen can say how many it left out. */
  readonly countsAs?: string | undefined;
  /** `screen` is the terminal without `--all`, for a short form of what a `DETAIL` block has in full. */
  readonly only?: "page" | "terminal" | "screen" | undefined;
}

export interface Text {
  readonly kind: "text";
  readonly text: string;
  /** `lead` is the answer, `strong` a key figure, `caveat` must not be missed, and `muted` may be. */
  readonly tone?: "lead" | "strong" | "caveat" | "muted" | undefined;
}

/** A `link` is the id of a group. A `remark` stands under the text, and a `tone` colours both. */
export type Cell =
  | string
  | {
      readonly text: string;
      readonly link?: string;
      readonly remark?: string | undefined;
      readonly tone?: "pass" | "fail" | undefined;
    };

export interface List {
  readonly kind: "list";
  readonly items: readonly Cell[];
  readonly isNumbered?: boolean;
  /** The terminal prints only so many. */
  readonly firstItems?: number;
}

export interface Table {
  readonly kind: "table";
  readonly caption: string;
  readonly columns: readonly Column[];
  readonly rows: readonly (readonly Cell[])[];
  /** The terminal prints only so many, and the page keeps the rest behind a button. */
  readonly firstRows?: number | undefined;
}

/** Text that is never wrapped or changed, so that it can be pasted. */
export interface Paste {
  readonly kind: "paste";
  readonly label: string;
  readonly text: string;
}

/** The page draws it. The terminal prints the caption with `inWords`, or nothing. */
export interface Chart {
  readonly kind: "chart";
  readonly caption: string;
  readonly inWords?: string | undefined;
  /** Loads what it draws with, so that the terminal does not wait for that. */
  draw(): Promise<Html>;
  /** Under the chart, on the page. */
  readonly blocks?: readonly Block[];
}

/** What only a page can have, such as a legend. */
export interface Markup {
  readonly kind: "markup";
  draw(): Content;
}

export interface Group {
  readonly kind: "group";
  readonly title?: string | undefined;
  readonly id?: string | undefined;
  /** On the page: closed until it is clicked; side by side; boxed; or hidden until a link leads to it. */
  readonly layout?: "folded" | "panels" | "card" | "linked" | undefined;
  readonly blocks: readonly Block[];
}

export type Block = (Text | List | Table | Paste | Chart | Markup | Group) & Placement;

export interface Document {
  readonly title: string;
  readonly subtitle?: string | undefined;
  /** The first is the answer, and needs no title. */
  readonly sections: readonly (Group & Placement)[];
}

/** Blocks as they are easiest to write: nested, and with a falsy value for one that does not apply. */
export type Blocks = Block | false | null | undefined | "" | readonly Blocks[];

function flatten(blocks: Blocks): Block[] {
  if (!blocks) return [];
  if (!("kind" in blocks)) return blocks.flatMap(flatten);
  const members = "items" in blocks ? blocks.items : "rows" in blocks ? blocks.rows : undefined;
  const isEmpty = (blocks.kind === "group" ? blocks.blocks : members)?.length === 0;
  return isEmpty ? [] : [blocks];
}

type Options<Kind> = Partial<Omit<Kind, "kind">> & Placement;

export const text = (text: string, options?: Options<Text>): Block => ({ kind: "text", text, ...options });

export const list = (items: readonly Cell[], options?: Options<List>): Block => ({
  kind: "list",
  items,
  ...options,
});

export const paste = (label: string, text: string, options?: Placement): Block => ({
  kind: "paste",
  label,
  text,
  ...options,
});

export const chart = (caption: string, draw: Chart["draw"]): Block => ({ kind: "chart", caption, draw });

export const markup = (draw: Markup["draw"]): Block => ({ kind: "markup", draw, only: "page" });

/** Columns in sets of `size`, for as many tables, where one would be too wide. */
export const inBands = <Item>(items: readonly Item[], size: number): Item[][] =>
  Array.from({ length: Math.ceil(items.length / size) }, (_, at) => items.slice(at * size, (at + 1) * size));

/** An empty group, list or table is left out of the group that holds it. */
export const group = (options: Options<Group>, ...blocks: Blocks[]): Group & Placement => ({
  kind: "group",
  ...options,
  blocks: flatten(blocks),
});

export type RowColumn<Row> = Column & { readonly cell: (row: Row) => Cell };

/** The first column holds words, and the others figures unless they say otherwise. */
export function table<Row>(
  caption: string,
  rows: readonly Row[],
  columns: readonly (RowColumn<Row> | false)[],
  options?: Options<Table>,
): Block {
  const used = columns.filter((column) => column !== false);
  return {
    kind: "table",
    caption,
    columns: used.map(({ cell: _, ...column }, at) => (at === 0 ? { align: "left", ...column } : column)),
    rows: rows.map((row) => used.map(({ cell }) => cell(row))),
    ...options,
  };
}
