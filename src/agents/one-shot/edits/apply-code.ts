import { oneLine } from "../../../core/text.ts";
import { Refusal } from "../../../repo/refusal.ts";
import type { Repo } from "../../../repo/snapshot.ts";
import { type Language, languageOf } from "../../../repo/syntax.ts";
import type { Block } from "./blocks.ts";
import { DIALECTS } from "./dialects.ts";
import { splitExamples } from "./examples.ts";
import { declares } from "./line-kinds.ts";
import { merge } from "./merge.ts";
import { isSameCode } from "./merge-items.ts";
import { type Item, namesakesOf, type Outline, outlineOf } from "./outline.ts";
import { classesIn } from "./owners.ts";
import { readSnippet } from "./snippet.ts";
import { firstNewProblem, type SyntaxProblem } from "./syntax-errors.ts";
import { wholeFile } from "./whole-file.ts";

export function doesNotParse(path: string, { text }: SyntaxProblem): Refusal {
  return new Refusal(`the edit to ${path} does not parse, at "${oneLine(text, 60)}"`);
}

const withMembers = ({ items }: Outline): Item[] => [
  ...items,
  ...classesIn(items).flatMap(({ members }) => members),
];
const isDefinition = ({ kind, names }: Item): boolean => kind !== "import" && names.length > 0;

/** A test of whether a file defines any name that the block defines. */
export function definesNamesOf(repo: Repo, block: Block): (path: string) => Promise<boolean> {
  const given = new Map<Language, Promise<Item[]>>();
  const read = async (language: Language, text: string): Promise<Item[]> => {
    const items = (await readSnippet(language, block.lines.join("\n"), { text, problems: [] })).items.filter(
      isDefinition,
    );
    const callable = items.filter(({ kind, names }) => kind !== "assignment" && names[0] !== "main");
    return callable.length > 0 ? callable : items;
  };
  return async (path) => {
    const [language, text] = [languageOf(path), repo.get(path)?.text];
    if (!language || text === undefined) return false;
    const pending = given.get(language) ?? read(language, text);
    given.set(language, pending);
    const items = (await pending).filter(({ names }) => names.some((name) => text.includes(name)));
    if (items.length === 0) return false;
    const file = await outlineOf(language, text);
    const nameOf = ({ key }: Item): string => key.replace(/\(.*/, "");
    return items.some((item) => {
      const mayBeMember =
        item.indent !== "" || !DIALECTS[language].isIndented || /\((?:self|cls)\b/.test(item.code);
      return (mayBeMember ? withMembers(file) : file.items).some(
        (old) =>
          isDefinition(old) &&
          (nameOf(old) === nameOf(item) || (item.kind === "assignment" && old.names.includes(item.key))),
      );
    });
  };
}

interface Applied {
  /** The file's new text, or undefined if the block holds no edit. */
  readonly text: string | undefined;
  /** The code that was left out as examples. */
  readonly dropped: readonly string[];
}

/** `original` is the file before the reply: a later block that quotes it must not undo an earlier one. */
export async function applyCode(
  path: string,
  block: Block,
  current: string | undefined,
  original: string | undefined,
  task: string,
): Promise<Applied> {
  const language = languageOf(path);
  if (!language || current === undefined || current.trim() === "")
    return { text: wholeFile(path, block.lines, current, task), dropped: [] };
  const file = await outlineOf(language, current, current === original ? undefined : current);
  const snippet = await readSnippet(language, block.lines.join("\n"), file);
  const problem = firstNewProblem(file.problems, snippet.problems);
  if (problem) {
    const hasCode = block.lines.some(
      (line) => declares(line) || /^\s*(?:def|func|fn|function|class) |\) ?\{$/.test(line),
    );
    if (hasCode) throw doesNotParse(path, problem);
    return { text: undefined, dropped: [] };
  }
  const { kept, examples } = splitExamples(snippet, file, path, task);
  const dropped = examples
    .filter((item) => !namesakesOf(item, file.items).some((old) => isSameCode(old, item)))
    .map(({ code }) => code);
  let items = kept.filter(({ kind }) => kind !== "header");
  if (items.length === 0) return { text: undefined, dropped };
  if (original !== undefined && original !== current) {
    const olds = withMembers(await outlineOf(language, original));
    items = items.filter(
      (item) =>
        item.kind === "import" ||
        !namesakesOf(item, olds).some((old) => old.key === item.key && isSameCode(old, item)),
    );
  }
  return { text: await merge(file, snippet, items, block.lead.slice(-3).join("\n")), dropped };
}
