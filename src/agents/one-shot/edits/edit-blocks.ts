import { languageOf } from "../../../repo/syntax.ts";
import { type Block, blocksOf, SEARCH_MARKER } from "./blocks.ts";
import { labelledPath } from "./labels.ts";
import { declares } from "./line-kinds.ts";
import { extensionOfTag } from "./tags.ts";
import { unfencedBlocks } from "./unfenced.ts";

/** Takes off a Markdown fence around the whole answer, and gives a path fenced on its own to the next block. */
function unwrapped(blocks: readonly Block[], defaultPath: string | undefined): Block[] {
  const isPathAlone = (block: Block | undefined): boolean =>
    block?.lines.length === 1 &&
    !labelledPath(block.lead.at(-1) ?? "") &&
    labelledPath(block.lines[0] ?? "") !== undefined;
  return blocks.flatMap((block, index) => {
    const previous = blocks[index - 1];
    if (isPathAlone(block)) return [];
    if (previous && isPathAlone(previous) && block.lead.length === 0)
      return [{ ...block, lead: previous.lines }];
    const isForMarkdown =
      /\.(?:mdx?|rst|txt)\b/i.test(`${block.info} ${block.lead.at(-1) ?? defaultPath} ${block.lines[0]}`) ||
      /\.md$/.test(defaultPath ?? "");
    const inner =
      /^(?:md)?$/.test(extensionOfTag(block.info)) && !isForMarkdown && !declares(block.lines[0] ?? "")
        ? blocksOf(block.lines.join("\n")).filter(({ isFenced }) => isFenced)
        : [];
    const isWrapper =
      inner.length > 0 && !inner[0]?.lead.some((line) => declares(line) || /SEARCH|"""/.test(line));
    return isWrapper
      ? inner.map((one, at) => (at === 0 ? { ...one, lead: [...block.lead, ...one.lead] } : one))
      : [block];
  });
}

/** Splits a block that holds several source files, each under a comment with its path. */
function byFile(block: Block): Block[] {
  const isLabel = (line: string): boolean =>
    /^(?:#|\/\/) /.test(line) && languageOf(labelledPath(line) ?? "") !== undefined;
  const outer = labelledPath(block.lead.at(-1) ?? "");
  if ((outer && !languageOf(outer)) || block.lines.some((line) => SEARCH_MARKER.test(line))) return [block];
  if (!outer && !isLabel(block.lines[0] ?? "")) return [block];
  const starts = [...block.lines.keys()].filter(
    (index) => index === 0 || (block.lines[index - 1] === "" && isLabel(block.lines[index] ?? "")),
  );
  return starts.map((start, index) => {
    const end = starts[index + 1];
    return { ...block, lead: index === 0 ? block.lead : [], lines: block.lines.slice(start, end && end - 1) };
  });
}

/** The blocks that may be edits, one for each file that they are for. */
export function editBlocksOf(reply: string, defaultPath: string | undefined): Block[] {
  const fenced = blocksOf(reply);
  // A stray closing fence after bare code makes an empty block; under a path, that is an empty file.
  const hasFences = fenced.some(({ lines, lead }) => lines.length > 0 || labelledPath(lead.at(-1) ?? ""));
  return hasFences
    ? unwrapped(fenced, defaultPath).flatMap(byFile)
    : unfencedBlocks(reply.replace(/^```[ \t]*$/gm, ""));
}
