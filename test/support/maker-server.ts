import { subscribe, unsubscribe } from "node:diagnostics_channel";
import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { onTestFinished } from "vitest";
import { openProtocols } from "../../src/agents/program/bridge.ts";
import { QUIZ_VALUES } from "./workspace.ts";

export const MAKER_KEY = "sk-made-up-0123456789abcdefghij";
export const MAKER_ENV = { ANTHROPIC_API_KEY: MAKER_KEY, OPENAI_API_KEY: MAKER_KEY };

/** Dollars for a million tokens, written out here so that a bill is not checked against itself. */
const RATES = {
  "claude-opus-5-6": { fresh: 4, read: 0.2, write: 5, hour: 8, output: 20 },
  "claude-haiku-4-5": { fresh: 1, read: 0.1, write: 1.25, hour: 2, output: 5 },
  "gpt-6.3-astra": { fresh: 8, read: 0.4, write: 10, hour: 0, output: 40 },
  "gpt-6.1-terra": { fresh: 1, read: 0.05, write: 1.25, hour: 0, output: 5 },
};

function usageFor(route: string, { fresh, read, write, hour, output }) {
  const input = fresh + read + write;
  const details = { cached_tokens: read, cache_write_tokens: write };
  if (route === "/v1/responses")
    return {
      input_tokens: input,
      input_tokens_details: details,
      output_tokens: output,
      total_tokens: input + output,
    };
  if (route !== "/v1/messages")
    return { prompt_tokens: input, prompt_tokens_details: details, completion_tokens: output };
  return {
    input_tokens: fresh,
    cache_read_input_tokens: read,
    cache_creation_input_tokens: write + hour,
    cache_creation: { ephemeral_5m_input_tokens: write, ephemeral_1h_input_tokens: hour },
    output_tokens: output,
  };
}

export function quizAnswer({ messages }): string {
  const asked = messages.flatMap(({ content }) => [...content.matchAll(/What is (\w+)\?/g)]).at(-1)?.[1];
  return `ANSWER: ${QUIZ_VALUES[asked]}`;
}

export const apiError = (status: number, type: string, message: string, headers = {}) => ({
  status,
  headers,
  body: { type: "error", error: { type, message } },
});

/**
 * A loopback stand-in for the makers' APIs, which keeps its own account of what it is owed. `act` may give a reply's
 * `text`, `calls` or `counts`, an `apiError`, or a `mishap` that comes after the request has been billed.
 */
export async function startMaker(act: (seen, number: number) => object | Promise<object> = () => ({})) {
  const protocols = openProtocols();
  const requests = [];
  const state = { owedUsd: 0 };
  const server = createServer(async (incoming, response) => {
    const raw = await text(incoming).catch(() => undefined);
    const [route] = incoming.url.split("?");
    if (!raw || !protocols.has(route)) return response.writeHead(404).end();
    const body = JSON.parse(raw);
    const { request, streams, encode } = protocols.get(route).decode(body);
    const seen = {
      url: incoming.url,
      headers: incoming.headers,
      raw,
      body,
      request,
      counts: undefined,
      usd: 0,
      reply: "",
    };
    const number = requests.push(seen);
    const action = { text: quizAnswer(request), ...(await act(seen, number)) };
    if (action.status)
      return response
        .writeHead(action.status, { "content-type": "application/json", ...action.headers })
        .end(JSON.stringify(action.body));

    const hour = route === "/v1/messages" ? 70 : 0;
    seen.counts = { fresh: 100 + number, read: 300, write: 50, hour, output: 20, ...action.counts };
    seen.usd = Object.entries(seen.counts).reduce(
      (usd, [kind, tokens]) => usd + (tokens * RATES[body.model][kind]) / 1e6,
      0,
    );
    state.owedUsd += seen.usd;
    if (action.mishap === "hang") return;
    if (action.mishap === "drop") return response.destroy();

    const usage = action.mishap === "no usage" ? undefined : usageFor(route, seen.counts);
    const json = (data): string =>
      JSON.stringify(data, (key, value) => (key === "usage" && value ? usage : value));
    const message = { role: "assistant", content: action.text, calls: action.calls };
    const made = encode({
      id: `r${number}`,
      message,
      thinking: action.thinking,
      finish: "stop",
      inputTokens: 1,
      outputTokens: 1,
    });
    response.writeHead(200, {
      "content-type": streams ? "text/event-stream" : "application/json",
      "request-id": `req_${number}`,
    });
    const events = (action.events?.(made.events) ?? made.events).map(
      ({ name, data }) => `event: ${name}\ndata: ${json(data)}\n\n`,
    );
    const [first, ...rest] = streams ? events : [json(made.body)];
    response.write(first);
    await action.afterFirstEvent;
    seen.reply = first + rest.join("");
    if (action.mishap === "cut") response.socket.end();
    else response.end(rest.join(""));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close().closeAllConnections());
  return { url: `http://127.0.0.1:${server.address().port}`, requests, state };
}

/** What programs send to any bridge of this process, as it comes off the socket. */
export function overhearBridge() {
  const heard = [];
  const listen = ({ request }) => {
    const { url, headers, push } = request;
    if (
      !`${headers["x-api-key"]} ${headers.authorization}`.includes("sk-bridge-") ||
      url.includes("count_tokens")
    )
      return;
    const chunks = [];
    request.push = (chunk) => {
      if (chunk) chunks.push(Buffer.from(chunk));
      else heard.push({ url, headers, raw: Buffer.concat(chunks).toString() });
      return push.call(request, chunk);
    };
  };
  subscribe("http.server.request.start", listen);
  onTestFinished(() => void unsubscribe("http.server.request.start", listen));
  return heard;
}

/** Without those of the connection, and the key. */
export const ownHeaders = ({ headers }) =>
  Object.fromEntries(
    Object.entries(headers).filter(
      ([name]) => !/^(host|connection|content-length|accept-encoding|authorization|x-api-key)$/.test(name),
    ),
  );
