import type { Node } from "web-tree-sitter";
import type { Language } from "../../../repo/syntax.ts";

/** What merging must know of a language, beyond its grammar. */
export interface Dialect {
  /** Indentation makes the blocks, `...` is a body, and a docstring is a statement. */
  readonly isIndented: boolean;
  /** Between two top-level definitions. */
  readonly gap: string;
  /** The names of one declaration stand on a line each, and not between commas. */
  readonly groupsByLine: boolean;
  /** Whether a method parses on its own, may be read as a call without its class, or never stands outside one. */
  readonly loneMethods: "parse" | "ambiguous" | "only";
  /** How code names a member of its own class. */
  readonly memberUse: RegExp;
  /** A function that names its own type belongs to that type. */
  readonly ownType?: RegExp;
  /** An import that nothing uses does not compile. */
  readonly refusesUnusedImports: boolean;
  /** Opens a list of imports with one on each line. */
  readonly importBlock?: RegExp;
  /** `import os` and `import os.path` bind one name and do not clash. */
  readonly importsSubmodules: boolean;
  /** A plain comment that opens with a definition's name documents it. */
  readonly documentsByName: boolean;
  /** What tells apart definitions of one name: a setter from its getter, a method from its overloads. */
  variantOf(node: Node, code: string): string;
}

function byParameterTypes(node: Node): string {
  const parameters = node
    .childForFieldName("parameters")
    ?.namedChildren.filter(({ type }) => type.endsWith("parameter"));
  const types = parameters?.map((one) => (one.childForFieldName("type")?.text ?? "...").replace(/\s+/g, ""));
  return types ? `(${types.join()})` : "";
}

const byConfiguration = (_: Node, code: string): string =>
  ` ${/^(?:#\[cfg\(.*|macro_rules)/.exec(code)?.[0].replace("#[cfg(test)]", "") ?? ""}`.trimEnd();

const byModifiers = (node: Node): string =>
  node.type === "method_definition"
    ? node.children.map(({ type }) => (/^(?:set|static)$/.test(type) ? ` ${type}` : "")).join("")
    : "";

function byDecorators(node: Node, code: string): string {
  const decorators = node.namedChildren
    .filter((child) => child.type === "decorator")
    .map(({ text }) => text)
    .join("\n");
  const registered = /\.register\b.*/.exec(decorators)?.[0];
  return registered && /def _\(/.test(code)
    ? `${registered}${/def _\(.*/.exec(code)?.[0]}`
    : (/\.(?:setter|deleter)\b/.exec(decorators)?.[0] ?? "");
}

const SCRIPT: Dialect = {
  isIndented: false,
  gap: "\n\n",
  groupsByLine: false,
  loneMethods: "ambiguous",
  memberUse: /(?<=\.|::)#?\w+/g,
  refusesUnusedImports: false,
  importsSubmodules: false,
  documentsByName: false,
  variantOf: byModifiers,
};

export const DIALECTS: Readonly<Record<Language, Dialect>> = {
  javascript: SCRIPT,
  typescript: SCRIPT,
  tsx: SCRIPT,
  python: {
    ...SCRIPT,
    isIndented: true,
    gap: "\n\n\n",
    loneMethods: "parse",
    importsSubmodules: true,
    variantOf: byDecorators,
  },
  go: {
    ...SCRIPT,
    groupsByLine: true,
    loneMethods: "parse",
    refusesUnusedImports: true,
    importBlock: /^import\s*\(\s*\n/,
    documentsByName: true,
  },
  rust: { ...SCRIPT, loneMethods: "parse", ownType: /\bSelf\b/, variantOf: byConfiguration },
  java: { ...SCRIPT, loneMethods: "only", memberUse: /\w+/g, variantOf: byParameterTypes },
};
