import { Refusal } from "../../../repo/refusal.ts";
import type { Language } from "../../../repo/syntax.ts";
import { DIALECTS } from "./dialects.ts";
import { type Item, type Outline, outlineOf } from "./outline.ts";
import { withPlaceholdersAsComments } from "./placeholders.ts";
import { firstNewProblem } from "./syntax-errors.ts";

/** The parser's error recovery takes seconds on a longer line of a model repeating itself. */
const MAX_LINE_LENGTH = 10_000;
const MAX_NEW_CODE_LENGTH = 100_000;
/** The class put around lone members, which do not parse on their own. */
const WRAPPER = "LoneMembers__";
const IMPORT = /[ \t]*(?:(?:import\b[^;'"]{0,2000}(?:['"].*|;)|package .*|\/\/.*)?\n)/y;
const METHOD_START =
  /^[ \t]*(?:(?:public|private|protected|static|async|override|get|set) )*(?!(?:if|for|while|switch|catch|function)\b)[#*]?\w+(?:<.*>)?\((?:[^"'`]*\)(?::.*)? ?\{.*)?$/m;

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

async function asMembers(language: Language, code: string, fileText: string): Promise<Snippet> {
  const lines = [...code.matchAll(new RegExp(IMPORT, "gy"))].map(([line]) => line);
  const imports = lines.slice(0, lines.findLastIndex((line) => /^\s*\w/.test(line)) + 1).join("");
  const outline = await outlineOf(
    language,
    `${imports}class ${WRAPPER} {\n${code.slice(imports.length)}\n}`,
    fileText,
  );
  const members = outline.items.find(({ key }) => key === WRAPPER)?.members ?? [];
  const items = outline.items.flatMap((item) => (item.key === WRAPPER ? members : [item]));
  return { ...outline, items, loneMembers: new Set(members) };
}

export function checkNewCodeLength(length: number): void {
  if (length > MAX_NEW_CODE_LENGTH)
    throw new Refusal(
      `the reply has over ${MAX_NEW_CODE_LENGTH.toLocaleString("en-US")} characters of new code`,
    );
}

/** Parses a block's code. Problems that its file already has do not count. */
export async function readSnippet(
  language: Language,
  written: string,
  { text: fileText, problems: known }: Pick<Outline, "text" | "problems">,
): Promise<Snippet> {
  checkNewCodeLength(written.length - fileText.length);
  if (written.split("\n").some((line) => line.length > MAX_LINE_LENGTH)) {
    throw new Refusal(`the code has a line of over ${MAX_LINE_LENGTH.toLocaleString("en-US")} characters`);
  }
  const code = `${withPlaceholdersAsComments(withoutTranscript(written), language)}\n`;
  const plain: Snippet = { ...(await outlineOf(language, code, fileText)), loneMembers: new Set() };
  const { loneMethods } = DIALECTS[language];
  if (loneMethods === "parse") return plain;
  const parses = ({ problems }: Outline): boolean => !firstNewProblem(known, problems);
  const mayBeMembers =
    loneMethods === "only"
      ? !plain.items.some(({ kind }) => kind === "class")
      : plain.items.every(({ kind }) => kind === "statement" || kind === "import") && METHOD_START.test(code);
  if (parses(plain) && !mayBeMembers) return plain;
  const wrapped = await asMembers(language, code, fileText);
  return parses(wrapped) ? wrapped : plain;
}
