import { asFunctions, type Message, type Request } from "../../conversation/messages.ts";
import { argumentsObject } from "../calls.ts";
import { reasoningItem, thinkingBlock } from "./protocol.ts";

// The other direction of the served protocols: a request as an agent program would send it, for a proxy to work on.

export type Route = "/v1/messages" | "/v1/responses" | "/v1/chat/completions";

export interface Post {
  readonly route: Route;
  readonly headers: Readonly<Record<string, string>>;
  readonly body: object;
}

const MAX_OUTPUT_TOKENS = 32_000;

function anthropicBlocks({ role, content, calls = [], callId, reasoning }: Message): object[] {
  if (role === "tool") return [{ type: "tool_result", tool_use_id: callId, content }];
  return [
    ...(reasoning ? [thinkingBlock(reasoning)] : []),
    ...(content !== "" || calls.length === 0 ? [{ type: "text", text: content }] : []),
    ...calls.map((call) => ({
      type: "tool_use",
      id: call.id,
      name: call.name,
      input: argumentsObject(call),
    })),
  ];
}

function anthropicBody({ messages: all, tools = [], caching }: Request): object {
  const system: object[] = [];
  const messages: { role: string; content: object[] }[] = [];
  for (const [index, message] of all.entries()) {
    const blocks = anthropicBlocks(message);
    const mark = caching?.breakpoints?.find((each) => each.messages === index + 1);
    if (mark)
      blocks.push({
        ...blocks.pop(),
        cache_control: { type: "ephemeral", ...(mark.lastsAnHour && { ttl: "1h" }) },
      });
    const role = message.role === "assistant" ? "assistant" : "user";
    const last = messages.at(-1);
    if (message.role === "system") system.push(...blocks);
    else if (last?.role === role) last.content.push(...blocks);
    else messages.push({ role, content: blocks });
  }
  return {
    max_tokens: MAX_OUTPUT_TOKENS,
    system,
    tools: tools.map(({ name, description, parameters }) => ({
      name,
      description,
      input_schema: parameters,
    })),
    messages,
  };
}

function responsesItems({ role, content, calls = [], callId, reasoning }: Message): object[] {
  if (role === "tool") return [{ type: "function_call_output", call_id: callId, output: content }];
  const part = { type: role === "assistant" ? "output_text" : "input_text", text: content };
  return [
    ...(reasoning ? [reasoningItem(reasoning)] : []),
    ...(content !== "" || calls.length === 0 ? [{ type: "message", role, content: [part] }] : []),
    ...calls.map(({ id, name, arguments: given }) => ({
      type: "function_call",
      call_id: id,
      name,
      arguments: given,
    })),
  ];
}

const responsesBody = ({ messages, tools = [] }: Request): object => ({
  instructions: messages.flatMap(({ role, content }) => (role === "system" ? content : [])).join("\n\n"),
  tools: tools.map((tool) => ({ type: "function", ...tool })),
  input: messages.filter(({ role }) => role !== "system").flatMap(responsesItems),
  store: false,
});

const chatBody = ({ messages, tools }: Request): object => ({
  messages: messages.map(({ role, content, calls, callId, reasoning }) => ({
    role,
    content,
    reasoning_content: reasoning,
    tool_call_id: callId,
    tool_calls: calls?.map(({ id, name, arguments: given }) => ({
      id,
      type: "function",
      function: { name, arguments: given },
    })),
  })),
  tools: tools?.length ? asFunctions(tools) : undefined,
});

const BODIES = {
  "/v1/messages": anthropicBody,
  "/v1/responses": responsesBody,
  "/v1/chat/completions": chatBody,
};

export const asPost = (route: Route, request: Request): Post => ({
  route,
  headers: route === "/v1/messages" ? { "anthropic-version": "2023-06-01" } : {},
  body: { model: request.namedModel, stream: true, ...BODIES[route](request) },
});
