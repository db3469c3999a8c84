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

export function createDriver({ endpoint: { key = "" }, probe, send }: Transport): Driver {
  const headers = { "x-goog-api-key": key };
  return {
    listModels: () => probe(ModelList, { path: "/v1beta/models?pageSize=1000", headers }),
    findModel: async (name, offered) =>
      offered ? offered.find((model) => model.name === shortName(name)) : { name },
    async chat(request) {
      const resource = request.model.includes("/") ? request.model : `models/${request.model}`;
      const path = `/v1beta/${resource}:generateContent`;
      return readGeneration(await send({ path, headers, body: generationBody(request) }));
    },
  };
}
