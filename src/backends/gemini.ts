import { type GenerateContentRequest, GoogleGenerativeAI } from "@google/generative-ai";
import { z } from "zod";
import { type Answer, cutShort, eventsOf, lastOf, TokenCount } from "../wire/answer.ts";
import type { Driver, OfferedModel } from "./providers.ts";
import type { Transport } from "./transport.ts";
import type { ChatOutcome, ChatRequest } from "./types.ts";

const shortName = (model: string): string => model.replace(/^models\//, "");

const ModelList = z
  .object({
    models: z.array(
      z.object({
        name: z.string(),
        inputTokenLimit: TokenCount,
        supportedGenerationMethods: z.array(z.string()).optional(),
      }),
    ),
  })
  .transform(({ models }): OfferedModel[] =>
    models
      .filter((model) => model.supportedGenerationMethods?.includes("generateContent") ?? true)
      .map((model) => ({ name: shortName(model.name), contextLength: model.inputTokenLimit })),
  );

const Part = z.object({ text: z.string().optional(), thought: z.boolean().optional() });

const Generation = z.object({
  candidates: z
    .array(
      z.object({
        content: z.object({ parts: z.array(Part).nullish() }).nullish(),
        finishReason: z.string().nullish(),
      }),
    )
    .nullish(),
  promptFeedback: z.object({ blockReason: z.string().nullish() }).nullish(),
  usageMetadata: z
    .object({
      promptTokenCount: TokenCount,
      cachedContentTokenCount: TokenCount,
      candidatesTokenCount: TokenCount,
      thoughtsTokenCount: TokenCount,
    })
    .nullish(),
  modelVersion: z.string().nullish(),
});

const BLOCKED = ["SAFETY", "RECITATION", "LANGUAGE", "BLOCKLIST", "PROHIBITED_CONTENT", "SPII"];

export function createDriver({ endpoint: { url, key = "" }, probe, send }: Transport): Driver {
  const client = new GoogleGenerativeAI(key);
  return {
    // The SDK cannot list models.
    listModels: () =>
      probe(ModelList, (fetch) =>
        fetch(`${url}/v1beta/models?pageSize=1000`, { headers: { "x-goog-api-key": key } }),
      ),
    findModel: async (name, offered) =>
      offered ? offered.find((model) => model.name === shortName(name)) : { name },
    async chat(request) {
      const model = client.getGenerativeModel({ model: request.model }, { baseUrl: url });
      return readGeneration(
        await send((fetch) => withFetch(fetch, () => model.generateContent(bodyOf(request)))),
      );
    },
  };
}

/**
 * The SDK takes no fetch of ours, but picks up the global one before its first await. The global is back
 * before any other code can run.
 */
function withFetch<T>(fetch: typeof globalThis.fetch, start: () => T): T {
  const original = globalThis.fetch;
  globalThis.fetch = fetch;
  try {
    return start();
  } finally {
    globalThis.fetch = original;
  }
}

function bodyOf({ messages, maxOutputTokens, temperature, seed }: ChatRequest): GenerateContentRequest {
  const system = messages.filter(({ role }) => role === "system").map(({ content }) => ({ text: content }));
  // The API takes a seed, which the SDK forwards though its types lack it.
  const generationConfig = { maxOutputTokens, temperature, seed };
  return {
    systemInstruction: system.length > 0 ? { role: "system", parts: system } : undefined,
    contents: messages
      .filter(({ role }) => role !== "system")
      .map(({ role, content }) => ({ role: role === "user" ? "user" : "model", parts: [{ text: content }] })),
    generationConfig,
  };
}

function readGeneration(answer: Answer): ChatOutcome {
  const events = eventsOf(answer, Generation);
  const candidates = events.flatMap((event) => event.candidates?.slice(0, 1) ?? []);
  const reason = lastOf(candidates, (candidate) => candidate.finishReason);
  const isBlocked =
    BLOCKED.includes(reason ?? "") || events.some((event) => event.promptFeedback?.blockReason);
  if (answer.streamed && !reason && !isBlocked) throw cutShort();
  const parts = candidates.flatMap((candidate) => candidate.content?.parts ?? []);
  const usage = lastOf(events, (event) => event.usageMetadata);
  const outputs = [usage?.candidatesTokenCount, usage?.thoughtsTokenCount].filter(
    (count) => count !== undefined,
  );
  return {
    kind: "reply",
    text: isBlocked ? "" : parts.map(({ text, thought }) => (thought ? "" : (text ?? ""))).join(""),
    finish: isBlocked ? "blocked" : finishOf(reason ?? "STOP"),
    inputTokens: usage?.promptTokenCount,
    cachedTokens: usage?.cachedContentTokenCount,
    outputTokens: outputs.length > 0 ? outputs.reduce((sum, count) => sum + count) : undefined,
    servedModel: lastOf(events, (event) => event.modelVersion),
  };
}

function finishOf(reason: string): "stop" | "length" | "aborted" {
  if (reason === "STOP") return "stop";
  return reason === "MAX_TOKENS" ? "length" : "aborted";
}
