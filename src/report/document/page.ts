import { renderDocument } from "../html/document.ts";
import { figure, folded, panels, pasteBox, section, table, wrappable } from "../html/elements.ts";
import { type Content, html } from "../html/markup.ts";
import type { Block, Cell, Document, Group } from "./document.ts";

const isForPage = ({ only = "page" }: Block): boolean => only === "page";

function cellOf(cell: Cell): Content {
  if (typeof cell === "string") return wrappable(cell);
  const { text, link, remark, tone = "" } = cell;
  const name = link ? html`<a href="#${link}">${text}</a>` : wrappable(text);
  return html`<span class="${remark ? "described " : ""}${tone}">${name}${remark && html` <small>${remark}</small>`}</span>`;
}

async function groupOf({ title, id, layout, blocks }: Group): Promise<Content> {
  const body = await contentOf(blocks);
  if (layout === "folded") return folded(title ?? "More", body);
  if (layout === "panels") return panels(body);
  const target = id && html` id="${id}" tabindex="-1"`;
  return html`<article class="${layout ?? "group"}"${target}>${title && html`<h3>${title}</h3>`}\n${body}</article>\n`;
}

async function blockOf(block: Block): Promise<Content> {
  switch (block.kind) {
    case "text":
      return html`<p${block.tone && html` class="${block.tone}"`}>${wrappable(block.text)}</p>\n`;
    case "list": {
      const items = block.items.map((item) => html`<li>${cellOf(item)}</li>`);
      return block.isNumbered ? html`<ol>${items}</ol>\n` : html`<ul class="notes">${items}</ul>\n`;
    }
    case "paste":
      return pasteBox(block.label, block.text);
    case "chart":
      return figure(block.caption, [await block.draw(), await contentOf(block.blocks ?? [])]);
    case "markup":
      return block.draw();
    case "table": {
      const columns = block.columns.map(({ header, align }, at) => ({
        header: wrappable(header.replace(/(?<=-)\n/g, "").replaceAll("\n", " ")),
        prose: at > 0 && align === "left",
        cell: (row: readonly Cell[]) => cellOf(row[at] ?? ""),
      }));
      return table(block.caption, block.rows, columns, block.firstRows);
    }
    case "group":
      return groupOf(block);
  }
}

const contentOf = (blocks: readonly Block[]): Promise<Content[]> =>
  Promise.all(blocks.filter(isForPage).map(blockOf));

/** One self-contained file. `script` works on its markup blocks. */
export async function printPage({ title, subtitle, sections }: Document, script?: string): Promise<string> {
  const shown = sections.filter((each) => isForPage(each) && each.blocks.some(isForPage));
  const body = await Promise.all(
    shown.map(async ({ id = "", title, blocks }) => {
      const content = await contentOf(blocks);
      return title ? section(id, title, content) : html`<section id="${id}">${content}</section>\n`;
    }),
  );
  return renderDocument({ title, subtitle, body, script });
}
