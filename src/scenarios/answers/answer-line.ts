import { readLiteral } from "./literal.ts";

// Capitals mark the label anywhere. Other spellings must start a line or a sentence, or follow "final".
const LABELS = [
  /\bANSWER[*_`]{0,3} ?:/g,
  /(?<=^[ \t>#*_`-]{0,12}|[.!?] [*_]{0,2}|\bfinal |\b(?:the|my|so|short),? )answer[*_`]{0,3} ?:/gim,
  /^[#*_ ]{0,8}(?:final )?answer[*_ ]{0,4}(?:$|=|- )/gim,
  /<answer>/gi,
];
const MAX_LABELS = 50;
const PLACEHOLDER = /^<(?:the |your )?(?:value|answer)>/i;

export interface AnswerLine {
  /** The value's text, which may run over several lines. */
  readonly value: string;
  /** All that follows the label. */
  readonly rest: string;
  /** The label only leads in, so the answer is somewhere in all that follows. */
  readonly isPassage: boolean;
}

function valueIn(rest: string): string {
  const [, fence, body = ""] = /^(`{3,20}|~{3,20})[\w-]*\n([\s\S]*)/.exec(rest) ?? [];
  if (fence) return `\`\`\`\n${body.split(fence, 1)[0]?.trim()}\n\`\`\``;
  const start = /^[*_`]{0,3}/.exec(rest)?.[0].length ?? 0;
  const end = `${rest}\n`.indexOf("\n", readLiteral(rest, start)?.end ?? 0);
  const alternative = /^\s+\(?(?:or|maybe|possibly|unless)\b.*/i.exec(rest.slice(end))?.[0] ?? "";
  return `${rest.slice(0, end)} ${alternative.trim()}`.trim();
}

/** The last `ANSWER:` line that says anything: an empty one, or an echo of the instruction, does not. */
export function lastAnswerLine(reply: string): AnswerLine | undefined {
  const labelEnds = LABELS.flatMap((label) =>
    [...reply.matchAll(label)].map((match) => match.index + match[0].length),
  );
  let limit = reply.length;
  for (const start of labelEnds.sort((a, b) => b - a).slice(0, MAX_LABELS)) {
    const after = reply
      .slice(start, limit)
      .replace(/^[*_]{1,3}(?=\s|$)|^`(?=\s|$)/, "")
      .replace(/<\/(?:answer|value)>/i, "");
    const rest = after
      .trim()
      .replace(PLACEHOLDER, "")
      .replace(/^`{3,}$/, "")
      .trim();
    const isEcho = PLACEHOLDER.test(after.trim()) && /^(?:[`"'.]|[a-z]+ )/.test(rest);
    if (/[^\s*_`]/.test(rest) && !isEcho) {
      const value = valueIn(rest);
      const isSentence = /^[ \t]*\n/.test(after) && /^\w+ \w+ .*[.:]$/.test(value);
      return { value, rest, isPassage: isSentence || /^[-*] |:$|^let(?:'s| me)/i.test(value) };
    }
    limit = Math.max(reply.lastIndexOf("\n", start - 1), 0);
  }
  return undefined;
}

const WRAPPERS = [
  /^```\w*\n((?:(?!```)[\s\S]){0,5000})\n```$/,
  /^(?:\*{1,3}|__|`{1,3})(.+?)(?:\*{1,3}|__|`{1,3})?$/s,
  /^(.+?)(?:\*\*|`{1,3}|\.)$/s,
  /^<(.+)>$/,
  /^the answer is (.+)$/,
];

/** The text, then the text with each layer of markup and final punctuation taken off in turn. */
export function undressed(text: string): string[] {
  const layers = [text.trim()];
  for (let inner = layers[0]; inner !== undefined && layers.length < 8; ) {
    const outer: string = inner;
    inner = WRAPPERS.map((wrapper) => wrapper.exec(outer)?.[1]?.trim()).find((found) => found !== undefined);
    if (inner !== undefined) layers.push(inner);
  }
  return layers;
}
