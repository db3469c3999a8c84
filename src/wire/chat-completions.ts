import { z } from "zod";
import type { OfferedModel } from "../backends/providers.ts";
import type { ChatOutcome, ChatRequest } from "../backends/types.ts";
import { type Answer, cutShort, eventsOf, lastOf, TokenCount } from "./answer.ts";

/** The model list of Groq (`context_window`), vLLM (`max_model_len`) and their like. */
export const ModelList = z
  .object({
    data: z.array(z.object({ id: z.string(), context_window: TokenCount, max_model_len: TokenCount })),
  })
  .transform(({ data }): OfferedModel[] =>
    data.map((model) => ({ name: model.id, contextLength: model.context_window ?? model.max_model_len })),
  );

interface CompletionBody {
  model: string;
  messages: ChatRequest["messages"][number][];
  max_tokens: number;
  temperature: number;
  seed: number;
  stream: false;
}

export function completionBody(request: ChatRequest): CompletionBody {
  const { model, messages, maxOutputTokens, temperature, seed } = request;
  return { model, messages: [...messages], max_tokens: maxOutputTokens, temperature, seed, stream: false };
}

const Usage = z.object({
  prompt_tokens: TokenCount,
  completion_tokens: TokenCount,
  total_tokens: TokenCount,
  prompt_tokens_details: z.object({ cached_tokens: TokenCount }).nullish(),
  prompt_cache_hit_tokens: TokenCount,
});

const Parts = z
  .array(z.object({ text: z.string().optional() }))
  .transform((parts) => parts.map(({ text }) => text ?? "").join(""));

const Content = z.object({ content: z.union([z.string(), Parts]).nullish(), refusal: z.string().nullish() });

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

export function readCompletion(answer: Answer): ChatOutcome {
  const events = eventsOf(answer, Completion);
  const choices = events.flatMap((event) => event.choices?.slice(0, 1) ?? []);
  const reason = lastOf(choices, (choice) => choice.finish_reason || undefined);
  const isWhole = answer.streamed ? reason || answer.closed : events[0]?.choices;
  if (!isWhole || reason === "error" || reason === "abort") throw cutShort();
  const contents = choices.map((choice) => choice.message ?? choice.delta);
  const isBlocked = reason === "content_filter" || contents.some((content) => content?.refusal);
  const usage = lastOf(events, (event) => event.usage ?? event.x_groq?.usage);
  return {
    kind: "reply",
    text: isBlocked ? "" : contents.map((content) => content?.content ?? "").join(""),
    finish: isBlocked ? "blocked" : reason === "length" ? "length" : "stop",
    inputTokens: usage?.prompt_tokens,
    cachedTokens: usage?.prompt_tokens_details?.cached_tokens ?? usage?.prompt_cache_hit_tokens,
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
