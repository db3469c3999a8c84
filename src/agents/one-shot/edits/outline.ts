import type { Node } from "web-tree-sitter";
import { type DefinitionKind, declarationOf } from "../../../repo/declarations.ts";
import {
  type Definition,
  definitionsOf,
  type Span,
  statementsOf,
  trimmedEnd,
} from "../../../repo/definitions.ts";
import { Refusal } from "../../../repo/refusal.ts";
import { type Language, withTree } from "../../../repo/syntax.ts";
import { type Binding, bindingsOf } from "./bindings.ts";
import { DIALECTS } from "./dialects.ts";
import { type References, referencesOf } from "./references.ts";
import { indentOf, lineStart, withoutSpaces } from "./splice.ts";
import { type SyntaxProblem, syntaxProblems } from "./syntax-errors.ts";

/** One statement of a file or a class. Its span runs from the comments above it to its last character. */
export interface Item extends Span, References {
  readonly kind: DefinitionKind | "header" | "main" | "exports" | "statement";
  /** Items with the same key replace one another. */
  readonly key: string;
  readonly names: readonly string[];
  readonly codeStart: number;
  /** Its text without the comments above it. */
  readonly code: string;
  readonly indent: string;
  readonly body: Span | undefined;
  readonly members: readonly Item[];
  readonly bindings: readonly Binding[];
  /** Each declaration in `const a = 1, b = 2` or in a Go group. */
  readonly parts: readonly (Span & { readonly name: string })[];
  /** One of several signatures of the same function. */
  readonly isOverload: boolean;
}

export interface Outline {
  readonly text: string;
  readonly language: Language;
  readonly items: readonly Item[];
  readonly comments: readonly Span[];
  /** Strings of several lines, whose indentation is part of their value. */
  readonly longStrings: readonly Span[];
  readonly problems: readonly SyntaxProblem[];
}

