import { z } from "zod";
import { TokenCount } from "../wire/answer.ts";
import { completionBody, readCompletion } from "../wire/chat-completions.ts";
import type { Driver, OfferedModel } from "./providers.ts";
import type { Transport } from "./transport.ts";

/** The model list of Groq (`context_window`), vLLM (`max_model_len`), OpenRouter (`context_length`) and their like. */
const ModelList = z
  .object({
    data: z.array(
      z.object({
        id: z.string(),
        context_window: TokenCount,
        max_model_len: TokenCount,
        context_length: TokenCount,
        supported_parameters: z.array(z.string()).optional().catch(undefined),
      }),
    ),
  })
  .transform(({ data }): OfferedModel[] =>
    data.map((model) => ({
      name: model.id,
      contextLength: model.context_window ?? model.max_model_len ?? model.context_length,
      parameters: model.supported_parameters,
    })),
  );

/** OpenRouter takes these after any model's name, and does not list them. `:free` names another model, and is listed. */
const ROUTING_SUFFIX = /:(nitro|floor|exacto|online)\b/g;

/** `base` lies between the address that the user gives and each route. */
export function chatCompletionsDriver({ endpoint: { key }, probe, send }: Transport, base: string): Driver {
  const headers = key ? { authorization: `Bearer ${key}` } : undefined;
  return {
    listModels: () => probe(ModelList, { path: `${base}/models`, headers }),
    async findModel(name, offered) {
      if (!offered) return { name };
      const listed = (wanted: string): OfferedModel | undefined =>
        offered.find((model) => model.name === wanted);
      return listed(name) ?? listed(name.replace(ROUTING_SUFFIX, ""));
    },
    chat: async (request) =>
      readCompletion(
        await send({ path: `${base}/chat/completions`, headers, body: completionBody(request) }),
      ),
  };
}

export const createDriver = (transport: Transport): Driver => chatCompletionsDriver(transport, "");
