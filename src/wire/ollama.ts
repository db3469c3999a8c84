import { z } from "zod";
import type { Outcome } from "../conversation/exchange.ts";
import { asFunctions } from "../conversation/messages.ts";
import { type Answer, cutShort, eventsOf, lastOf, TokenCount } from "./answer.ts";
import { argumentsObject, argumentsText, type ChatRequest, withAnsweredCalls } from "./calls.ts";

export function chatBody(request: ChatRequest, contextWindow: number | undefined): object {
  const { model, tools, maxOutputTokens, temperature, seed } = request;
  const messages = withAnsweredCalls(request.messages).map(
    ([{ role, content, calls, reasoning }, answered]) => ({
      role,
      content,
      thinking: reasoning,
      tool_calls: calls?.map((call) => ({
        id: call.id,
        function: { name: call.name, arguments: argumentsObject(call) },
      })),
      tool_name: answered?.name,
      tool_call_id: answered?.id,
    }),
  );
  return {
    model,
    messages,
    tools: tools?.length ? asFunctions(tools) : undefined,
    stream: false,
    // Without these two, Ollama drops the oldest messages of a long prompt and tells nobody.
    truncate: false,
    shift: false,
    options: { num_ctx: contextWindow, num_predict: maxOutputTokens, temperature, seed },
  };
}

const Call = z
  .object({
    id: z.string().nullish(),
    function: z.object({ name: z.string(), arguments: z.unknown().optional() }),
  })
  .transform(({ id, function: called }) => ({
    id: id ?? "",
    name: called.name,
    arguments: argumentsText(called.arguments),
  }));

const ChatEvent = z
  .object({
    model: z.string().nullish(),
    message: z
      .object({
        content: z.string().nullish(),
        thinking: z.string().nullish(),
        tool_calls: z.array(Call).nullish(),
      })
      .nullish(),
    done: z.boolean().optional(),
    done_reason: z.string().nullish(),
    prompt_eval_count: TokenCount,
    eval_count: TokenCount,
  })
  .refine((event) => event.message || event.done);

export function readChat(answer: Answer): Outcome {
  const events = eventsOf(answer, ChatEvent);
  const text = events.map((event) => event.message?.content ?? "").join("");
  const last = events.at(-1);
  // Ollama stops a model that repeats one token about 30 times, and never marks that reply done.
  // In a stream, only the repetition tells this from a cut.
  const isUnfinished = answer.streamed ? !last?.done : last?.done === false;
  if (isUnfinished && answer.streamed && !/(.{1,24})\1{19}$/s.test(text.slice(-480))) throw cutShort();
  return {
    kind: "reply",
    text,
    calls: events.flatMap((event) => event.message?.tool_calls ?? []),
    reasoning: events.map((event) => event.message?.thinking ?? "").join("") || undefined,
    finish: isUnfinished ? "aborted" : last?.done_reason === "length" ? "length" : "stop",
    inputTokens: last?.prompt_eval_count,
    outputTokens: last?.eval_count,
    servedModel: lastOf(events, (event) => event.model),
  };
}
