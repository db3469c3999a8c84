import { z } from "zod";
import { argumentsText } from "../calls.ts";
import {
  CacheControl,
  type Decoded,
  Description,
  Parts,
  type Protocol,
  refuseAsOpenAi,
  requestBuilder,
  Schema,
  type Served,
  textOfParts,
} from "./protocol.ts";

const Call = z
  .object({ id: z.string(), function: z.object({ name: z.string(), arguments: z.unknown().optional() }) })
  .transform(({ id, function: called }) => ({
    id,
    name: called.name,
    arguments: argumentsText(called.arguments),
  }));

const Body = z.object({
  model: z.string().default(""),
  stream: z.boolean().nullish(),
  messages: z
    .array(
      z.object({
        role: z.string(),
        content: Parts,
        tool_calls: z.array(Call).nullish(),
        tool_call_id: z.string().nullish(),
        cache_control: CacheControl,
      }),
    )
    .min(1),
  tools: z
    .array(
      z.object({
        function: z.object({ name: z.string(), description: Description, parameters: Schema }).optional(),
      }),
    )
    .nullish(),
  prompt_cache_retention: z.string().nullish(),
});

function encode(
  model: string,
  { id, message, finish, inputTokens, outputTokens, cacheReadTokens }: Served,
): ReturnType<Decoded["encode"]> {
  const calls = message.calls?.map((call) => ({
    id: call.id,
    type: "function",
    function: { name: call.name, arguments: call.arguments },
  }));
  const said = { role: "assistant", content: calls && message.content === "" ? null : message.content };
  const finish_reason = calls ? "tool_calls" : finish === "length" ? "length" : "stop";
  const usage = {
    prompt_tokens: inputTokens,
    ...(cacheReadTokens !== undefined && { prompt_tokens_details: { cached_tokens: cacheReadTokens } }),
    completion_tokens: outputTokens,
    total_tokens: inputTokens + outputTokens,
  };
  const head = { id: `chatcmpl-${id}`, created: Math.floor(Date.now() / 1000), model };
  const chunk = (delta: object, reason: string | null) => ({
    ...head,
    object: "chat.completion.chunk",
    choices: [{ index: 0, delta, finish_reason: reason }],
  });
  const choices = [{ index: 0, message: { ...said, tool_calls: calls }, finish_reason }];
  return {
    body: { ...head, object: "chat.completion", choices, usage },
    events: [
      chunk({ ...said, tool_calls: calls?.map((call, index) => ({ index, ...call })) }, null),
      { ...chunk({}, finish_reason), usage },
      "[DONE]",
    ].map((data) => ({ data })),
  };
}

export const chatCompletions: Protocol = {
  decode(given) {
    const { model, stream, messages: turns, tools, prompt_cache_retention } = Body.parse(given);
    const { messages, breakpoints, say, reply, mark } = requestBuilder();
    for (const { role, content, tool_calls, tool_call_id, cache_control } of turns) {
      const text = textOfParts(content);
      if (role === "assistant") reply(text, tool_calls ?? []);
      else if (role === "tool") messages.push({ role, content: text, callId: tool_call_id ?? undefined });
      else say(role, text);
      // Gateways to Claude take Anthropic's breakpoints on this route too.
      mark(cache_control ?? content.findLast((part) => part.cache_control)?.cache_control);
    }
    const caching = {
      breakpoints: breakpoints.length > 0 ? breakpoints : undefined,
      lastsADay: prompt_cache_retention === "24h",
    };
    return {
      request: {
        messages,
        tools: tools?.flatMap((tool) => tool.function ?? []),
        caching,
        namedModel: model || undefined,
      },
      streams: stream ?? false,
      encode: (served) => encode(model, served),
    };
  },
  refuse: (problem) => ({ body: refuseAsOpenAi(problem), event: { data: refuseAsOpenAi(problem) } }),
};
