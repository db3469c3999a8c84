import { structuredPatch } from "diff";

export interface Replacement {
  readonly old: string;
  readonly new: string;
}

const CONTEXT_LINES = [0, 1, 3, 10, 30];
const MAX_EDITED_LINES = 5000;

/** One side of a hunk. A line that starts with a backslash says that the one before has no line end. */
function sideOf(lines: readonly string[], otherSide: "+" | "-"): string {
  return lines
    .map((line, at) =>
      line[0] === otherSide || line[0] === "\\"
        ? ""
        : line.slice(1) + (lines[at + 1]?.[0] === "\\" ? "" : "\n"),
    )
    .join("");
}

/** Replacements that turn one text into another, each quoting only as much as makes it unique. Undefined if there are none. */
export function replacementsBetween(before: string, after: string): Replacement[] | undefined {
  for (const context of CONTEXT_LINES) {
    const patch = structuredPatch("", "", before, after, "", "", {
      context,
      maxEditLength: MAX_EDITED_LINES,
    });
    if (!patch) return undefined;
    const replacements = patch.hunks.map(({ lines }) => ({
      old: sideOf(lines, "+"),
      new: sideOf(lines, "-"),
    }));
    let text: string | undefined = before;
    for (const { old, new: replacement } of replacements) {
      const isUnique: boolean = old !== "" && text?.indexOf(old) === text?.lastIndexOf(old);
      text = isUnique ? text?.replace(old, () => replacement) : undefined;
    }
    if (text === after) return replacements;
  }
  return undefined;
}
