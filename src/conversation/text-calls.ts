import { z } from "zod";
import { parseJson } from "../core/parse-json.ts";
import type { ToolCall, ToolDefinition } from "./messages.ts";
import { taggedCallsIn, type WrittenCalls } from "./tagged-calls.ts";
import { withoutThinking } from "./thinking.ts";

/** No call is nested anywhere near this deep, and writing JSON out again recurses. */
const MAX_DEPTH = 64;
const MAX_HARMONY_CALLS = 50;
const ARGUMENT_KEYS = ["arguments", "parameters", "args", "input"];
const WRAPPING =
  /<\/?(?:(?:\w+:)?tool_call|function_calls)>|\[TOOL_CALLS\]|<\|python_tag\|>|```(?:json|xml|tool_call)?\s{0,20}```/g;

/** gpt-oss's header of a call, with or without its special tokens: `…to=functions.NAME json<|message|>`. */
const HARMONY_HEADER =
  /\bto=(?:functions\.)?([\w.-]+?)(?:<\|\w+\|>|\s|commentary|analysis|json|code){0,8}(?=\{)/g;

/** A tool's name without the markup that gpt-oss leaves around it. */
export const bareToolName = (name: string): string =>
  name
    .replace(/^.*\bto=/s, "")
    .replace(/^functions[./]/, "")
    .replace(/\s*<\|.*$/s, "");

interface Span {
  readonly start: number;
  readonly end: number;
  /** Undefined where it is not JSON. */
  readonly value: unknown;
}

/** Each outermost JSON object in a text, in one pass. Line breaks inside strings, as small models write them, are allowed. */
function* objectsIn(text: string): Generator<Span> {
  const opening = /\{\s{0,200}["']/g;
  for (let found = opening.exec(text); found; found = opening.exec(text)) {
    let [end, depth, deepest, inString] = [found.index, 0, 0, false];
    let json = "";
    do {
      const character = text[end++] as string;
      if (inString && character === "\\") json += character + (text[end++] ?? "");
      else json += inString && character < " " ? JSON.stringify(character).slice(1, -1) : character;
      if (character === '"') inString = !inString;
      else if (!inString && "{[".includes(character)) deepest = Math.max(deepest, ++depth);
      else if (!inString && "}]".includes(character)) depth--;
    } while (depth > 0 && end < text.length);
    yield { start: found.index, end, value: deepest <= MAX_DEPTH ? parseJson(json) : undefined };
    opening.lastIndex = end;
  }
}

const fields = z.record(z.string(), z.unknown());

function callsOf(value: unknown): ToolCall[] {
  const object = fields.safeParse(value).data ?? {};
  if (Array.isArray(object.tool_calls)) return object.tool_calls.flatMap(callsOf);
  if (typeof object.function === "object") return callsOf(object.function);
  const name = object.name ?? object.tool ?? object.function;
  const given = ARGUMENT_KEYS.map((key) => object[key]).find((each) => each !== undefined);
  if (typeof name !== "string" || (given === undefined && Object.keys(object).length > 1)) return [];
  return [
    {
      id: "",
      name: bareToolName(name),
      arguments: typeof given === "string" ? given : JSON.stringify(given ?? {}),
    },
  ];
}

function* jsonCallsIn(text: string, tools: readonly ToolDefinition[]): Generator<WrittenCalls> {
  for (const { start, end, value } of objectsIn(text)) {
    const before = text.slice(Math.max(0, start - 40), start);
    if (/ANSWER:[^\n]*$/i.test(before)) continue;
    const isTagged = /<tool_call>[\s[]*$/.test(before);
    const found = callsOf(value).filter(({ name }) => isTagged || tools.some((tool) => tool.name === name));
    const name =
      value === undefined && isTagged && /name["']: ?["']([\w-]+)/.exec(text.slice(start, start + 200));
    if (name) found.push({ id: "", name: name[1] as string, arguments: text.slice(start, end) });
    if (found.length > 0) yield { start, end, found };
  }
}

/** Read before the reasoning is dropped, as that takes the header with it. The reply's own turn ends at its call. */
function harmonyCallsIn(reply: string, tools: readonly ToolDefinition[]): ToolCall[] {
  return [...reply.matchAll(HARMONY_HEADER)]
    .slice(0, MAX_HARMONY_CALLS)
    .flatMap(({ 0: header, 1: name = "", index }) => {
      const rest = reply.slice(index + header.length);
      const end = rest.startsWith("{}") ? 2 : (objectsIn(rest).next().value?.end ?? 0);
      const isCall = header.includes("<|message|>") || tools.some((tool) => tool.name === name);
      const endsTurn = /^\s*(?:<\|(?:call|end)\|>|$)/.test(rest.slice(end, end + 100));
      return isCall && endsTurn ? [{ id: "", name, arguments: rest.slice(0, end) }] : [];
    });
}

/**
 * The calls that a reply writes in its text, as tags or as JSON, and the text around them. Outside `<tool_call>` tags
 * only a well-formed call of an offered tool counts, since an answer may look like one. Inside them a broken one does
 * as well, so that the model is told what is wrong with it.
 */
export function callsInText(
  reply: string,
  tools: readonly ToolDefinition[],
): { content: string; calls: ToolCall[] } {
  const addressed = harmonyCallsIn(reply, tools);
  if (addressed.length > 0) return { content: "", calls: addressed };
  const text = withoutThinking(reply);
  const calls: ToolCall[] = [];
  let content = "";
  let from = 0;
  const written = [...taggedCallsIn(text, tools), ...jsonCallsIn(text, tools)];
  for (const { start, end, found } of written.sort((a, b) => a.start - b.start)) {
    // What looks like a call inside another's arguments is text.
    if (start < from) continue;
    for (const call of found) calls.push(call);
    content += text.slice(from, start);
    from = end;
  }
  if (calls.length === 0) return { content: reply, calls };
  const rest = (content + text.slice(from)).replace(WRAPPING, "").trim();
  return { content: /[\p{L}\d]/u.test(rest.replace(/```\w*/g, "")) ? rest : "", calls };
}
