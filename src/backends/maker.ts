import { z } from "zod";
import { termsOf } from "../conversation/cost-terms.ts";
import type { Reply } from "../conversation/exchange.ts";
import { DEFAULT_PROGRAM_OUTPUT_TOKENS } from "../core/defaults.ts";
import { formatCount } from "../core/format.ts";
import type { MakerCodec } from "../wire/maker.ts";
import type { ConnectOptions, Driver, OfferedModel } from "./providers.ts";
import type { Transport } from "./transport.ts";

const ModelList = z
  .object({ data: z.array(z.object({ id: z.string() })) })
  .transform(({ data }): OfferedModel[] => data.map(({ id }) => ({ name: id })));

/** Those of the program's connection to the bridge, and its key for that. The reply has to be readable here. */
const NOT_PASSED =
  /^(host|connection|keep-alive|upgrade|expect|te|transfer-encoding|content-length|accept-encoding|authorization|proxy-.*|x-api-key)$/;

const HOSTED_TOOLS_NOTE =
  "The provider's own tools, such as web search, were taken out of the program's requests, as they could find the fix and are billed apart.";

/** Anthropic's Messages API, or OpenAI's Responses API. */
export function makerDriver(codec: MakerCodec, transport: Transport, options: ConnectOptions): Driver {
  const { route, limitField } = codec;
  const headers = codec.headers(transport.endpoint.key ?? "");
  return {
    route,
    // The lists leave out aliases that work, so only a check of the key asks for one.
    listModels: async () =>
      options.needsModelList ? transport.probe(ModelList, { path: "/v1/models", headers }) : undefined,
    findModel: async (name) => ({ name }),
    chat: async (request) =>
      codec.read(await transport.send({ path: route, headers, body: codec.body(request) })).reply,

    prepare({ body: given, original, query, headers: own }, { model, programOutputTokens }) {
      const ownLimit = z.int().nonnegative().safeParse(given[limitField]).data;
      const limit = ownLimit ?? programOutputTokens ?? DEFAULT_PROGRAM_OUTPUT_TOKENS;
      const kept = codec.withoutHostedTools(given);
      const isAsSent = kept === original.body && kept.model === model && ownLimit !== undefined;
      const body = { ...kept, model, [limitField]: limit };
      const notes = [
        ...(kept === given ? [] : [HOSTED_TOOLS_NOTE]),
        ...(ownLimit === undefined
          ? [
              `Requests that set no limit on their output were given one of ${formatCount(limit)} tokens (--max-output-tokens).`,
            ]
          : []),
      ];
      const passed = Object.entries(own).filter(([name]) => !NOT_PASSED.test(name));
      const call = {
        path: route + query,
        headers: { ...headers, ...Object.fromEntries(passed) },
        text: isAsSent ? original.text : JSON.stringify(body),
      };
      return {
        terms: termsOf(body, model, limit),
        async send(sink): Promise<Reply> {
          const { id, reply } = codec.read(await transport.pass(call, sink));
          sink.finish(id, reply);
          // The program keeps the model's thinking, and sends it back by itself.
          return { ...reply, reasoning: undefined, echo: undefined, outputLimit: limit, notes };
        },
      };
    },
  };
}
