import { completionBody, ModelList, readCompletion } from "../wire/chat-completions.ts";
import type { Driver } from "./providers.ts";
import type { Transport } from "./transport.ts";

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
