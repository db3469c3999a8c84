import { Agent, fetch as undiciFetch } from "undici";
import type { z } from "zod";
import { messageOf } from "../core/errors.ts";
import { oneLine } from "../core/text.ts";
import { type Answer, cutShort, parseAnswer } from "../wire/answer.ts";
import { Fault, refusal } from "../wire/fault.ts";
import { scrub } from "../wire/scrub.ts";
import type { Endpoint } from "./endpoint.ts";

const PROBE_TIMEOUT_MS = 10_000;
const MAX_BODY_BYTES = 32 * 2 ** 20;

/** A GET, or with a body a POST of it as JSON. */
export interface HttpCall {
  /** After the endpoint's address. */
  readonly path: string;
  readonly headers?: Readonly<Record<string, string>>;
  readonly body?: unknown;
}

/** One provider's address. A failed request rejects with a `Fault`, which holds all that retrying needs. */
export interface Transport {
  readonly endpoint: Endpoint;
  send(call: HttpCall): Promise<Answer>;
  /** Asks about the server. Undefined where the route is missing or out of order: the chat call then decides. */
  probe<T>(schema: z.ZodType<T>, call: HttpCall): Promise<T | undefined>;
  /** For downloads: leaves the body unread, and limits silence rather than total time. */
  readonly streamingFetch: typeof globalThis.fetch;
}

export function createTransport(endpoint: Endpoint, timeoutMs: number): Transport {
  // The default agent gives up after 300 s, which a CPU can need before its first token.
  // Trying both address families lets "localhost" work whichever of them the server has bound.
  const dispatcher = new Agent({
    headersTimeout: timeoutMs + 1000,
    bodyTimeout: timeoutMs + 1000,
    autoSelectFamily: true,
  });

  async function open(
    input: string | URL | Request,
    init?: RequestInit,
    signal?: AbortSignal,
  ): Promise<Response> {
    const url = new URL(String(input));
    url.search = [url.search.slice(1), endpoint.query].filter(Boolean).join("&");
    const headers = Object.fromEntries(new Headers(init?.headers));
    if (endpoint.basicAuth) headers.authorization ??= endpoint.basicAuth;
    const body = init?.body as string | undefined;
    // A redirect would take the prompt and the key to a host that the user never named.
    const request = { method: init?.method, headers, body, signal, dispatcher, redirect: "manual" as const };
    const response = (await undiciFetch(url, request)) as Response;
    if (response.ok) return response;
    const retryAfter = response.headers.get("retry-after");
    throw refusal({ status: response.status, body: await readBody(response), retryAfter }, endpoint.secrets);
  }

  async function read(response: Response): Promise<Answer> {
    const answer = parseAnswer(await readBody(response), response.headers.get("content-type") ?? "");
    const failure = answer.events.find((event) => (event as { error?: unknown } | null)?.error);
    if (!failure) return answer;
    throw refusal(
      { status: response.status, body: JSON.stringify(failure), retryAfter: null },
      endpoint.secrets,
    );
  }

  function exchange({ path, headers, body }: HttpCall, limitMs: number): Promise<Answer> {
    const signal = AbortSignal.timeout(limitMs);
    const init =
      body === undefined
        ? { headers }
        : {
            method: "POST",
            headers: { "content-type": "application/json", ...headers },
            body: JSON.stringify(body),
          };
    return open(endpoint.url + path, init, signal)
      .then(read)
      .catch((error: unknown) => {
        if (error instanceof Fault) throw error;
        throw signal.aborted
          ? new Fault("timeout", `no reply in ${limitMs / 1000} s`)
          : networkFault(error, endpoint);
      });
  }

  return {
    endpoint,
    send: (call) => exchange(call, timeoutMs),
    async probe(schema, call) {
      try {
        return schema.safeParse((await exchange(call, PROBE_TIMEOUT_MS)).events[0]).data;
      } catch (error) {
        if (error instanceof Fault && !["unreachable", "timeout", "key"].includes(error.kind))
          return undefined;
        throw error;
      }
    },
    streamingFetch: (input, init) => open(input, init),
  };
}

async function readBody(response: Response): Promise<string> {
  const chunks: Uint8Array[] = [];
  let bytes = 0;
  for await (const chunk of response.body ?? []) {
    bytes += chunk.length;
    if (bytes > MAX_BODY_BYTES)
      throw new Fault("refused", `the reply is over ${MAX_BODY_BYTES / 2 ** 20} MB`);
    chunks.push(chunk);
  }
  return new TextDecoder().decode(Buffer.concat(chunks));
}

function networkFault(error: unknown, { url, secrets }: Endpoint): Fault {
  if (messageOf(error) === "terminated") return cutShort();
  const cause = ((error as Error).cause ?? error) as NodeJS.ErrnoException;
  if (["UND_ERR_SOCKET", "ECONNRESET", "EPIPE"].includes(cause.code ?? "")) {
    return new Fault("outage", "the connection was dropped");
  }
  if (cause.code === "ECONNREFUSED") return new Fault("unreachable", `nothing is listening at ${url}`);
  const reason = oneLine(scrub(cause.code ?? messageOf(cause), secrets), 200);
  return new Fault("unreachable", `cannot reach ${url} (${reason})`);
}
