import type { Block } from "./blocks.ts";
import { labelledPath } from "./labels.ts";
import { declares, isProseLine } from "./line-kinds.ts";

const DIFF_START = /^(?:diff --git |--- \S|@@ )/;

/** The code in a reply that has no fences: each run from a declaration to the next sentence or path. */
export function unfencedBlocks(reply: string): Block[] {
  const blocks: Block[] = [];
  let lead: string[] = [];
  let code: string[] | undefined;
  let inString = false;
  for (const line of reply.split("\n")) {
    const inline = /^`([^`]+)`\.?$/.exec(line.trim())?.[1] ?? line;
    if (
      code &&
      !inString &&
      (isProseLine(line) ||
        (/^\S/.test(line) && labelledPath(line) && !DIFF_START.test(line) && !/^[+)}\]]/.test(line)))
    )
      code = undefined;
    if (!code && (declares(inline) || DIFF_START.test(line))) {
      code = [];
      blocks.push({ info: "", lines: code, lead, isFenced: false });
      lead = [];
    }
    if (code) code.push(inString ? line : inline);
    else if (line.trim() !== "") lead.push(line.trim());
    if (code && line.split(/"""|'''/).length % 2 === 0) inString = !inString;
  }
  return blocks;
}
