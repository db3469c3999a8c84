import { z } from "zod";
import { parseJson } from "../core/parse-json.ts";
import type { ToolCall, ToolDefinition } from "./messages.ts";

/** Calls, and the part of a reply's text that wrote them. */
export interface WrittenCalls {
  readonly start: number;
  readonly end: number;
  readonly found: readonly ToolCall[];
}

/** Qwen's and Llama's `<function=read>`, MiniMax's `<invoke name="read">`, and GLM's name after `<tool_call>`. */
const OPENING =
  /<(?:function|invoke)(?:=| name=)["']?([\w.-]{1,80})["']?>|(?<=<tool_call>\s{0,9})([\w.-]{1,80})(?=\s{0,9}<(?:arg_key|\/tool_call)>)/g;
const CLOSING = /\s*(?:<\/(?:function|invoke)>|(?=<\/tool_call>))/y;
const ARGUMENT =
  /\s*(?:<parameter(?:=| name=)["']?([\w.-]{1,80})["']?>|<arg_key>([\w.-]{1,80})<\/arg_key>\s*<arg_value>)/y;
/** A closing tag ends a value only where the call goes on or ends, since a file's text may hold one too. */
const VALUE_END =
  /<\/(?:parameter|arg_value)>(?=\s{0,99}(?:$|<(?:parameter[= ]|arg_key>|\/(?:function|invoke|tool_call)>)))|(?<=\n)(?=<parameter=|<\/function>)/g;

const Typed = z.object({ type: z.unknown().optional() });

/** Tags hold text, so the tool's schema says which values are JSON. */
function typedValue(written: string, name: string, tool: ToolDefinition | undefined): unknown {
  const text = written.replace(/^\r?\n/, "").replace(/\r?\n$/, "");
  const { type = "string" } = Typed.safeParse(Object(tool?.parameters.properties)[name]).data ?? {};
  if ([type].flat().includes("string")) return text;
  return parseJson(text.trim().replace(/^(?:True|False)$/, (word) => word.toLowerCase())) ?? text;
}

function findFrom(pattern: RegExp, text: string, index: number): RegExpExecArray | null {
  pattern.lastIndex = index;
  return pattern.exec(text);
}

/** The arguments that start at `start`, as JSON. Those of a call that is cut off stay as written, and so are refused. */
function argumentsAt(
  text: string,
  start: number,
  tool: ToolDefinition | undefined,
): { given: string; end: number; isClosed: boolean } {
  const given = new Map<string, unknown>();
  let at = start;
  for (let opened = findFrom(ARGUMENT, text, at); opened; opened = findFrom(ARGUMENT, text, at)) {
    const [name, from] = [opened[1] ?? opened[2] ?? "", at + opened[0].length];
    const closed = findFrom(VALUE_END, text, from);
    if (!closed) return { given: text.slice(start), end: text.length, isClosed: false };
    given.set(name, typedValue(text.slice(from, closed.index), name, tool));
    at = closed.index + closed[0].length;
  }
  const json =
    given.size === 0
      ? /^\s*(\{(?:(?!<\/?function)[\s\S])*)(?=<\/function>)/.exec(text.slice(at, at + 100_000))
      : null;
  at += json?.[0].length ?? 0;
  const closing = findFrom(CLOSING, text, at);
  return {
    given: json?.[1]?.trim() ?? JSON.stringify(Object.fromEntries(given)),
    end: at + (closing?.[0].length ?? 0),
    isClosed: closing !== null,
  };
}

export function* taggedCallsIn(text: string, tools: readonly ToolDefinition[]): Generator<WrittenCalls> {
  for (let opened = findFrom(OPENING, text, 0); opened; ) {
    const [start, name] = [opened.index, opened[1] ?? opened[2] ?? ""];
    const tool = tools.find((offered) => offered.name === name);
    const { given, end, isClosed } = argumentsAt(text, start + opened[0].length, tool);
    const isTagged = /tool_call>\s*$/.test(text.slice(Math.max(0, start - 40), start));
    if (isTagged || (tool && isClosed)) yield { start, end, found: [{ id: "", name, arguments: given }] };
    opened = findFrom(OPENING, text, end);
  }
}