const MAX_STATEMENTS = 1000;
const MAX_NODES = 40_000;
const HEADERS = /^(?:package_clause|package_declaration|hash_bang_line|inner_attribute_item)$/;
const PARTS = ["variable_declarator", "const_spec", "var_spec", "type_spec", "type_alias"];
const MAIN_GUARD =
  /^if\W+(?:__name__ *==|["']?__main__["'] *==|require\.main ===|import\.meta\.(?:main|url))/;

const spanOf = (node: Node): Span => ({
  start: node.startIndex,
  end: trimmedEnd(node),
});

function codeOf(block: Node): Node[] {
  return statementsOf(block).filter(
    (child) => !/comment$|^(?:decorator|attribute_item|empty_statement|line_continuation)$/.test(child.type),
  );
}

/** A statement that declares nothing is known by how it starts: `test("name"`, `TABLE["key"] =`, `try: import x`. */
function otherItem(node: Node, code: string, isFirst: boolean): Pick<Item, "kind" | "key" | "names"> {
  const isText = node.type === "expression_statement" && node.firstNamedChild?.type === "string";
  if (HEADERS.test(node.type) || (isText && isFirst)) return { kind: "header", key: node.type, names: [] };
  if (MAIN_GUARD.test(code)) return { kind: "main", key: "main guard", names: [] };
  if (node.type === "export_statement")
    return { kind: "exports", key: /^export (?:type )?./.exec(code)?.[0] ?? code, names: [] };
  const isConditional = node.type === "try_statement" || node.type === "if_statement";
  const inner = isConditional
    ? node.namedChildren
        .filter(({ type }) => type === "block")
        .flatMap(codeOf)
        .map(declarationOf)
    : [];
  const names = inner.every((one) => one) ? inner.flatMap((one) => one?.names ?? []) : [];
  const opening = /^[\w.]+(?:\(\s*(["'`]).*?\1(?=\s*,)|\[.*?\](?= *=[^=]))/.exec(code.slice(0, 300))?.[0];
  return {
    kind: "statement",
    key: names.length > 0 ? `conditional ${names[0]}` : withoutSpaces(opening ?? code).replaceAll("'", '"'),
    names,
  };
}

function partsOf(node: Node): Item["parts"] {
  const holder =
    node.childForFieldName("declaration") ??
    node.namedChildren.find(({ type }) => type.endsWith("_spec_list")) ??
    node;
  return holder.namedChildren
    .filter(({ type }) => PARTS.includes(type))
    .map((part) => ({ ...spanOf(part), name: part.childForFieldName("name")?.text ?? "" }));
}

function itemsOf(block: Node, definitions: readonly Definition[], text: string, language: Language): Item[] {
  let next = 0;
  return codeOf(block).map((node, index) => {
    const definition =
      (definitions[next]?.start ?? text.length) <= node.startIndex ? definitions[next++] : undefined;
    const { start, end } = definition ?? spanOf(node);
    const codeStart = definition?.codeStart ?? start;
    const code = text.slice(codeStart, end);
    const isOverload =
      /^(?:export )?(?:declare )?function.*[^}]$/s.test(code) ||
      node.type === "method_signature" ||
      (node.type === "decorated_definition" && /^@(?:\w+\.)?overload\b/.test(code));
    const body = definition?.kind === "class" ? declarationOf(node)?.body : undefined;
    const identity = definition
      ? {
          kind: definition.kind,
          names: definition.names,
          key: `${definition.name}${DIALECTS[language].variantOf(node, code)}${isOverload ? " overload" : ""}`,
        }
      : otherItem(node, code, index === 0);
    return {
      ...identity,
      ...referencesOf(node),
      start,
      codeStart,
      end,
      code,
      isOverload,
      indent: indentOf(text.slice(lineStart(text, codeStart), codeStart)),
      body: definition?.body,
      members: body && definition ? itemsOf(body, definition.members, text, language) : [],
      bindings: definition?.kind === "import" ? bindingsOf(node, language) : [],
      parts: partsOf(node),
    };
  });
}

/** Merging compares statements with one another, so a block may hold only so many more than its file has lines. */
function checkSize(root: Node, known: string): void {
  const bodies =
    root.namedChildCount > MAX_STATEMENTS ? [] : root.namedChildren.map((node) => declarationOf(node)?.body);
  const count = bodies.reduce((sum, body) => sum + (body?.namedChildCount ?? 0), root.namedChildCount);
  if (count > MAX_STATEMENTS + known.split("\n").length || root.descendantCount > MAX_NODES + known.length)
    throw new Refusal("the block has too many statements to merge; SEARCH/REPLACE has no such limit");
}

/** `known` is the text of the file that a block is for. Without it, the text is no model's, and has no limits. */
export function outlineOf(language: Language, text: string, known?: string): Promise<Outline> {
  return withTree(
    language,
    text,
    (root) => {
      if (known !== undefined) checkSize(root, known);
      const isDocstring = (node: Node): boolean =>
        DIALECTS[language].isIndented && node.parent?.type === "expression_statement";
      const strings = root.descendantsOfType([
        "string",
        "template_string",
        "raw_string_literal",
        "string_literal",
      ]);
      return {
        text,
        language,
        items: itemsOf(root, definitionsOf(root), text, language),
        comments: root.descendantsOfType(["comment", "line_comment", "block_comment"]).map(spanOf),
        longStrings: strings
          .filter((node) => node.startPosition.row < node.endPosition.row && !isDocstring(node))
          .map(spanOf),
        problems: syntaxProblems(root, text, language),
      };
    },
    known !== undefined,
  );
}

/** A span of the outline's text, moved from one indentation to another. Its first line is left bare. */
export function reindented(
  { text, longStrings }: Outline,
  { start, end }: Span,
  from: string,
  to: string,
): string {
  if (from === to) return text.slice(start, end);
  const strings = longStrings.filter((string) => string.end > start && string.start < end);
  return text.slice(start, end).replace(/\n([ \t]*)(?=\S)/g, (written, indent: string, offset: number) => {
    const inString = strings.some((string) => string.start < start + offset && start + offset < string.end);
    return inString || !indent.startsWith(from) ? written : `\n${to}${indent.slice(from.length)}`;
  });
}

/** Remembers what was worked out from a list of items, which a merge would otherwise do again for each given one. */
export function perList<T>(compute: (items: readonly Item[]) => T): (items: readonly Item[]) => T {
  const known = new WeakMap<readonly Item[], T>();
  return (items) => known.get(items) ?? (known.set(items, compute(items)).get(items) as T);
}

const labelsOf = ({ key, names }: Item): string[] => [key.startsWith("impl ") ? "impl" : key, ...names];

const placesByLabel = perList((items) => {
  const places = new Map<string, number[]>();
  for (const [place, item] of items.entries())
    for (const label of labelsOf(item))
      places
        .set(label, places.get(label) ?? [])
        .get(label)
        ?.push(place);
  return places;
});

/** Those of `items` that share a key or a name with `item`, in their order. */
export function namesakesOf(item: Item, items: readonly Item[]): Item[] {
  const places = new Set(labelsOf(item).flatMap((label) => placesByLabel(items).get(label) ?? []));
  return [...places].sort((a, b) => a - b).flatMap((place) => items[place] ?? []);
}
