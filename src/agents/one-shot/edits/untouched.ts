import type { Block } from "./blocks.ts";
import { isComment } from "./gaps.ts";
import { isPlaceholder } from "./placeholders.ts";
import { PROSE_FILE } from "./whole-file.ts";

const SAYS_UNCHANGED =
  /\bno (?:code )?(?:changes?|edits?|updates?|modifications?)\b|\b(?:unchanged|untouched|unmodified)\b|\b(?:stays?|remains?|left|leave it) (?:the same|as[ -](?:it )?is)|(?:\bnot|n't) (?:needs? (?:to |any )?(?:be )?)?(?:chang|modif|edit|updat)|\bnothing (?:to |needs to )?chang/i;
const OF_THE_REST = /\b(?:rest|else|other|others|otherwise|remaining|except|apart)\b/i;

/** Whether a block only shows its file: it brings no line of its own, and it or its label says that the file stays. */
export function leavesUntouched({ lines, lead }: Block, path: string, text: string): boolean {
  const had = new Set(text.split("\n").map((line) => line.trim()));
  const written = lines.map((line) => line.trim()).filter((line) => line !== "");
  const added = written.filter((line) => !had.has(line));
  const isRemark = (line: string): boolean =>
    isPlaceholder(line) || (SAYS_UNCHANGED.test(line) && (isComment(line) || written.length === 1));
  // A comment in any language says so when it is all that the block holds, unless it comments a line out.
  const isAllComment =
    !PROSE_FILE.test(path) &&
    written.every((line) => isComment(line) && !had.has(line.replace(/^\S+\s*/, "") || line));
  if (isAllComment && added.length > 0 && [...had].some((line) => line && !isComment(line))) return true;
  const label =
    lead
      .at(-1)
      ?.slice(-300)
      .split(/(?<=[.!?]) /)
      .at(-1) ?? "";
  return (
    added.every(isRemark) && (added.length > 0 || (SAYS_UNCHANGED.test(label) && !OF_THE_REST.test(label)))
  );
}
