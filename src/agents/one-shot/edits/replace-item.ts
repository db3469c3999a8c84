import { DIALECTS } from "./dialects.ts";
import { isLeftOut } from "./left-out.ts";
import { type Item, type Outline, perList, reindented } from "./outline.ts";
import { isPlaceholder } from "./placeholders.ts";
import { endWithComment, type Sides, trailingComment } from "./sides.ts";
import { insertion, lineEnd, type Splice } from "./splice.ts";

function commentsAbove(outline: Outline, item: Item, indent: string): string {
  const lines = reindented(outline, { start: item.start, end: item.codeStart }, item.indent, indent).split(
    "\n",
  );
  const kept = lines
    .filter((line) => !isPlaceholder(line.trim()))
    .join("\n")
    .trimStart();
  return kept === "" || !kept.includes("\n") ? kept : `${kept.trimEnd()}\n${indent}`;
}

/** An item with its comments, for a place with the given indentation. Its first line is left bare. */
export function rendered(snippet: Outline, item: Item, indent: string): string {
  const span = { start: item.codeStart, end: endWithComment(snippet, item) };
  return commentsAbove(snippet, item, indent) + reindented(snippet, span, item.indent, indent);
}

/** Other files import it, so a definition stays public when the reply forgets to say so. */
function withVisibility(code: string, old: Item): string {
  const visibility = /^(?:export(?: default)?|pub(?:\([^)]*\))?) /m;
  const had = visibility.exec(old.code.replace(/^(?:(?:#\[|@).*\n\s*)*/, "").split("\n", 1)[0] ?? "")?.[0];
  const attributes = /^(?:(?:#\[|@).*\n\s*)*/.exec(code)?.[0] ?? "";
  const declaration = code.slice(attributes.length);
  const declares =
    /^(?:async|function|class|abstract|interface|enum|type|const|let|var|fn|struct|trait|static|mod|unsafe)\b/.test(
      declaration,
    );
  const isLegal = had !== "export default " || /^(?:async|function|class)/.test(declaration);
  return had && declares && isLegal ? attributes + had + declaration : code;
}

const listedExports = perList((items) => {
  const lists = items.map(
    ({ kind, code }) => (kind === "exports" && /^export (?:type )?\{([^}]*)\}/.exec(code)?.[1]) || "",
  );
  return new Set(lists.flatMap((list) => list.split(",").map((entry) => entry.trim())));
});

/** Whether an `export { … }` on either side has the name. Exporting it a second time is an error. */
function isInExportList({ file, snippet }: Sides, { names: [name] }: Item): boolean {
  return name !== undefined && [file, snippet].some(({ items }) => listedExports(items).has(name));
}

/** Changes one declaration among several in a statement, or overrides it from below where it has no span of its own. */
function replaceParts({ file, snippet }: Sides, item: Item, old: Item): Splice[] {
  const last = old.parts.at(-1);
  if (!last)
    return [insertion(lineEnd(file.text, old.end), `\n${old.indent}${rendered(snippet, item, old.indent)}`)];
  return item.parts.map((part) => {
    const text = snippet.text.slice(part.start, part.end);
    const same = old.parts.find(({ name }) => name === part.name);
    return same
      ? { ...same, text }
      : DIALECTS[file.language].groupsByLine
        ? insertion(lineEnd(file.text, last.end), `\n\t${text}`)
        : insertion(last.end, `, ${text}`);
  });
}

/** `export { a }` and `module.exports = { a }` show what is new, and must not unexport the rest. */
function withOldExports(code: string, old: Item): string {
  const list = /^((?:export (?:type )?|module\.exports = )\{)([\w\s,$]*)(\};?)$/;
  const [before, after] = [list.exec(old.code), list.exec(code)];
  if (!before || !after) return code;
  const entries = (text = ""): string[] =>
    text
      .split(",")
      .map((entry) => entry.trim())
      .filter(Boolean);
  const [had, given] = [entries(before[2]), entries(after[2])];
  return had.every((entry) => given.includes(entry))
    ? code
    : `${after[1]} ${[...new Set([...had, ...given])].join(", ")} ${after[3]}`;
}

export function replaceItem(sides: Sides, item: Item, old: Item): Splice[] {
  const { file, snippet } = sides;
  if (isLeftOut(sides, item, old)) return [];
  const coversOld = old.names.every((name) => item.names.includes(name));
  if (!coversOld && old.kind !== "statement") return replaceParts(sides, item, old);
  const comments = commentsAbove(snippet, item, old.indent);
  // A reply's own remarks ("// fixed") do not displace the file's comments; its documentation does.
  const isDocumentation =
    /^\/(?:\*\*|\/\/)/.test(comments) ||
    (DIALECTS[file.language].documentsByName && comments.startsWith(`// ${item.names[0]} `));
  const comment = trailingComment(snippet, item);
  const given = reindented(snippet, { start: item.codeStart, end: item.end }, item.indent, old.indent);
  const visible = withVisibility(given, old);
  const isListed = isInExportList(sides, old) && file.items.includes(old);
  const code = withOldExports(isListed ? visible.replace(/^export (?!default )/, "") : visible, old);
  return [
    {
      start: isDocumentation ? old.start : old.codeStart,
      end: comment ? endWithComment(file, old) : old.end,
      text: (isDocumentation ? comments : "") + code + snippet.text.slice(item.end, comment?.end ?? item.end),
    },
  ];
}
