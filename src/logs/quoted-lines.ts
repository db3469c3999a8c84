import { tellingLines } from "../conversation/held-lines.ts";
import type { ToolCall } from "../conversation/messages.ts";
import { parseJson } from "../core/parse-json.ts";

const MAX_DEPTH = 4;
/** The argument that holds the text to replace, as each client names it. */
const OLD_TEXT = /^old(_?(string|str|text))?$/i;
/** The arguments that may hold a patch. A file's own content is not among them. */
const PATCH_TEXT = /^(input|patch|patch_?text|diff|cmd|command)$/i;
const MAY_QUOTE = /"old\w*"\s*:|\*\*\* Update File|<{7} SEARCH|@@ -\d/;

/** The context and the removed lines of each hunk, in OpenAI's patch format or a unified diff. */
function linesOfPatch(patch: string): string[] {
  const isApplied = /\b(git apply|patch)\b|^(diff |--- )/.test(patch);
  const quoted: string[] = [];
  let isInHunk = false;
  for (const line of patch.split("\n")) {
    if (line.startsWith("*** ")) isInHunk = /^\*\*\* (Update File|Move to)/.test(line);
    else if (line.startsWith("@@")) isInHunk ||= isApplied;
    else if (/^(--- (a\/|\/dev\/null)|diff )/.test(line)) isInHunk = false;
    else if (isInHunk && /^[ -]/.test(line)) quoted.push(line.slice(1));
  }
  return quoted;
}

const CALLS_TOOLS = /\btools(\.\w+|\[.\w+.\])\s*\(/;
const LITERAL_OR_COMMENT = /\/\/[^\n]*|"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'|`(?:[^`\\]|\\.)*`/gs;
const ESCAPES: Readonly<Record<string, string>> = { n: "\n", t: "\t", r: "\r", "\n": "" };

const unescaped = (literal: string): string =>
  literal.replace(/\\(?:u([\da-fA-F]{4})|(.))/gs, (_, code, letter) =>
    code ? String.fromCharCode(Number.parseInt(code, 16)) : (ESCAPES[letter] ?? letter),
  );

/** In Codex's code mode a call is a script, and a patch is in its strings: one, or one for each line. */
function stringsOfScript(script: string): string {
  const strings = [...script.matchAll(LITERAL_OR_COMMENT)].flatMap(({ 0: literal, index }) => {
    if (literal.startsWith("//")) return [];
    const isRaw = script.endsWith("String.raw", index);
    return isRaw ? literal.slice(1, -1) : unescaped(literal.slice(1, -1));
  });
  return strings.join("\n");
}

function linesOfBlocks(text: string): string[] {
  return text
    .split(/^<{7} SEARCH.*\n/m)
    .slice(1)
    .flatMap((block) => (block.split(/^={7}\s*$/m, 1)[0] ?? "").split("\n"));
}

function quotesIn(value: unknown, key: string, depth: number): string[] {
  if (typeof value === "string") {
    if (OLD_TEXT.test(key)) return value === "" ? [] : value.split("\n");
    if (!PATCH_TEXT.test(key)) return [];
    const isScript = key === "input" && !value.trimStart().startsWith("*** ") && CALLS_TOOLS.test(value);
    const text = isScript ? stringsOfScript(value) : value;
    return [...linesOfPatch(text), ...linesOfBlocks(text)];
  }
  if (typeof value !== "object" || value === null || depth > MAX_DEPTH) return [];
  return Object.entries(value).flatMap(([name, inner]) =>
    quotesIn(inner, Array.isArray(value) ? key : name, depth + 1),
  );
}

const SHELL_TOOL = /bash|shell|exec|command|terminal/i;
const WRITES_FILE =
  /\b(?:sed|perl) +(?:-\w+ +){0,3}-\w*i\b|\b(?:cat|echo|printf)\b[^|;&>\n]{0,200}(?<![2&])>>? *(?!\/dev\/|\/tmp\/)[\w./~-]+\.\w|\.write(?:_text|lines)?\(/;

/** A shell command that looks as if it writes a file. */
export const writesByShell = ({ name, arguments: given }: ToolCall): boolean =>
  SHELL_TOOL.test(name) && WRITES_FILE.test(given);

/** For a call that changes a file by quoting its lines: those long enough to look for, trimmed. Else undefined. */
export function quotedLines({ arguments: given }: Pick<ToolCall, "arguments">): string[] | undefined {
  if (!MAY_QUOTE.test(given)) return undefined;
  const lines = quotesIn(parseJson(given) ?? given, "input", 0);
  if (lines.length === 0) return undefined;
  return [...new Set(tellingLines(lines))];
}
