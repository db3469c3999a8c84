import { Refusal } from "../../../repo/refusal.ts";
import { languageOf } from "../../../repo/syntax.ts";
import { isProseLine } from "./line-kinds.ts";
import { indentOf } from "./splice.ts";
import { extensionOfTag } from "./tags.ts";

/** A fenced block of a reply, or an edit that came without a fence. */
export interface Block {
  /** What follows the opening fence. */
  readonly info: string;
  readonly lines: readonly string[];
  /** The lines of prose since the block before, without the blank ones. */
  readonly lead: readonly string[];
  readonly isFenced: boolean;
  /** The reply ends inside it, so it may have been cut off. */
  readonly isOpen?: boolean;
}

export const MAX_BLOCKS = 200;
export const tooManyBlocks = (): Refusal => new Refusal(`the reply has over ${MAX_BLOCKS} blocks or hunks`);

export const SEARCH_MARKER = /^\s*(?:<{3,} ?[Ss](?:EARCH|earch)|-{3,} ?SEARCH)>?\s*$/;
export const REPLACE_MARKER = /^\s*(?:>{3,} ?[Rr](?:EPLACE|eplace)|\+{3,} ?REPLACE)>?\s*`*$/;

export const PATCH_START = /^\*{3} Begin Patch\s*$/;

const FILE_TAG = /^\s*<file (?:path|name)=["']([^"']+)["'][^<>]*>(.*)$/;
const QUOTE = /^ {0,3}> ?/;
const FENCE = /^([ \t]*(?:(?:[-*]|\d+[.)]) +)?)(`{3,}(?!`)|~{3,}(?!~))([^`]*)$/;
const FENCE_AFTER_PROSE = /^([^`]*(?:`[^`]+`[^`]*){0,5}[:. ])(`{3,})([\w+#-]*)\s*$/;
const ONE_LINE_BLOCK = /^\s*```(?:(python|py|ts|js|go|rust|java) )?([^`]+)```\s*$/;
const MARKDOWN = /\b(?:markdown|md|mdx|rst)\b/i;
const STRING_TOKEN = /\\.|"""|'''|"(?:[^"\\]|\\.){0,500}"|'(?:[^'\\]|\\.){0,500}'|#|\/\/|\/\*|\*\//g;

/** The delimiter that ends the multi-line string or comment still open after this line. */
function openAfter(line: string, open: string | undefined): string | undefined {
  let closer = open;
  for (let from = 0; from < line.length; ) {
    if (closer) {
      const end = line.indexOf(closer, from);
      if (end < 0) return closer;
      [from, closer] = [end + closer.length, undefined];
    }
    STRING_TOKEN.lastIndex = from;
    const token = STRING_TOKEN.exec(line);
    if (!token || token[0] === "#" || token[0] === "//") break;
    from = STRING_TOKEN.lastIndex;
    if (token[0] === '"""' || token[0] === "'''") closer = token[0];
    if (token[0] === "/*" && line.slice(0, token.index).trim() === "") closer = "*/";
  }
  return closer;
}

/** The line that ends a block: its closing fence, the next block's opening fence, or the end of the reply. */
function endOfBlock(lines: readonly string[], first: number, marker: string, isMarkdown: boolean): number {
  let depth = 0;
  let open: string | undefined;
  let inReplacement = false;
  // Each is searched for once, or a run of fences would take quadratic time.
  const lastLines = new Map<string, number>();
  const comesAfter = (index: number, text: string): boolean => {
    if (!lastLines.has(text))
      lastLines.set(
        text,
        lines.findLastIndex((line) => line.includes(text)),
      );
    return index < (lastLines.get(text) ?? -1);
  };
  for (let index = first; index < lines.length; index++) {
    const line = lines[index] ?? "";
    if (SEARCH_MARKER.test(line) || inReplacement) {
      inReplacement = !REPLACE_MARKER.test(line);
      continue;
    }
    const [, prefix = "", fence = "", info = ""] = FENCE.exec(line) ?? [];
    if (!fence.startsWith(marker) || prefix.trim() !== "") {
      if (
        !open &&
        line.trimEnd().endsWith(marker) &&
        !/^\s*(?:#|\/\/|\*|[-+])/.test(line) &&
        line.split(marker).length === 2 &&
        !isMarkdown
      )
        return index;
      open = isMarkdown ? undefined : openAfter(line, open);
    } else if (isMarkdown) {
      const isIntroduced = /^\s*$|:$/.test(lines[index - 1] ?? "") && (lines[index + 1] ?? "").trim() !== "";
      const opens = info.trim() !== "" || (depth === 0 && isIntroduced && comesAfter(index, marker));
      depth += opens ? 1 : -1;
      if (depth < 0) return index;
    } else if (!open || !comesAfter(index, open)) return index;
  }
  return lines.length;
}

function dedented(lines: readonly string[], width: number): string[] {
  const fits = lines.every((line) => line.trim() === "" || indentOf(line).length >= width);
  return fits ? lines.map((line) => line.slice(width)) : [...lines];
}

/** Takes the marks off a block quote, in place, from the line where it opens a fence. */
function unquoteFence(lines: string[], first: number): void {
  if (!FENCE.test(lines[first]?.replace(QUOTE, "") ?? "")) return;
  for (let index = first; QUOTE.test(lines[index] ?? ""); index++)
    lines[index] = lines[index]?.replace(QUOTE, "") ?? "";
}

export function blocksOf(reply: string): Block[] {
  const lines = reply.split("\n");
  const blocks: Block[] = [];
  let lead: string[] = [];
  const add = (info: string, body: readonly string[], isFenced: boolean, isOpen = false): void => {
    if (blocks.length === MAX_BLOCKS) throw tooManyBlocks();
    blocks.push({ info, lines: body, lead, isFenced, isOpen });
    lead = [];
  };
  const closedAt = (from: number, closer: RegExp): number => {
    let at = from;
    while (at < lines.length && !closer.test(lines[at] ?? "")) at++;
    return at;
  };
  for (let index = 0; index < lines.length; index++) {
    unquoteFence(lines, index);
    const line = lines[index] ?? "";
    const [, taggedPath, afterTag = ""] = FILE_TAG.exec(line) ?? [];
    const oneLine = ONE_LINE_BLOCK.exec(line);
    const [, prefix = "", marker, info = ""] = FENCE.exec(line) ?? FENCE_AFTER_PROSE.exec(line) ?? [];
    if (oneLine) add(oneLine[1] ?? "", [oneLine[2]?.trim() ?? ""], true);
    else if (taggedPath) {
      lead.push(taggedPath);
      if (FENCE.test(lines[index + 1] || (lines[index + 2] ?? ""))) continue;
      const end = closedAt(index, /<\/file>\s*$/);
      const body = [afterTag, ...lines.slice(index + 1, end + 1)].join("\n").trimEnd();
      add("", body.replace(/^\s*\n|\n?<\/file>$/g, "").split("\n"), true, end === lines.length);
      index = end;
    } else if (SEARCH_MARKER.test(line) || PATCH_START.test(line)) {
      const end = closedAt(index, PATCH_START.test(line) ? /^\*{3} End Patch/ : REPLACE_MARKER);
      add("", lines.slice(index, end + 1), false);
      index = end;
    } else if (marker) {
      const isProse = /[a-z]/i.test(prefix);
      if (isProse) lead.push(prefix.trim());
      const isMarkdown =
        MARKDOWN.test(info) ||
        (/^(?:text|txt)?$/.test(info.trim()) && /\.md\W*(?:\(.*)?$/i.test(lead.at(-1)?.slice(-200) ?? ""));
      const end = endOfBlock(lines, index + 1, marker, isMarkdown);
      const last = lines[end] ?? "";
      const closing = FENCE.exec(last);
      const body = [
        ...lines.slice(index + 1, end),
        ...(closing ? [] : [last.slice(0, last.lastIndexOf(marker))]),
      ];
      const opensNext = /^\w/.test(closing?.[3] ?? "");
      // A block that was never closed may run on into prose, or into the next one's path.
      const isCode = languageOf(`.${extensionOfTag(info)}`) !== undefined;
      const isTrailer = (line: string): boolean =>
        line.trim() === "" || (isCode && end === lines.length && isProseLine(line));
      while (body.length > 0 && isTrailer(body.at(-1) ?? "")) body.pop();
      const nextLead =
        opensNext && /^\S{1,200}\.\w+\W*$|^[A-Z].*:$/.test(body.at(-1) ?? "") ? body.splice(-1) : [];
      if (body.length > 0 || !opensNext)
        add(info.trim(), dedented(body, isProse ? 0 : prefix.length), true, end === lines.length);
      lead.push(...nextLead);
      index = opensNext ? end - 1 : end;
    } else if (line.trim() !== "") lead.push(line.trim());
  }
  return blocks;
}
