import { z } from "zod";
import { anything, listOf, optional, text, timeMs, tokens } from "./fields.ts";
import { argumentsOf, checkedUsage, textOf } from "./plain-fields.ts";
import type { LogFormat, LogSink, RequestFacts } from "./reader.ts";
import { createThread, type Thread } from "./thread.ts";

const detailsSchema = optional(z.object({ cached_tokens: tokens, cache_write_tokens: tokens }));

const usageSchema = z.object({
  prompt_tokens: tokens,
  completion_tokens: tokens,
  prompt_tokens_details: detailsSchema,
  // The Responses API's names for the same three.
  input_tokens: tokens,
  output_tokens: tokens,
  input_tokens_details: detailsSchema,
  // DeepSeek's field, then those that LiteLLM passes on from Anthropic.
  prompt_cache_hit_tokens: tokens,
  cache_read_input_tokens: tokens,
  cache_creation_input_tokens: tokens,
});

const responseSchema = z.object({
  id: text,
  model: text,
  created: timeMs,
  created_at: timeMs,
  usage: optional(usageSchema),
});
const functionSchema = z.object({ name: text, arguments: z.unknown().optional() });

/** An item of the Responses API: part of a reply's output, or a tool's result. */
const itemSchema = functionSchema.extend({ type: text, call_id: text, content: anything, output: anything });

const chatSchema = z.object({
  role: z.string(),
  content: z.unknown().optional(),
  tool_call_id: text,
  tool_calls: optional(z.array(z.object({ id: text, function: optional(functionSchema) }))),
  function_call: optional(functionSchema),
  extra: optional(z.object({ response: optional(responseSchema) })),
});

/** A reply or a tool's result of the Responses API, as the chat message that it stands for. */
const responsesSchema = z.union([
  responseSchema.extend({ object: z.literal("response"), output: listOf(itemSchema) }).transform(
    ({ output, ...response }): ChatMessage => ({
      role: "assistant",
      content: output.flatMap(({ type, content }) => (type === "message" ? content : [])),
      tool_calls: output.flatMap((item) => (item.call_id ? [{ id: item.call_id, function: item }] : [])),
      extra: { response },
    }),
  ),
  itemSchema
    .extend({ type: z.literal("function_call_output") })
    .transform(
      ({ call_id, output }): ChatMessage => ({ role: "tool", tool_call_id: call_id, content: output }),
    ),
]);

const messageSchema = z.union([chatSchema, responsesSchema]);

const toolList = optional(z.array(z.unknown()).min(1));

const documentSchema = z.preprocess(
  (value) => (Array.isArray(value) ? { messages: value } : value),
  z.object({
    messages: z.array(z.unknown()),
    model: text,
    trajectory_format: text,
    system: z.unknown().optional(),
    tools: toolList,
    functions: toolList,
  }),
);

/** Anthropic's way to write a tool call and its result, as parts of a message. */
const toolPartSchema = z.looseObject({
  type: z.literal(["tool_use", "tool_result"]),
  id: text,
  name: text,
  tool_use_id: text,
});

type ChatMessage = z.infer<typeof chatSchema>;
type ToolPart = z.infer<typeof toolPartSchema>;

