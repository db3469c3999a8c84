import { Refusal } from "../../../repo/refusal.ts";
import type { Language } from "../../../repo/syntax.ts";
import { type Item, type Outline, outlineOf } from "./outline.ts";
import { withPlaceholdersAsComments } from "./placeholders.ts";
import { firstNewProblem, type SyntaxProblem } from "./syntax-errors.ts";

/** The parser's error recovery takes seconds on a longer line of a model repeating itself. */
const MAX_LINE_LENGTH = 10_000;
/** The class put around lone members, which do not parse on their own. */
const WRAPPER = "LoneMembers__";
const IMPORTS = /^(?:\s*(?:import\b[^;'"]*(?:['"].*|;)|package .*|\/\/.*)\n)*/;
const METHOD_START =
  /^\s*(?:(?:public|private|protected|static|async|override|get|set) )*(?!(?:if|for|while|switch|catch|function)\b)[#*]?\w+(?:<.*>)?\((?:[^"'`]*\)(?::.*)? ?\{.*)?$/m;

/** The code of a block. */
export interface Snippet extends Outline {
  /** The items that were given without their class, and parse only inside one. */
  readonly loneMembers: ReadonlySet<Item>;
}

function withoutTranscript(code: string): string {
  const prompt = code.search(/^(?:>>> |\$ \w)/m);
  const isInString = code.slice(0, prompt).split(/"""|'''|`/).length % 2 === 0;
  return prompt < 0 || isInString ? code : code.slice(0, prompt);
}

async function asMembers(language: Language, code: string): Promise<Snippet> {
  const imports = IMPORTS.exec(code)?.[0].replace(/(?:^\s*\/\/.*\n)+(?![\s\S])/m, "") ?? "";
  const outline = await outlineOf(language, `${imports}class ${WRAPPER} {\n${code.slice(imports.length)}\n}`);
  const members = outline.items.find(({ key }) => key === WRAPPER)?.members ?? [];
  const items = outline.items.flatMap((item) => (item.key === WRAPPER ? members : [item]));
  return { ...outline, items, loneMembers: new Set(members) };
}

/** Parses a block's code. `known` are the problems that its file already has. */
export async function readSnippet(
  language: Language,
  written: string,
  known: readonly SyntaxProblem[],
): Promise<Snippet> {
  if (written.split("\n").some((line) => line.length > MAX_LINE_LENGTH)) {
    throw new Refusal(`the code has a line of over ${MAX_LINE_LENGTH.toLocaleString("en-US")} characters`);
  }
  const code = `${withPlaceholdersAsComments(withoutTranscript(written), language)}\n`;
  const plain: Snippet = { ...(await outlineOf(language, code)), loneMembers: new Set() };
  if (language === "python" || language === "go" || language === "rust") return plain;
  const parses = ({ problems }: Outline): boolean => !firstNewProblem(known, problems);
  const mayBeMembers =
    language === "java"
      ? !plain.items.some(({ kind }) => kind === "class")
      : plain.items.every(({ kind }) => kind === "statement" || kind === "import") && METHOD_START.test(code);
  if (parses(plain) && !mayBeMembers) return plain;
  const wrapped = await asMembers(language, code);
  return parses(wrapped) ? wrapped : plain;
}
