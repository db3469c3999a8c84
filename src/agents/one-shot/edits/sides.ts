import type { Span } from "../../../repo/definitions.ts";
import type { Item, Outline } from "./outline.ts";

/** The file being edited, and the code of the block that edits it. */
export interface Sides {
  readonly file: Outline;
  readonly snippet: Outline;
}

export function trailingComment({ text, comments }: Outline, item: Item): Span | undefined {
  const comment = comments.find(({ start }) => start >= item.end);
  return comment && /^[ \t]*$/.test(text.slice(item.end, comment.start)) ? comment : undefined;
}

export function endWithComment(outline: Outline, item: Item): number {
  return trailingComment(outline, item)?.end ?? item.end;
}
