import Groq from "groq-sdk";
import type { ChatCompletionCreateParamsNonStreaming } from "groq-sdk/resources/chat/completions";
import { completionBody, readCompletion } from "../wire/chat-completions.ts";
import { ModelList } from "./openai-compatible.ts";
import type { Driver } from "./providers.ts";
import type { Transport } from "./transport.ts";

export function createDriver({ endpoint: { url, key }, probe, send }: Transport): Driver {
  // The SDK's own retries are silent and sleep without a cap, and its log goes to stdout.
  const client = (fetch: typeof globalThis.fetch): Groq =>
    new Groq({ apiKey: key, baseURL: url, fetch, maxRetries: 0, logLevel: "off" });
  return {
    listModels: () => probe(ModelList, (fetch) => client(fetch).models.list()),
    chat: async (request) =>
      readCompletion(
        await send((fetch) =>
          client(fetch).chat.completions.create(
            completionBody(request) as ChatCompletionCreateParamsNonStreaming,
          ),
        ),
      ),
  };
}
