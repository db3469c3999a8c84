import { z } from "zod";
import { TokenCount } from "../wire/answer.ts";
import { completionBody, readCompletion } from "../wire/chat-completions.ts";
import type { Driver, OfferedModel } from "./providers.ts";
import type { Transport } from "./transport.ts";

/** The model list of Groq (`context_window`), vLLM (`max_model_len`) and their like. */
export const ModelList = z
  .object({
    data: z.array(z.object({ id: z.string(), context_window: TokenCount, max_model_len: TokenCount })),
  })
  .transform(({ data }): OfferedModel[] =>
    data.map((model) => ({ name: model.id, contextLength: model.context_window ?? model.max_model_len })),
  );

export function createDriver({ endpoint: { url, key }, probe, send }: Transport): Driver {
  const headers = { "content-type": "application/json", ...(key && { authorization: `Bearer ${key}` }) };
  return {
    listModels: () => probe(ModelList, (fetch) => fetch(`${url}/models`, { headers })),
    async chat(request) {
      const init = { method: "POST", headers, body: JSON.stringify(completionBody(request)) };
      return readCompletion(await send((fetch) => fetch(`${url}/chat/completions`, init)));
    },
  };
}
