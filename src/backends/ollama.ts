import { z } from "zod";
import { messageOf } from "../core/errors.ts";
import { oneLine } from "../core/text.ts";
import { TokenCount } from "../wire/answer.ts";
import { chatBody, readChat } from "../wire/ollama.ts";
import { scrub } from "../wire/scrub.ts";
import { isCloudModel } from "./endpoint.ts";
import type { ConnectOptions, Driver, OfferedModel } from "./providers.ts";
import type { Transport } from "./transport.ts";
import { BackendError } from "./types.ts";

/** The first release that honours `truncate` and `shift`. */
const MIN_VERSION = "0.12.6";

const Version = z.object({ version: z.string().regex(/^\d{1,4}\.\d{1,4}\.\d{1,4}(\D.{0,40})?$/) });

const ModelList = z
  .object({ models: z.array(z.object({ name: z.string() })) })
  .transform(({ models }): OfferedModel[] => models);

const ModelDetails = z.object({
  model_info: z.record(z.string(), z.unknown()).nullish(),
  remote_host: z.string().nullish(),
});

export function createDriver(transport: Transport, options: ConnectOptions): Driver {
  const { probe, send } = transport;
  return {
    async listModels() {
      const server = await probe(Version, { path: "/api/version" });
      if (server) refuseIfOld(server.version);
      else
        options.notify(
          `ollama: the server names no version. Before ${MIN_VERSION}, it cuts long prompts silently.`,
        );
      return probe(ModelList, { path: "/api/tags" });
    },

    async findModel(name, offered) {
      const isListed = offered?.some((model) => fullName(model.name) === fullName(name));
      if (!isListed && options.pull) await pull(name, transport, options);
      else if (isListed === false && !isCloudModel(name)) return undefined;
      const details = await probe(ModelDetails, { path: "/api/show", body: { model: name } });
      if (details?.remote_host && !isCloudModel(name)) {
        throw new BackendError(
          `${name} is another name for a cloud model, so prompts would leave this machine. ` +
            "If you mean that, give its own name, which ends in cloud.",
        );
      }
      return { name, contextLength: trainedLength(details?.model_info ?? {}) };
    },

    chat: async (request, contextWindow) =>
      readChat(await send({ path: "/api/chat", body: chatBody(request, contextWindow) })),
  };
}

function refuseIfOld(version: string): void {
  const isSourceBuild = version.startsWith("0.0.0");
  if (isSourceBuild || version.localeCompare(MIN_VERSION, "en", { numeric: true }) >= 0) return;
  throw new BackendError(
    `Ollama ${version} silently cuts prompts that are too long, which would falsify the results. ` +
      `Upgrade to ${MIN_VERSION} or later: https://ollama.com/download`,
  );
}

function fullName(name: string): string {
  return (/:[^/]*$/.test(name) ? name : `${name}:latest`).toLowerCase();
}

function trainedLength(info: Readonly<Record<string, unknown>>): number | undefined {
  const anyKey = Object.keys(info).find((key) => /^[^.]+\.context_length$/.test(key)) ?? "";
  return TokenCount.parse(info[`${info["general.architecture"]}.context_length`] ?? info[anyKey]);
}

async function pull(
  model: string,
  { endpoint, streamingFetch }: Transport,
  options: ConnectOptions,
): Promise<void> {
  const { Ollama } = await import("ollama");
  const client = new Ollama({ host: endpoint.url, fetch: streamingFetch });
  const bar = options.progress(`Pulling ${model}`);
  const layers = new Map<string, { completed: number; total: number }>();
  const sum = (field: "completed" | "total"): number =>
    [...layers.values()].reduce((bytes, layer) => bytes + layer[field], 0);
  try {
    for await (const { digest, completed = 0, total } of await client.pull({ model, stream: true })) {
      if (!total) continue;
      layers.set(digest, { completed, total });
      bar.update(sum("completed"), sum("total"));
    }
  } catch (error) {
    const cause = oneLine(scrub(messageOf(error), endpoint.secrets), 300);
    throw new BackendError(`Cannot pull ${model}: ${cause}\nCheck the name and the network, then run again.`);
  } finally {
    bar.finish();
  }
}
