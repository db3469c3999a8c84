import { z } from "zod";
import type { Outcome } from "../conversation/exchange.ts";
import { asFunctions, type Message, type ToolCall } from "../conversation/messages.ts";
import { type Answer, cutShort, eventsOf, lastOf, TokenCount } from "./answer.ts";
import { argumentsObject, argumentsText, type ChatRequest, echoOf, objectIn } from "./calls.ts";

const encodeCall = (call: ToolCall): object => ({
  id: call.id,
  type: "function",
  function: {
    name: call.name,
    arguments: objectIn(call.arguments) ? call.arguments : JSON.stringify(argumentsObject(call)),
  },
  ...objectIn(call.echo),
});

const encoded = new WeakMap<Message, object>();

function encodeMessage(message: Message): object {
  const { role, content, calls, callId, echo } = message;
  const fields = encoded.get(message) ?? {
    role,
    content,
    tool_calls: calls?.map(encodeCall),
    tool_call_id: callId,
    ...objectIn(echo),
  };
  encoded.set(message, fields);
  return fields;
}

export function completionBody(request: ChatRequest): object {
  const { model, messages, tools, maxOutputTokens, temperature, seed } = request;
  return {
    model,
    messages: messages.map(encodeMessage),
    tools: tools?.length ? asFunctions(tools) : undefined,
    [request.capField ?? "max_tokens"]: maxOutputTokens,
    temperature,
    seed,
    stream: false,
  };
}

const Usage = z.object({
  prompt_tokens: TokenCount,
  completion_tokens: TokenCount,
  total_tokens: TokenCount,
  prompt_tokens_details: z.object({ cached_tokens: TokenCount, cache_write_tokens: TokenCount }).nullish(),
  prompt_cache_hit_tokens: TokenCount,
});

const Parts = z
  .array(z.object({ text: z.string().optional() }))
  .transform((parts) => parts.map(({ text }) => text ?? "").join(""));

const Thought = z.string().nullish().catch(undefined);

const CallPiece = z.object({
  index: z.number().nullish(),
  id: z.string().nullish(),
  function: z.object({ name: z.string().nullish(), arguments: z.unknown().optional() }).nullish(),
  // Gemini's compatible route puts its thought signature here.
  extra_content: z.unknown().optional(),
});

const Content = z.object({
  content: z.union([z.string(), Parts]).nullish(),
  refusal: z.string().nullish(),
  tool_calls: z.array(CallPiece).nullish(),
  // Each server wants thinking back in the field that it gave it in: Groq and vLLM, DeepSeek and llama.cpp, OpenRouter.
  reasoning: Thought,
  reasoning_content: Thought,
  reasoning_details: z.array(z.unknown()).nullish().catch(undefined),
});

type Content = z.infer<typeof Content>;

/** A stream gives each call in pieces that share an index. */
function callsIn(contents: readonly Content[], streamed: boolean): ToolCall[] {
  const calls: ToolCall[] = [];
  const places = new Map<number | null | undefined, number>();
  for (const { index, id, function: called, extra_content } of contents.flatMap(
    ({ tool_calls }) => tool_calls ?? [],
  )) {
    const begun = streamed ? places.get(index) : undefined;
    const at = begun !== undefined && (!id || id === calls[begun]?.id) ? begun : calls.length;
    places.set(index, at);
    const earlier = calls[at];
    calls[at] = {
      id: earlier?.id || (id ?? ""),
      name: earlier?.name || (called?.name ?? ""),
      arguments: (earlier?.arguments ?? "") + argumentsText(called?.arguments),
      echo: earlier?.echo ?? echoOf({ extra_content }),
    };
  }
  return calls;
}

function thinkingIn(contents: readonly Content[]): Pick<Message, "reasoning" | "echo"> {
  const joined = (field: "reasoning" | "reasoning_content"): string | undefined =>
    contents.some((each) => typeof each[field] === "string")
      ? contents.map((each) => each[field] ?? "").join("")
      : undefined;
  const [reasoning, reasoning_content] = [joined("reasoning"), joined("reasoning_content")];
  const details = contents.flatMap((each) => each.reasoning_details ?? []);
  return {
    reasoning: reasoning || reasoning_content || undefined,
    echo: echoOf({
      reasoning,
      reasoning_content,
      reasoning_details: details.length > 0 ? details : undefined,
    }),
  };
}

const Completion = z.object({
  model: z.string().nullish(),
  choices: z
    .array(
      z.object({ message: Content.nullish(), delta: Content.nullish(), finish_reason: z.string().nullish() }),
    )
    .nullish(),
  usage: Usage.nullish(),
  x_groq: z.object({ usage: Usage.nullish() }).nullish(),
});

export function readCompletion(answer: Answer): Outcome {
  const events = eventsOf(answer, Completion);
  const choices = events.flatMap((event) => event.choices?.slice(0, 1) ?? []);
  const reason = lastOf(choices, (choice) => choice.finish_reason || undefined);
  const isWhole = answer.streamed ? reason || answer.closed : events[0]?.choices;
  if (!isWhole || reason === "error" || reason === "abort") throw cutShort();
  const contents = choices.flatMap((choice) => choice.message ?? choice.delta ?? []);
  const isBlocked = reason === "content_filter" || contents.some((content) => content.refusal);
  const usage = lastOf(events, (event) => event.usage ?? event.x_groq?.usage);
  return {
    kind: "reply",
    text: isBlocked ? "" : contents.map((content) => content.content ?? "").join(""),
    calls: isBlocked ? [] : callsIn(contents, answer.streamed),
    ...thinkingIn(contents),
    finish: isBlocked ? "blocked" : reason === "length" ? "length" : "stop",
    inputTokens: usage?.prompt_tokens,
    cachedTokens: usage?.prompt_tokens_details?.cached_tokens ?? usage?.prompt_cache_hit_tokens,
    cacheWriteTokens: usage?.prompt_tokens_details?.cache_write_tokens,
    outputTokens: usage && outputTokensOf(usage),
    servedModel: lastOf(events, (event) => event.model),
  };
}

/** Some servers leave thinking out of `completion_tokens`, and count it only in the total. */
function outputTokensOf(usage: z.infer<typeof Usage>): number | undefined {
  const { prompt_tokens: input, completion_tokens: output, total_tokens: total } = usage;
  if (!input || total === undefined || total < input) return output;
  return Math.max(output ?? 0, total - input);
}
