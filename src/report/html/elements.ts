import { type Content, type Html, html } from "./markup.ts";

export interface Column<Row> {
  readonly header: Content;
  readonly cell: (row: Row) => Content;
  /** Words rather than figures: set left, and free to wrap. */
  readonly prose?: boolean;
}

/**
 * The first column heads its row. A wide table scrolls by itself, by keyboard too, so the page never has to. Rows
 * past `shownRows` wait behind a button.
 */
export function table<Row>(
  caption: string,
  rows: readonly Row[],
  columns: readonly (Column<Row> | false)[],
  shownRows = rows.length,
): Html {
  const used = columns.filter((column) => column !== false);
  const kind = ({ prose }: Column<Row>): Content => prose && html` class="prose"`;
  const head = used.map((column) => html`<th scope="col"${kind(column)}>${column.header}</th>`);
  const cells = (row: Row): Html[] =>
    used.map((column, index) =>
      index === 0
        ? html`<th scope="row">${column.cell(row)}</th>`
        : html`<td${kind(column)}>${column.cell(row)}</td>`,
    );
  return html`<div class="scroll" role="region" aria-label="${caption}" tabindex="0"><table${shownRows < rows.length && html` data-rows="${shownRows}"`}>
<caption><span>${caption}</span></caption>
<thead><tr>${head}</tr></thead>
<tbody>${rows.map((row) => html`<tr>${cells(row)}</tr>\n`)}</tbody>
</table></div>`;
}

export const section = (id: string, heading: string, body: Content): Html =>
  html`<section id="${id}"><h2>${heading}</h2>\n${body}</section>\n`;

export const folded = (summary: string, body: Content): Html =>
  html`<details><summary>${summary}</summary>${body}</details>\n`;

export const figure = (caption: string, chart: Content): Html =>
  html`<figure><figcaption>${caption}</figcaption>${chart}</figure>`;

export const panels = (figures: readonly Content[]): Html => html`<div class="panels">${figures}</div>\n`;

export const legend = (items: readonly Content[]): Html =>
  html`<ul class="legend">${items.map((item) => html`<li>${item}</li>`)}</ul>\n`;

/** A recipe has no spaces, so it is given places to wrap. */
export const wrappable = (text: string): Content =>
  text.split(/(?<=,)(?=[a-z])/).map((part, index) => html`${index > 0 && html`<wbr>`}${part}`);

/** A box that holds exactly the text to paste, under a label that says where. */
export const pasteBox = (label: Content, text: string): Html =>
  html`<p class="label">${label}</p><pre class="command paste"><code>${text}</code></pre>\n`;
