import { createRequire } from "node:module";
import type { Node, Parser, Tree } from "web-tree-sitter";
import { Refusal } from "./refusal.ts";

export type Language = "python" | "typescript" | "tsx" | "javascript" | "go" | "rust" | "java";

const LANGUAGE_BY_EXTENSION = new Map<string, Language>([
  ["py", "python"],
  ["pyi", "python"],
  ["ts", "typescript"],
  ["mts", "typescript"],
  ["cts", "typescript"],
  ["tsx", "tsx"],
  ["js", "javascript"],
  ["jsx", "javascript"],
  ["mjs", "javascript"],
  ["cjs", "javascript"],
  ["go", "go"],
  ["rs", "rust"],
  ["java", "java"],
]);

export function languageOf(path: string): Language | undefined {
  const dot = path.lastIndexOf(".");
  return dot < 0 ? undefined : LANGUAGE_BY_EXTENSION.get(path.slice(dot + 1).toLowerCase());
}

/** Whether a file's top level runs from top to bottom, and may hold plain statements. */
export const isScripted = (language: Language): boolean => !/^(?:go|rust|java)$/.test(language);

let runtime: Promise<typeof import("web-tree-sitter")> | undefined;
const parsers = new Map<Language, Promise<Parser>>();

async function loadParser(language: Language): Promise<Parser> {
  runtime ??= import("web-tree-sitter").then(async (treeSitter) => {
    await treeSitter.Parser.init();
    return treeSitter;
  });
  const treeSitter = await runtime;
  const grammarPath = createRequire(import.meta.url).resolve(
    `@vscode/tree-sitter-wasm/wasm/tree-sitter-${language}.wasm`,
  );
  const grammar = await treeSitter.Language.load(grammarPath);
  return new treeSitter.Parser().setLanguage(grammar);
}

const CHUNK_LENGTH = 256;
/** Each is a hundred operations of the parser. */
const MAX_STEPS_IN_ERROR = 10;

/**
 * On some repeated text the grammars look ahead from every line to the end, which takes quadratic time. Counting what
 * they read stops that at the same point on every machine. Recovering from many errors is as slow, so the tree of
 * such a text ends early.
 */
function parseWithinLimit(parser: Parser, text: string): Tree {
  let left = Math.min(100 * text.length, 5_000_000) + 20 * text.length + 100_000;
  let isParsing = true;
  // Dense code takes a step for about 25 characters.
  let stepsLeft = 100 + text.length / 15;
  let errorsLeft = MAX_STEPS_IN_ERROR;
  const read = (index: number): string => {
    if (!isParsing) return text.slice(index);
    left -= CHUNK_LENGTH;
    const end = index + CHUNK_LENGTH;
    return left < 0 || errorsLeft < 0
      ? ""
      : text.slice(index, end + Number((text.codePointAt(end - 1) ?? 0) > 0xffff));
  };
  const tree = parser.parse(read, null, {
    progressCallback({ hasError }) {
      if (hasError) errorsLeft--;
      return --stepsLeft < 0;
    },
  });
  isParsing = false;
  if (tree && left >= 0) return tree;
  parser.reset();
  tree?.delete();
  throw new Refusal("the code repeats itself too much to be parsed");
}

/**
 * Parses the text and lends its tree to `read`. The tree is freed afterwards, so the result must hold no
 * nodes. A node's `startIndex` and `endIndex` are string offsets into `text`. A model's text `isLimited`.
 */
export async function withTree<T>(
  language: Language,
  text: string,
  read: (root: Node) => T,
  isLimited = false,
): Promise<T> {
  const loading = parsers.get(language) ?? loadParser(language);
  parsers.set(language, loading);
  const parser = await loading;
  const tree = isLimited ? parseWithinLimit(parser, text) : parser.parse(text);
  if (!tree) throw new Error(`The ${language} parser gave no tree.`);
  try {
    return read(tree.rootNode);
  } finally {
    tree.delete();
  }
}
