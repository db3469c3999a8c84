import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { ZodError } from "zod";
import type { Request } from "../../conversation/messages.ts";
import { asMessage } from "../../conversation/reply.ts";
import { parseJson } from "../../core/parse-json.ts";
import { anthropicMessages } from "../../wire/served/anthropic-messages.ts";
import { chatCompletions } from "../../wire/served/chat-completions.ts";
import type { Decoded, Problem, Protocol, Served, StreamEvent } from "../../wire/served/protocol.ts";
import { responses } from "../../wire/served/responses.ts";
import type { Body, ReplySink, Verbatim } from "../../wire/verbatim.ts";

/** A request as the program wrote it, with the way to write other messages into it. */
export interface Arrival extends Verbatim, Pick<Decoded, "withMessages"> {}

export interface BridgeHandler {
  /** Never rejects. Gives nothing if the reply has gone to the arrival's sink. */
  answer(request: Request, arrival: Arrival): Promise<Served | Problem | undefined>;
  count(request: Request): number;
}

/** A loopback server that stands in for a provider, for one arm's program. */
export interface Bridge {
  readonly url: string;
  readonly key: string;
  /** Why the latest request was turned away before it reached the handler. */
  lastRefusal(): string | undefined;
  close(): Promise<void>;
}

const MAX_BODY_MB = 64;
/** Clients give up on a silent server long before a model on a CPU has read their prompt. */
const KEEP_ALIVE_MS = 20_000;

async function readBody(incoming: IncomingMessage): Promise<string | undefined> {
  const chunks: Buffer[] = [];
  let bytes = 0;
  for await (const chunk of incoming) {
    bytes += chunk.length;
    if (bytes <= MAX_BODY_MB * 2 ** 20) chunks.push(chunk);
  }
  return bytes <= MAX_BODY_MB * 2 ** 20 ? Buffer.concat(chunks).toString("utf8") : undefined;
}

function sendJson(response: ServerResponse, status: number, body: object): void {
  response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(body));
}

function writeStream(response: ServerResponse, text: string): void {
  if (!response.headersSent) response.writeHead(200, { "content-type": "text/event-stream" });
  response.write(text);
}

function endStream(response: ServerResponse, events: readonly StreamEvent[]): void {
  const lines = events.map(
    ({ name, data }) =>
      `${name ? `event: ${name}\n` : ""}data: ${typeof data === "string" ? data : JSON.stringify(data)}\n\n`,
  );
  writeStream(response, lines.join(""));
  response.end();
}

function sendProblem(response: ServerResponse, protocol: Protocol, problem: Problem): void {
  const { body, event } = protocol.refuse(problem);
  if (response.headersSent) endStream(response, [event]);
  else sendJson(response, problem.status, body);
}

function sinkFor(
  response: ServerResponse,
  protocol: Protocol,
  decoded: Decoded,
  onStart: () => void,
): ReplySink {
  /** A long wait has already opened a stream, so an error has to come as an event of that. */
  let lateStatus: number | undefined;
  return {
    start(status, headers) {
      onStart();
      if (!response.headersSent) response.writeHead(status, headers).flushHeaders();
      else if (status >= 300) lateStatus = status;
    },
    write(text) {
      if (lateStatus === undefined) response.write(text);
      else sendProblem(response, protocol, { status: lateStatus, message: text });
    },
    // What was written still goes out first.
    drop: () => void response.socket?.end(),
    finish: (id, reply) => decoded.remember?.(id, asMessage(reply)),
  };
}

/** By route. */
export const openProtocols = (): Map<string, Protocol> =>
  new Map([
    ["/v1/messages", anthropicMessages],
    ["/v1/messages/count_tokens", anthropicMessages],
    ["/v1/responses", responses()],
    ["/v1/chat/completions", chatCompletions],
  ]);

export async function openBridge(handler: BridgeHandler, { needsKey = true } = {}): Promise<Bridge> {
  const key = `sk-bridge-${randomBytes(16).toString("hex")}`;
  const protocols = openProtocols();
  let lastRefusal: string | undefined;

  async function serve(incoming: IncomingMessage, response: ServerResponse): Promise<void> {
    const [route = "", query = ""] = (incoming.url ?? "").split(/(?=\?)(.*)/);
    const protocol = incoming.method === "POST" ? protocols.get(route) : undefined;
    const refuse = (status: number, message: string): void => {
      lastRefusal = `${incoming.method} ${route}: ${message}`;
      sendProblem(response, protocol ?? chatCompletions, { status, message });
    };
    const { authorization, "x-api-key": apiKey } = incoming.headers;
    if (needsKey && apiKey !== key && authorization !== `Bearer ${key}`)
      return refuse(401, "the request lacks the bridge's {key}");
    if (!protocol) return refuse(404, `the bridge takes POST on ${[...protocols.keys()].join(", ")}`);
    const text = await readBody(incoming);
    if (text === undefined) return refuse(413, `the request is over ${MAX_BODY_MB} MB`);

    const given = parseJson(text) as Body;
    let decoded: Decoded;
    try {
      decoded = protocol.decode(given);
    } catch (error) {
      const [issue] = error instanceof ZodError ? error.issues : [];
      return refuse(
        400,
        `the body cannot be read (${issue ? [...issue.path, issue.message].join(": ") : "too deeply nested"})`,
      );
    }
    if (route.endsWith("/count_tokens"))
      return sendJson(response, 200, { input_tokens: handler.count(decoded.request) });

    const keepAlive = decoded.streams
      ? setInterval(() => writeStream(response, ": waiting\n\n"), KEEP_ALIVE_MS)
      : undefined;
    let hasReplied = false;
    const sink = sinkFor(response, protocol, decoded, () => {
      hasReplied = true;
      clearInterval(keepAlive);
    });
    const { withMessages } = decoded;
    const original = { body: given, text };
    const arrival = { route, query, headers: incoming.headers, body: given, original, sink, withMessages };
    const answer = await handler.answer(decoded.request, arrival).finally(() => clearInterval(keepAlive));
    if (!answer || hasReplied) return void response.end();
    if ("status" in answer) return sendProblem(response, protocol, answer);
    const { body, events } = decoded.encode(answer);
    if (decoded.streams) endStream(response, events);
    else sendJson(response, 200, body);
  }

  // A program that dies in mid-request is the step's business, not the server's.
  const server = createServer((incoming, response) =>
    serve(incoming, response).catch(() => response.destroy()),
  );
  server.keepAliveTimeout = 0;
  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    key,
    lastRefusal: () => lastRefusal,
    async close() {
      server.close().closeAllConnections();
      await once(server, "close");
    },
  };
}
