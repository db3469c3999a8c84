import { Refusal } from "../../../repo/refusal.ts";
import type { Binding } from "./bindings.ts";
import { DIALECTS } from "./dialects.ts";
import { type Item, type Outline, outlineOf } from "./outline.ts";
import {
  indentOf,
  insertion,
  lineEnd,
  lineStart,
  removal,
  type Splice,
  spliced,
  withoutSpaces,
} from "./splice.ts";

const MAX_NEW_IMPORTS = 50;

const plainStatement = ({ statement }: Binding): string =>
  withoutSpaces(statement).replaceAll("'", '"').replace(/;$/, "");

function dropBinding({ text }: Outline, owner: Item, binding: Binding): Splice {
  if (owner.bindings.length === 1) return removal(text, { start: owner.codeStart, end: owner.end });
  const commaAfter = /^\s*, ?/.exec(text.slice(binding.end, owner.end))?.[0] ?? "";
  const commaBefore = commaAfter ? "" : (/, ?$/.exec(text.slice(owner.codeStart, binding.start))?.[0] ?? "");
  return removal(text, { start: binding.start - commaBefore.length, end: binding.end + commaAfter.length });
}

/** Adds lines below the file's opening imports; with none, below its docstring, package line or opening comment. */
function addStatement(file: Outline, statement: string, isFuture: boolean): Splice {
  const isOpening = ({ kind, code }: Item): boolean =>
    kind === "header" || (kind === "import" && (!isFuture || code.includes("__future__")));
  const firstCode = file.items.findIndex((item) => !isOpening(item));
  const last = (firstCode < 0 ? file.items : file.items.slice(0, firstCode)).at(-1);
  if (last)
    return insertion(lineEnd(file.text, last.end), `\n${last.kind === "header" ? "\n" : ""}${statement}`);
  const first = file.items[0];
  return insertion(
    lineStart(file.text, first?.start ?? file.text.length),
    `${statement}\n${first?.kind === "import" ? "" : "\n"}`,
  );
}

function addToList(file: Outline, binding: Binding): Splice | undefined {
  const { importBlock } = DIALECTS[file.language];
  const owner = file.items.findLast((item) =>
    importBlock ? importBlock.test(item.code) : binding.list && item.bindings.at(-1)?.list === binding.list,
  );
  const last = owner?.bindings.at(-1);
  if (!last) return undefined;
  const before = file.text.slice(lineStart(file.text, last.start), last.start);
  if (importBlock) return insertion(lineEnd(file.text, last.end), `\n${indentOf(before)}${binding.text}`);
  return insertion(last.end, before.trim() === "" ? `,\n${before}${binding.text}` : `, ${binding.text}`);
}

function rivalOf(file: Outline, binding: Binding): Splice | undefined {
  const clashes = (other: Binding): boolean =>
    binding.name !== undefined &&
    other.name === binding.name &&
    !(
      DIALECTS[file.language].importsSubmodules &&
      !other.list &&
      !binding.list &&
      !/ as /.test(other.text)
    ) &&
    !other.statement.startsWith("import static");
  const owner = file.items.find(({ bindings }) => bindings.some(clashes));
  const rival = owner?.bindings.find(clashes);
  return owner && rival ? dropBinding(file, owner, rival) : undefined;
}

/** Adds the bindings that the file lacks. One that rebinds a name takes the place of the old one. */
export async function withImports(whole: Outline, given: readonly Binding[]): Promise<string> {
  const had = new Set(whole.items.flatMap((item) => item.bindings.map(plainStatement)));
  const bindings = [...new Map(given.map((one) => [plainStatement(one), one]))].filter(
    ([key]) => !had.has(key),
  );
  if (bindings.length === 0) return whole.text;
  if (bindings.length > MAX_NEW_IMPORTS) throw new Refusal(`the edit adds over ${MAX_NEW_IMPORTS} imports`);
  // Each import needs a new parse, so the code below the imports is set aside.
  const last = whole.items.findLastIndex(({ kind }) => kind === "import" || kind === "header");
  const cut = lineEnd(whole.text, whole.items[Math.max(last, 0)]?.end ?? whole.text.length) + 1;
  let file = await outlineOf(whole.language, whole.text.slice(0, cut));
  const apply = (splice: Splice): Promise<Outline> => outlineOf(file.language, spliced(file.text, [splice]));
  for (const [, binding] of bindings) {
    const rival = rivalOf(file, binding);
    if (rival) file = await apply(rival);
    file = await apply(
      addToList(file, binding) ?? addStatement(file, binding.statement, binding.module === "__future__"),
    );
  }
  return file.text + whole.text.slice(cut);
}

/** Go does not compile with an unused import, so those whose last use the edit removed go too. */
export function withoutOrphanedImports(before: Outline, after: Outline): string {
  const uses = ({ items }: Outline, name: string): boolean =>
    items.some((item) => item.kind !== "import" && item.uses.has(name));
  const orphans = after.items.flatMap((item) =>
    item.bindings
      .filter(({ name }) => name && uses(before, name) && !uses(after, name))
      .map((binding) => dropBinding(after, item, binding)),
  );
  return spliced(after.text, orphans);
}
