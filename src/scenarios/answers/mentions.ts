import { type Kind, matchAt, readLiteral, type Value, wholeLiteral } from "./literal.ts";
import { readNumber } from "./numbers.ts";

/** A value, or a name or call of code, in a text. */
export type Mention = { readonly start: number; readonly end: number } & (
  | { readonly value: Value; readonly name?: undefined }
  | { readonly name: string; readonly value?: undefined }
);

const TOKEN = /[\p{L}\w](?:[\p{L}\w]|[./-](?=[\p{L}\w])){0,200}/uy;
const START = /(?<![\p{L}\w.])(?:[\p{L}\w"']|[-.]\d)|[[({]/gu;
const CODE_NAME = /_|[a-z][A-Z]|^[A-Z]{3,}$/;
const FILE_NAME = /^[\w./-]+\.[a-z]{1,4}$/;
const MAX_CALL_LENGTH = 300;
/** A bracket that opens no literal is read again from the next one, so each is read only so far. */
const MAX_LITERAL_LENGTH = 2000;

/** The end of the arguments and subscripts that follow a name. */
function endOfCall(text: string, nameEnd: number): number {
  let [end, depth] = [nameEnd, 0];
  for (let at = nameEnd; at < nameEnd + MAX_CALL_LENGTH && (depth > 0 || /[([]/.test(text[at] ?? "")); at++) {
    if (text[at] === "(" || text[at] === "[") depth++;
    else if ((text[at] === ")" || text[at] === "]") && --depth === 0) end = at + 1;
  }
  return end;
}

/** A name without what replies vary freely: spaces, quote style and module names. */
const canonical = (name: string): string =>
  name.replace(/\s+|\b[A-Za-z_]\w*\.(?=[A-Za-z_])/g, "").replaceAll('"', "'");

function mentionAt(text: string, start: number, kind: Kind): Mention | undefined {
  const isPronoun = /\b(?:the|this|that|each|no)(?: \w+)? one$/i.test(
    text.slice(Math.max(0, start - 25), start + 3),
  );
  const number = isPronoun ? undefined : readNumber(text, start);
  const token = matchAt(TOKEN, text, start) ?? "";
  const tokenEnd = start + token.length;
  if (
    number &&
    (number.end >= tokenEnd || (kind !== "string" && !/^\.\d/.test(text.slice(number.end, tokenEnd))))
  )
    return { start, ...number };
  const literal = readLiteral(text.slice(start, start + MAX_LITERAL_LENGTH), 0);
  const isAside = text[start] === "(" && !Array.isArray(literal?.value);
  if (literal && !isAside && literal.end >= token.length && !/^none of/i.test(text.slice(start, start + 7))) {
    const { value } = literal;
    const inner = typeof value === "string" && kind !== "string" ? wholeLiteral(value) : undefined;
    return { start, end: start + literal.end, value: inner ?? value };
  }
  if (token === "") return undefined;
  const end = endOfCall(text, tokenEnd);
  const isCode =
    end > tokenEnd ||
    CODE_NAME.test(token) ||
    (/^ ?= /.test(text.slice(end, end + 3)) && !/^(?:result|answer|value|total)$/i.test(token)) ||
    (text[start - 1] === "`" && text[end] === "`");
  if (isCode && (end > tokenEnd || !FILE_NAME.test(token) || /_[A-Z]/.test(token)))
    return { start, end, name: canonical(text.slice(start, end)) };
  return undefined;
}

/** The values and names in a text, in order. */
export function mentionsIn(text: string, kind: Kind): Mention[] {
  const mentions: Mention[] = [];
  const scanner = new RegExp(START);
  for (let found = scanner.exec(text); found; found = scanner.exec(text)) {
    const mention = mentionAt(text, found.index, kind);
    const ticks = mention && text[found.index - 1] === "`" && text[mention.end] === "`" ? 1 : 0;
    if (mention) mentions.push({ ...mention, start: mention.start - ticks, end: mention.end + ticks });
    const end = mention?.end ?? found.index + (matchAt(TOKEN, text, found.index)?.length ?? 0);
    scanner.lastIndex = Math.max(end, found.index + 1);
  }
  return mentions;
}
