import type { Node } from "web-tree-sitter";
import type { Language } from "../../../repo/syntax.ts";
import { DIALECTS } from "./dialects.ts";
import { indentOf } from "./splice.ts";

export interface SyntaxProblem {
  /** From 1. */
  readonly line: number;
  /** That line, trimmed: it identifies the problem after an edit has moved it. */
  readonly text: string;
}

function brokenNodes(root: Node): Node[] {
  const broken: Node[] = [];
  const pending = root.hasError ? [root] : [];
  for (let node = pending.pop(); node; node = pending.pop()) {
    const inner = node.children.filter((child) => child.hasError || child.isMissing);
    if (node.isError || inner.length === 0) broken.push(node);
    for (const child of inner) pending.push(child);
  }
  return broken;
}

/** The grammar accepts an empty block and uneven indentation, which would silently move lines out of a function. */
function misindented(root: Node, lines: readonly string[]): Node[] {
  return [root, ...root.descendantsOfType("block")].flatMap((block) => {
    const statements = block.namedChildren.filter((child) => !child.isExtra);
    if (statements.length === 0) return block === root ? [] : [block];
    const indentAt = (node: Node): string => indentOf(lines[node.startPosition.row] ?? "");
    const opening = statements.filter((node) => indentAt(node).length === node.startPosition.column);
    return opening.filter((node, index) => {
      const previous = opening[index - 1];
      if (block !== root) return previous !== undefined && indentAt(previous) !== indentAt(node);
      // A reply may give a method, still indented, below its imports.
      if (node.type.endsWith("_definition")) return false;
      return (
        node.type === "return_statement" ||
        (previous !== undefined && indentAt(node) !== "" && indentAt(previous) !== indentAt(node))
      );
    });
  });
}

export function syntaxProblems(root: Node, text: string, language: Language): SyntaxProblem[] {
  const lines = text.split("\n");
  const nodes = [...brokenNodes(root), ...(DIALECTS[language].isIndented ? misindented(root, lines) : [])];
  const rows = nodes.map((node) => node.startPosition.row).sort((a, b) => a - b);
  const problems = rows.map((row) => ({ line: row + 1, text: lines[row]?.trim() ?? "" }));
  const unread = text.slice(root.endIndex).trim();
  return unread === "" || !root.hasError
    ? problems
    : [...problems, { line: root.endPosition.row + 1, text: unread }];
}

/** The first problem that the file did not have already. The grammars lag behind the languages, so valid files have some. */
export function firstNewProblem(
  before: readonly SyntaxProblem[],
  after: readonly SyntaxProblem[],
): SyntaxProblem | undefined {
  const known = new Set(before.map(({ text }) => text));
  return after.find(({ text }) => !known.has(text)) ?? after[before.length];
}
