import type { RepoFile } from "../../repo/snapshot.ts";
import { languageOf } from "../../repo/syntax.ts";
import { byIdentity } from "./memo.ts";
import { type Bag, bagOf, countIn, type Term, termOf, termsOfWord } from "./terms.ts";

export type Role = "source" | "test" | "docs" | "other";

/** What ranking needs of every file. It is made without parsing, which only the best files get. */
export interface FileIndex {
  readonly file: RepoFile;
  readonly role: Role;
  readonly words: Bag;
  readonly pathWords: Bag;
  /** The file's name as one term; for an `__init__.py`, its folder's. */
  readonly fileName: Term | undefined;
  /** The words in the names that it defines. */
  readonly nameWords: Bag;
  /** Those names as they are spelled. */
  readonly names: Bag;
}

const UNPARSED_SOURCE = /\.(c|h|cc|cpp|hpp|cs|rb|php|kt|swift|scala|pyx|lua|dart|exs?|vue|svelte|sh|sql)$/;
/** A package's own `test` folder holds helpers that it ships, so that name counts only near the top. */
const TEST_FOLDER = /(^|\/)(tests|__tests__|testdata)\/|(^|(^|\/)src\/)(test|testing|spec)\//;
const TEST_FILE = /(^|\/)(test_[^/]*|tests\.py|conftest\.py)$|[._](test|spec)\.\w+$|Tests?\.java$/;
const DOCS = /^(docs?|examples?|tutorials?|galleries|samples?)\/|\.(md|mdx|rst|txt|adoc)$/;
const NOT_OURS =
  /(^|\/)(_?vendor(ed)?|third_party|extern(als)?|site-packages)\/|^(dist|build|benchmarks?)\/|\.min\.js$/;

const isCode = (path: string): boolean => languageOf(path) !== undefined || UNPARSED_SOURCE.test(path);

function roleOf(path: string): Role {
  if (TEST_FOLDER.test(path) || TEST_FILE.test(path)) return "test";
  if (DOCS.test(path)) return "docs";
  return isCode(path) && !NOT_OURS.test(path) ? "source" : "other";
}

const DEFINING_LINES = [
  // A keyword, after any modifiers: most definitions in most languages.
  /^[ \t]{0,16}(?:[a-z()]{1,12} ){0,4}(?:def|class|function\*?|func|fn|struct|enum|trait|interface|type|record) (?:\([^)\n]{0,80}\) )?([A-Za-z_]\w*)/gm,
  // Top-level variables, and constants at any depth.
  /^(?:(?:export|pub|const|let|var|static) ){0,3}([A-Za-z_]\w{0,80})(?::[^=\n]{1,80}| )?=(?!=)/gm,
  /^[ \t]{1,16}(?:[\w<>[\]]{1,40} ){0,5}([A-Z][A-Z\d_]{2,80}) {1,40}=(?!=)/gm,
  // Methods that have no keyword: Java, TypeScript, JavaScript.
  /^[ \t]{1,16}(?:[\w<>[\],]{1,40} ){0,5}(?!(?:if|for|while|switch|catch|function)\()([A-Za-z_]\w{0,80})\([^\n]{0,200}\{$/gm,
];

/** The names that a text appears to define. Fast and approximate; the parser has the last word. */
export function definedNames(text: string): string[] {
  return DEFINING_LINES.flatMap((line) => [...text.matchAll(line)].map((match) => match[1] ?? ""));
}

export const indexOf = byIdentity((file: RepoFile): FileIndex => {
  const names = isCode(file.path) ? definedNames(file.text) : [];
  const module = file.path.replace(/(\/__init__)?\.\w+$/, "");
  return {
    file,
    role: roleOf(file.path),
    words: bagOf(file.text),
    pathWords: bagOf(module),
    fileName: termsOfWord(module.slice(module.lastIndexOf("/") + 1))[0],
    nameWords: bagOf(names.join(" ")),
    names: new Int32Array(names.map(termOf)).sort(),
  };
});

export function definersOf(name: string, files: readonly FileIndex[]): FileIndex[] {
  const term = termOf(name);
  return files.filter(({ names }) => countIn(names, term) > 0);
}
