import type { Node } from "web-tree-sitter";

/** The outer names that a statement refers to. Scopes are approximate: a name bound anywhere in a function is local to all of it. */
export interface References {
  readonly uses: ReadonlySet<string>;
  /** Those needed as soon as the statement runs, as opposed to inside a function's body. */
  readonly usesAtOnce: ReadonlySet<string>;
}

const NAMES = new Set([
  "identifier",
  "type_identifier",
  "package_identifier",
  "shorthand_property_identifier",
]);
const FUNCTIONS =
  /^(?:function_(?:definition|declaration|expression|item)|generator_function(?:_declaration)?|method_(?:definition|declaration)|arrow_function|lambda)$/;
const BINDS =
  /^(?:(?:lambda_|formal_)?parameters|typed_parameter|as_pattern_target):$|^(?:(?:typed_)?default_parameter|variable_declarator|named_expression|parameter_declaration|var_spec):name$|^(?:assignment|for_statement|for_in_clause|for_in_statement|short_var_declaration|range_clause):left$|_parameter:pattern$|^arrow_function:parameter$/;
const PASSES_BINDING_ON = /_pattern$|^(?:pattern_list|expression_list)$/;
const NOT_A_REFERENCE =
  /^(?:attribute:attribute|keyword_argument:name|\w+_(?:definition|declaration|item):name)$/;

/** Deeper code would overflow the stack. */
const MAX_DEPTH = 500;

interface Scope {
  readonly read: Set<string>;
  readonly bound: Set<string>;
}

export function referencesOf(statement: Node): References {
  const uses = new Set<string>();
  const usesAtOnce = new Set<string>();
  const cursor = statement.walk();
  let depth = 0;

  const visit = (
    parentType: string,
    isBinding: boolean,
    scope: Scope | undefined,
    isDeferred: boolean,
  ): void => {
    const type = cursor.nodeType;
    const place = `${parentType}:${cursor.currentFieldName ?? ""}`;
    const binds = BINDS.test(place) || (isBinding && PASSES_BINDING_ON.test(parentType));
    const defers = isDeferred || (place.endsWith(":body") && FUNCTIONS.test(parentType));
    if (NAMES.has(type) && !NOT_A_REFERENCE.test(place)) {
      const name = cursor.nodeText;
      if (parentType === "global_statement") uses.add(name);
      if (binds) scope?.bound.add(name);
      else (scope?.read ?? uses).add(name);
      if (!binds && !defers) usesAtOnce.add(name);
    }
    if (depth === MAX_DEPTH || !cursor.gotoFirstChild()) return;
    depth++;
    const own =
      !scope && FUNCTIONS.test(type) ? { read: new Set<string>(), bound: new Set<string>() } : undefined;
    do visit(type, binds, scope ?? own, defers);
    while (cursor.gotoNextSibling());
    cursor.gotoParent();
    depth--;
    for (const name of own?.read ?? []) if (!own?.bound.has(name)) uses.add(name);
  };

  try {
    visit("", false, undefined, false);
  } finally {
    cursor.delete();
  }
  return { uses: new Set([...uses, ...usesAtOnce]), usesAtOnce };
}
