import { isScripted } from "../../../repo/syntax.ts";
import { askedFor } from "./asked-for.ts";
import { DIALECTS } from "./dialects.ts";
import type { Item, Outline } from "./outline.ts";
import type { Snippet } from "./snippet.ts";

const EXAMPLE_HEADING =
  /^(?:#|\/\/|\/\*+)\W*(?:(?:an?|some|quick|simple|basic) )?(?:examples?|usage|demo|sample|tests?|testing|try it|verify|use it)\b/i;
const CONSTANT = /^_*[A-Z][A-Z\d_]*$|^__\w+__$/;

const rootOf = (code: string): string => /^[\w$]+/.exec(code)?.[0] ?? "";
const calleeOf = (code: string): string | undefined => /^[\w$.]+(?=\()/.exec(code)?.[0];
const namesIn = (items: readonly Item[]): Set<string> => new Set(items.flatMap(({ names }) => names));
const usesIn = (items: readonly Item[]): Set<string> => new Set(items.flatMap(({ uses }) => [...uses]));

/** A statement belongs in the file if it is of a sort that the file has, or sets up one of its variables. */
function isSetup(item: Item, file: Outline, variables: ReadonlySet<string>): boolean {
  if (item.names.length > 0) return true;
  const callee = calleeOf(item.code);
  if (/^(?:print|pprint|console|assert)\b/.test(item.code)) return false;
  if (callee && file.items.some(({ kind, code }) => kind === "statement" && calleeOf(code) === callee))
    return true;
  return (
    variables.has(rootOf(item.code)) &&
    /^[\w$]+(?:\.[\w$.]+\(|\[.*\] *=[^=]| *[-+|]=)/.test(item.code.slice(0, 300))
  );
}

function isDemoMain(item: Item, snippet: Snippet, file: Outline, path: string): boolean {
  if (item.kind !== "main" && item.names[0] !== "main") return false;
  const others = snippet.items.filter(
    (other) => other !== item && (other.kind === "function" || other.kind === "class"),
  );
  const existing = file.items.flatMap((one) => [one, ...one.members]).find(({ key }) => key === item.key);
  if (item.kind === "main") {
    // The file's own guard is changed only by one that runs something that it ran, or that comes alone.
    const defined = namesIn([...file.items, ...others]);
    return (
      !existing ||
      (others.length > 0 && ![...item.uses].some((name) => existing.uses.has(name) && defined.has(name)))
    );
  }
  if (existing || others.length === 0) return false;
  if (isScripted(file.language)) {
    const isRun = snippet.items.some(
      ({ kind, uses }) => (kind === "main" || kind === "statement") && uses.has("main"),
    );
    return isRun && others.some(({ names }) => item.uses.has(names[0] ?? "")) && !/main|cli/.test(path);
  }
  return !/(?:^|\/)(?:main\.(?:go|rs)|Main\.java)$/.test(path);
}

function isOwnModule(module: string, path: string): boolean {
  const segments = (text: string): string =>
    `/${text
      .replace(/\.(?:py|[cm]?[jt]sx?)$/, "")
      .replace(/[/.](?:__init__|index)$/, "")
      .split(/[./]+/)
      .filter(Boolean)
      .join("/")}`;
  return segments(path).endsWith(segments(module));
}

function withoutStrayImports(
  item: Item,
  kept: readonly Item[],
  dropped: readonly Item[],
  file: Outline,
  path: string,
): Item {
  const code = kept.filter(({ kind }) => kind !== "import");
  const existing = file.items.filter(({ kind }) => kind !== "import");
  const [given, defined, needed, demoed] = [
    namesIn(code),
    namesIn(existing),
    usesIn([...code, ...existing]),
    usesIn(dropped),
  ];
  const bindings = item.bindings.filter(({ name, module }) => {
    if (name === undefined) return !isOwnModule(module, path);
    if (given.has(name) || (isOwnModule(module, path) && (defined.has(name) || !needed.has(name))))
      return false;
    // A Rust trait is used without being named.
    const isUsage = demoed.has(name) || (dropped.length > 0 && code.length === 0);
    return (
      needed.has(name) || (!isUsage && (!DIALECTS[file.language].refusesUnusedImports || code.length === 0))
    );
  });
  return { ...item, bindings };
}

/** Parts the items that are meant for the file from the example code that models add around them. */
export function splitExamples(
  snippet: Snippet,
  file: Outline,
  path: string,
  task: string,
): { kept: Item[]; examples: Item[] } {
  const { items } = snippet;
  const asked = askedFor(items, file.items, task);
  const existing = namesIn(file.items);
  const functions = namesIn(items.filter(({ kind }) => kind === "function" || kind === "class"));
  const variables = namesIn(
    [...file.items, ...items.filter(({ names }) => CONSTANT.test(names[0] ?? ""))].filter(
      ({ kind }) => kind === "assignment",
    ),
  );
  const isTopLevel = (start: number): boolean =>
    !items.some((item) => item.codeStart < start && start < item.end);
  const heading = snippet.comments.find(
    ({ start, end }) =>
      EXAMPLE_HEADING.test(snippet.text.slice(start, end)) &&
      !file.text.includes(snippet.text.slice(start, end)) &&
      isTopLevel(start) &&
      (items[0]?.end ?? 0) <= start,
  );
  const isUnderHeading = (item: Item): boolean => heading !== undefined && item.codeStart > heading.start;
  const isTestFile = /(?:^|[/._])(?:tests?|spec)[/._]/.test(path);
  const runsInOrder = isScripted(file.language);

  const dropped = new Set(
    items.filter((item) => {
      if (asked.has(item)) return false;
      if (item.kind !== "statement")
        return isDemoMain(item, snippet, file, path) || (!runsInOrder && /^let /.test(item.code));
      if (isTestFile && /^(?:test|it|describe|(?:before|after)(?:Each|All))\b/.test(item.code)) return false;
      return isUnderHeading(item) || !isSetup(item, file, variables);
    }),
  );
  const isNewVariable = (item: Item): boolean =>
    runsInOrder &&
    item.kind === "assignment" &&
    !snippet.loneMembers.has(item) &&
    !/^(?:export|module\.exports|exports\.)/.test(item.code) &&
    !item.names.some((name) => existing.has(name));
  // Last to first, as an example's inputs come before the call that shows them to be inputs.
  for (const item of items.toReversed()) {
    if (asked.has(item)) continue;
    if (
      item.kind === "assignment" &&
      item.names[0]?.includes(".") &&
      !/^(?:module|exports)\./.test(item.code)
    ) {
      if (
        isUnderHeading(item) ||
        !(
          existing.has(rootOf(item.code)) ||
          functions.has(rootOf(item.code)) ||
          variables.has(rootOf(item.code))
        )
      )
        dropped.add(item);
      continue;
    }
    if (!isNewVariable(item)) {
      if (
        item.kind === "assignment" &&
        runsInOrder &&
        isUnderHeading(item) &&
        !/^(?:export|module)/.test(item.code)
      )
        dropped.add(item);
      continue;
    }
    const isUsedBy = (other: Item): boolean =>
      other !== item && item.names.some((name) => other.uses.has(name));
    if (file.items.some(isUsedBy) || items.some((other) => !dropped.has(other) && isUsedBy(other))) continue;
    const callsNewCode = [...item.usesAtOnce].some(
      (name) => functions.has(name) && item.code.includes(`${name}(`),
    );
    const callsOldCode =
      functions.size === 0 && dropped.size > 0 && [...item.usesAtOnce].some((name) => existing.has(name));
    const feedsExample = [...dropped].some(isUsedBy);
    const isConstant = item.names.every((name) => CONSTANT.test(name));
    const isExample = isConstant
      ? (callsNewCode || callsOldCode) && feedsExample
      : callsNewCode || feedsExample;
    if (isExample || isUnderHeading(item)) dropped.add(item);
  }
  const kept = items.filter((item) => !dropped.has(item));
  const examples = items.filter((item) => dropped.has(item) && item.code !== "...");
  return {
    examples,
    kept: kept
      .map((item) => (item.kind === "import" ? withoutStrayImports(item, kept, examples, file, path) : item))
      .filter(({ kind, bindings }) => kind !== "import" || bindings.length > 0),
  };
}
