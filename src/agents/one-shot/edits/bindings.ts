import type { Node } from "web-tree-sitter";
import type { Span } from "../../../repo/definitions.ts";
import type { Language } from "../../../repo/syntax.ts";

/** One thing that an import statement brings in. */
export interface Binding extends Span {
  /** The name that code uses, or undefined for a wildcard or an import made for its effect. */
  readonly name: string | undefined;
  readonly module: string;
  /** As it is written in its list. */
  readonly text: string;
  /** A statement that imports it alone. */
  readonly statement: string;
  /** Bindings with the same value can stand in one comma-separated list. */
  readonly list: string | undefined;
}

function binding(
  node: Node,
  name: string | undefined,
  module: string,
  statement: string,
  list?: string,
): Binding {
  return { start: node.startIndex, end: node.endIndex, text: node.text, name, module, statement, list };
}

const fieldText = (node: Node, name: string): string | undefined => node.childForFieldName(name)?.text;

function pythonBindings(node: Node): Binding[] {
  const from = node.type === "future_import_statement" ? "__future__" : fieldText(node, "module_name");
  const names = node.childrenForFieldName("name");
  if (names.length === 0) return [binding(node, undefined, from ?? "", node.text)];
  return names.map((imported) => {
    const name = fieldText(imported, "alias") ?? imported.text.split(".")[0];
    if (from) return binding(imported, name, from, `from ${from} import ${imported.text}`, from);
    return binding(imported, name, fieldText(imported, "name") ?? imported.text, `import ${imported.text}`);
  });
}

function scriptBindings(node: Node): Binding[] {
  const source = node.childForFieldName("source")?.text ?? node.descendantsOfType("string")[0]?.text ?? "";
  const module = source.slice(1, -1);
  const end = node.text.endsWith(";") ? ";" : "";
  const keyword = /^(?:(?:import|export)(?: type\b)?|const|let|var)/.exec(node.text)?.[0] ?? "";
  const isRequire = /^(?:const|let|var)$/.test(keyword);
  const tail = isRequire
    ? ` = ${node.descendantsOfType("variable_declarator")[0]?.childForFieldName("value")?.text}${end}`
    : ` ${node.text.slice(node.text.lastIndexOf("from", node.text.indexOf(source)))}`;
  const listed = node
    .descendantsOfType([
      "import_specifier",
      "export_specifier",
      "shorthand_property_identifier_pattern",
      "pair_pattern",
    ])
    .map((item) => {
      const name =
        fieldText(item, "alias") ?? fieldText(item, "name") ?? fieldText(item, "value") ?? item.text;
      return binding(
        item,
        keyword.startsWith("export") ? undefined : name,
        module,
        `${keyword} { ${item.text} }${tail}`,
        `${keyword} ${module}`,
      );
    });
  const clause = node.namedChildren.find((child) => child.type === "import_clause");
  const whole = (clause?.namedChildren ?? [])
    .filter((child) => child.type === "identifier" || child.type === "namespace_import")
    .map((item) => binding(item, item.text.split(" ").at(-1), module, `${keyword} ${item.text}${tail}`));
  const name = /^\w+ (\w+) ?=/.exec(node.text)?.[1];
  return whole.length + listed.length > 0 ? [...whole, ...listed] : [binding(node, name, module, node.text)];
}

function goBindings(node: Node): Binding[] {
  return node.descendantsOfType("import_spec").map((spec) => {
    const module = fieldText(spec, "path")?.slice(1, -1) ?? "";
    const name =
      fieldText(spec, "name") ??
      module
        .replace(/[/.]v\d+$/, "")
        .split("/")
        .at(-1);
    return binding(spec, name === "_" || name === "." ? undefined : name, module, `import ${spec.text}`);
  });
}

function rustBindings(node: Node, prefix: string, keyword: string): Binding[] {
  if (node.type === "use_list")
    return node.namedChildren
      .filter((item) => !item.type.endsWith("comment"))
      .flatMap((item) => rustBindings(item, prefix, keyword));
  const list = node.childForFieldName("list");
  if (list) return rustBindings(list, `${prefix}${fieldText(node, "path") ?? ""}::`, keyword);
  const path = `${prefix}${node.text}`.replace(/::self\b/, "");
  const name = /\b\w+$/.exec(path)?.[0];
  return [binding(node, name === "_" ? undefined : name, path, `${keyword} ${path};`)];
}

function pathBinding(node: Node): Binding[] {
  const path = node.text.replace(/^import (?:static )?|;$/g, "");
  return [binding(node, /\b(\w+);$/.exec(node.text)?.[1], path, node.text)];
}

function useBindings(node: Node): Binding[] {
  const argument = node.childForFieldName("argument");
  return argument
    ? rustBindings(argument, "", node.text.slice(0, argument.startIndex - node.startIndex).trim())
    : pathBinding(node);
}

const READERS: Readonly<Record<Language, (node: Node) => Binding[]>> = {
  python: pythonBindings,
  typescript: scriptBindings,
  tsx: scriptBindings,
  javascript: scriptBindings,
  go: goBindings,
  rust: useBindings,
  java: pathBinding,
};

export const bindingsOf = (node: Node, language: Language): Binding[] => READERS[language](node);
