import { diffArrays } from "diff";
import { oneLine } from "../core/text.ts";
import type { RepoFile } from "../repo/snapshot.ts";

export interface Mutation {
  readonly file: RepoFile;
  readonly change: string;
}

/** Pairs of tokens that stand in for each other: opposites, and comparisons that differ only at the boundary. */
const SWAPS = [
  ["===", "!=="],
  ["==", "!="],
  ["<", ">="],
  [">", "<="],
  ["<", "<="],
  [">", ">="],
  ["+", "-"],
  ["+=", "-="],
  ["*", "/"],
  ["&&", "||"],
  ["and", "or"],
  ["true", "false"],
  ["True", "False"],
  ["is not", "is"],
  ["not in", "in"],
  ["min", "max"],
];
const NEGATIONS: Readonly<Record<string, string>> = { "not ": "", "!": "", "if ": "if not " };

const STRING = /"""[\s\S]*?"""|'''[\s\S]*?'''|"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'|`[^`]*`/.source;
const FLIPPABLE =
  /[=!]==?|(?<=\S )(?:[<>+-]=?|[*/])(?= )|\b(?:min|max)(?=\()|\breturn (?!None\b|null\b|undefined\b)|&&|\|\||\b(?:and|or|[Tt]rue|[Ff]alse|is not|is|not in)\b|(?<!\bfor\b.*)\bin\b|\bnot |(?<![\w)\]])!(?=[\w(])|(?<![\w.])\d+(?:\.\d+)?(?![\w.])/
    .source;
/** Comments come first, then strings, so that nothing inside either is taken for code. */
const TOKENS = {
  hash: new RegExp(`(#.*)|(${STRING})|${FLIPPABLE}|\\bif (?=[\\w.]+(?:\\(.*\\))?:$)`, "gm"),
  slashes: new RegExp(`(//.*|/\\*[\\s\\S]*?\\*/)|(${STRING})|${FLIPPABLE}`, "g"),
};
const HASH_COMMENTS = /\.(py|rb|sh|bash|pl|r|exs?|jl|ya?ml|toml|cfg|ini)$/i;
/** The wording of a message is seldom part of a task, and a broken import proves nothing. */
const WORDING =
  /\b(raise|throw|assert|print|import|from|require|Errorf|log\w*|warn\w*)\b|Error\(|errors\.New/;

const tokensIn = (path: string): RegExp => (HASH_COMMENTS.test(path) ? TOKENS.hash : TOKENS.slashes);

/** The text without what cannot change how it runs. */
function codeOf(file: RepoFile): string {
  return file.text
    .replace(tokensIn(file.path), (token, comment) => (comment || /^("""|''')/.test(token) ? "" : token))
    .replace(/\s*\n/g, "\n")
    .trim();
}

function flipsOf([token, comment, string]: RegExpMatchArray, line: string, path: string): string[] {
  if (comment || /^("""|'''|`)/.test(token)) return [];
  if (string) return WORDING.test(line) ? [] : [`${token.slice(0, -1)}X${token.at(-1)}`];
  if (/^\d/.test(token)) return [String(Number(token) + 1)];
  // In a compiled language the compiler would refuse this one, and the check would get the credit.
  if (token === "return ")
    return path.endsWith(".py")
      ? ["return None and "]
      : /\.[cm]?[jt]sx?$/.test(path)
        ? ["return null && "]
        : [];
  const negation = NEGATIONS[token];
  return negation === undefined
    ? SWAPS.filter((pair) => pair.includes(token)).flatMap((pair) => pair.filter((other) => other !== token))
    : [negation];
}

/** Small breaks of an edit: each hunk left out, and each condition and constant in its new lines changed. */
export function mutationsOf(before: string, file: RepoFile): Mutation[] {
  const { path, text } = file;
  const linesOf = (whole: string): string[] => whole.match(/.*\n|.+/g) ?? [];
  const hunks: { from: number; to: number; old: string }[] = [];
  let [at, isInHunk] = [0, false];
  for (const { added, removed, value } of diffArrays(linesOf(before), linesOf(text))) {
    const part = value.join("");
    if ((added || removed) && !isInHunk) hunks.push({ from: at, to: at, old: "" });
    isInHunk = added || removed;
    const hunk = hunks.at(-1);
    if (!removed) at += part.length;
    if (isInHunk && hunk) Object.assign(hunk, { to: at, old: hunk.old + (removed ? part : "") });
  }

  const lineAt = (offset: number): string =>
    text.slice(text.lastIndexOf("\n", offset) + 1).split("\n", 1)[0] ?? "";
  const mutation = (from: number, to: number, replacement: string, what: string): Mutation => ({
    file: { ...file, text: text.slice(0, from) + replacement + text.slice(to) },
    change: `${path}:${text.slice(0, from).split("\n").length}: ${what}`,
  });
  const dropped = hunks
    .map(({ from, to, old }) =>
      mutation(from, to, old, `dropped the hunk \`${oneLine(text.slice(from, to).trim() || old, 60)}\``),
    )
    .filter((each) => codeOf(each.file) !== codeOf(file));
  const flipped = [...text.matchAll(tokensIn(path))].flatMap((match) => {
    const { 0: token, index } = match;
    if (!hunks.some(({ from, to }) => index >= from && index < to)) return [];
    return flipsOf(match, lineAt(index), path).map((flip) => {
      const what = flip ? `${oneLine(token, 30)} became ${oneLine(flip, 31)}` : `removed ${token.trim()}`;
      return mutation(index, index + token.length, flip, `${what} in \`${oneLine(lineAt(index), 60)}\``);
    });
  });
  return [...dropped, ...flipped];
}
