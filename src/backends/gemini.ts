import { type GenerateContentRequest, GoogleGenerativeAI } from "@google/generative-ai";
import { z } from "zod";
import { TokenCount } from "../wire/answer.ts";
import { generationBody, readGeneration } from "../wire/gemini.ts";
import type { Driver, OfferedModel } from "./providers.ts";
import type { Transport } from "./transport.ts";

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
        await send((fetch) =>
          withFetch(fetch, () => model.generateContent(generationBody(request) as GenerateContentRequest)),
        ),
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