/** mini-swe-agent's first protocol: the command is a fenced block in the reply, and a user message answers it. */
const FENCED_COMMAND = /```(bash|mswea_bash_command)\s/;

function factsOf({ extra }: ChatMessage, defaultModel: string | undefined): RequestFacts {
  const { id, model = defaultModel, usage } = extra?.response ?? {};
  const details = usage?.prompt_tokens_details ?? usage?.input_tokens_details;
  const inputTokens = usage?.prompt_tokens || usage?.input_tokens || 0;
  return {
    ids: id ? [`${id}:${inputTokens}`] : [],
    model,
    usage:
      usage &&
      checkedUsage({
        inputTokens,
        cacheReadTokens:
          details?.cached_tokens || usage.prompt_cache_hit_tokens || usage.cache_read_input_tokens,
        cacheWriteTokens: details?.cache_write_tokens || usage.cache_creation_input_tokens,
        outputTokens: usage.completion_tokens || usage.output_tokens,
      }),
  };
}

function addCalls({ tool_calls: calls = [], function_call: legacy }: ChatMessage, thread: Thread): void {
  for (const { id, function: called } of legacy ? [{ id: undefined, function: legacy }] : calls) {
    thread.call(id, called?.name ?? "tool", argumentsOf(called?.arguments));
  }
}

function splitContent({ content }: ChatMessage): { rest: unknown; toolParts: ToolPart[] } {
  if (!Array.isArray(content)) return { rest: content, toolParts: [] };
  const parsed = content.map((part) => toolPartSchema.safeParse(part).data);
  return {
    rest: content.filter((_, index) => !parsed[index]),
    toolParts: parsed.flatMap((part) => part ?? []),
  };
}

function addToolParts(parts: readonly ToolPart[], thread: Thread, sink: LogSink): void {
  for (const part of parts) {
    if (part.type === "tool_use") thread.call(part.id, part.name ?? "tool", argumentsOf(part.input));
    else thread.result(part.tool_use_id, textOf(part.content, sink));
  }
}

function parseChat(value: unknown) {
  const document = documentSchema.safeParse(value).data;
  const messages = (document?.messages ?? []).flatMap((item) => messageSchema.safeParse(item).data ?? []);
  if (!document || !messages.some(({ role }) => role === "user" || role === "assistant")) return undefined;
  const isTrajectory =
    document.trajectory_format?.startsWith("mini-swe-agent") || messages.some(({ extra }) => extra?.response);
  return { document, messages, isTrajectory };
}

function readChat(value: unknown, sink: LogSink): void {
  const chat = parseChat(value);
  if (!chat) {
    sink.passOver("unreadable line");
    return;
  }
  const { document, messages, isTrajectory } = chat;
  for (let unread = document.messages.length - messages.length; unread > 0; unread--) {
    sink.passOver("unreadable message");
  }
  const hasSystem = messages[0]?.role === "system" || messages[0]?.role === "developer";
  const prefix = [
    argumentsOf(document.tools ?? document.functions),
    textOf(document.system, sink),
    hasSystem ? textOf(messages.shift()?.content, sink) : "",
  ];
  const thread = createThread("", sink, prefix.filter(Boolean).join("\n"));

  let awaitsOutput = false;
  for (const message of messages) {
    const { role } = message;
    const { rest, toolParts } = splitContent(message);
    const said = textOf(rest, sink);
    const response = message.extra?.response;
    // A badly formed reply is billed too. It is kept on the message that complains of it.
    if (role === "assistant" || response?.usage)
      thread.request(factsOf(message, document.model), response?.created ?? response?.created_at);
    if (role === "assistant") {
      thread.reply(said);
      addCalls(message, thread);
    } else if (role === "tool" || role === "function") thread.result(message.tool_call_id, said);
    else if (role === "user" && awaitsOutput) {
      thread.call(undefined, "bash", "");
      thread.result(undefined, said);
    } else if (role !== "exit") thread.say(role === "user" ? "task" : "note", said);
    addToolParts(toolParts, thread, sink);
    awaitsOutput = isTrajectory && role === "assistant" && !message.tool_calls && FENCED_COMMAND.test(said);
  }
  thread.cut();
}

const chatFormat = (name: string, isTrajectory: boolean): LogFormat => ({
  name,
  recognizes: (value) => parseChat(value)?.isTrajectory === isTrajectory,
  open: (sink) => ({ read: (value) => readChat(value, sink) }),
});

export const miniSweAgent = chatFormat("mini-swe-agent", true);
/** OpenAI-style messages, bare or under `messages`. */
export const chatMessages = chatFormat("openai-messages", false);
