import { Agent, fetch as undiciFetch, request as undiciRequest } from "undici";
import type { z } from "zod";
import { messageOf } from "../core/errors.ts";
import { oneLine } from "../core/text.ts";
import { type Answer, cutShort, failureIn, parseAnswer } from "../wire/answer.ts";
import { Fault, refusal } from "../wire/fault.ts";
import { scrub, scrubReply } from "../wire/scrub.ts";
import type { ReplySink, Verbatim } from "../wire/verbatim.ts";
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

/** A POST that is sent with just these headers and bytes. */
export interface RawCall {
  readonly path: string;
  readonly headers: Verbatim["headers"];
  readonly text: string;
}

/** Of the connection and not of the reply, or the account's own. */
const NOT_PASSED_BACK = /^(connection|keep-alive|transfer-encoding|content-length|set-cookie)$/;

/** One provider's address. A failed request rejects with a `Fault`, which holds all that retrying needs. */
export interface Transport {
  readonly endpoint: Endpoint;
  send(call: HttpCall): Promise<Answer>;
  /** Hands the reply to `sink` as it arrives, an error too, with no key in it. Limits silence rather than total time. */
  pass(call: RawCall, sink: ReplySink): Promise<Answer>;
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

  function withQuery(address: string): URL {
    const url = new URL(address);
    url.search = [url.search.slice(1), endpoint.query].filter(Boolean).join("&");
    return url;
  }

  async function open(
    input: string | URL | Request,
    init?: RequestInit,
    signal?: AbortSignal,
  ): Promise<Response> {
    const url = withQuery(String(input));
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

  function read(body: string, contentType: string): Answer {
    const answer = parseAnswer(body, contentType);
    const failure = failureIn(answer);
    if (!failure) return answer;
    throw refusal({ status: 200, body: JSON.stringify(failure), retryAfter: null }, endpoint.secrets);
  }

  async function pass({ path, headers, text }: RawCall, sink: ReplySink): Promise<Answer> {
    const { secrets, basicAuth } = endpoint;
    const { statusCode: status, ...response } = await undiciRequest(withQuery(endpoint.url + path), {
      method: "POST",
      headers: { ...(basicAuth && { authorization: basicAuth }), ...headers },
      body: text,
      dispatcher,
    });
    const passed = Object.entries(response.headers)
      .filter(([name]) => !NOT_PASSED_BACK.test(name))
      .map(([name, value]) => [name, scrubReply(String(value), secrets)]);
    const given: Record<string, string> = Object.fromEntries(passed);
    const hide = (part: string): string => (status < 300 ? scrubReply : scrub)(part, secrets);
    let [body, unsent] = ["", ""];
    sink.start(status, given);
    const decoder = new TextDecoder();
    for await (const chunk of response.body) {
      const piece = decoder.decode(chunk, { stream: true });
      body += piece;
      if (body.length > MAX_BODY_BYTES) throw tooLong();
      // Whole lines, so that a key is never split.
      const end = piece.lastIndexOf("\n") + 1;
      if (end > 0) sink.write(hide(unsent + piece.slice(0, end)));
      unsent = (end > 0 ? "" : unsent) + piece.slice(end);
    }
    sink.write(hide(unsent));
    if (status >= 300) throw refusal({ status, body, retryAfter: given["retry-after"] ?? null }, secrets);
    return read(body, given["content-type"] ?? "");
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
      .then(async (response) => read(await readBody(response), response.headers.get("content-type") ?? ""))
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
    pass: (call, sink) =>
      pass(call, sink).catch((error: unknown) => {
        if (error instanceof Fault) throw error;
        sink.drop();
        throw /^UND_ERR_(HEADERS|BODY)_TIMEOUT$/.test((error as NodeJS.ErrnoException).code ?? "")
          ? new Fault("timeout", `no reply in ${timeoutMs / 1000} s`)
          : networkFault(error, endpoint);
      }),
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

const tooLong = (): Fault => new Fault("refused", `the reply is over ${MAX_BODY_BYTES / 2 ** 20} MB`);

async function readBody(response: Response): Promise<string> {
  const chunks: Uint8Array[] = [];
  let bytes = 0;
  for await (const chunk of response.body ?? []) {
    bytes += chunk.length;
    if (bytes > MAX_BODY_BYTES) throw tooLong();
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
  const isUnbilled =
    /^(ECONNREFUSED|ENOTFOUND|EAI_AGAIN|UND_ERR_CONNECT_TIMEOUT)$|CERT/.test(cause.code ?? "") ||
    cause.syscall === "connect";
  if (cause.code === "ECONNREFUSED")
    return new Fault("unreachable", `nothing is listening at ${url}`, { isUnbilled });
  const reason = oneLine(scrub(cause.code ?? messageOf(cause), secrets), 200);
  return new Fault("unreachable", `cannot reach ${url} (${reason})`, { isUnbilled });
}
