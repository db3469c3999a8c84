import { createServer, type IncomingHttpHeaders, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { json } from "node:stream/consumers";
import type { Message } from "../../src/conversation/messages.ts";

export type Protocol = "groq" | "gemini" | "ollama" | "openai-compatible";

export interface ReceivedRequest {
  readonly protocol: Protocol;
  readonly model: string;
  readonly messages: Message[];
  readonly body: Record<string, unknown>;
  readonly headers: IncomingHttpHeaders;
}

/** A string body is sent as it is, any other as JSON. With no body, the protocol's own error is sent. */
export interface RawResponse {
  readonly status: number;
  readonly body?: unknown;
  readonly headers?: Record<string, string>;
}

/** A reply that calls tools. `thinking` comes in each protocol's own field, and as a signature on Gemini. */
export interface Calling {
  readonly calls: readonly (readonly [name: string, given: unknown])[];
  readonly thinking?: string;
  readonly isCutOff?: boolean;
}

export type Fault =
  | Calling
  | RawResponse
  /** Never answers. */
  | { readonly hang: true }
  /** Drops the connection halfway through a reply. */
  | { readonly cut: true }
  | { readonly blocked: true }
  | { readonly overflow: true };

export interface ModelServerOptions {
  /** By default, each provider's default model, and "test-model" for openai-compatible. */
  readonly models?: readonly string[];
  readonly contextLength?: number;
  /** Replaces the answer of routes other than chat, by path: `{ "/api/version": { status: 404 } }`. */
  readonly routes?: Readonly<Record<string, RawResponse>>;
  respond(request: ReceivedRequest, callIndex: number): string | Fault | Promise<string | Fault>;
}

export interface ModelServer {
  /** Works as the base URL of every provider. */
  readonly url: string;
  /** Chat requests in order of arrival, refused ones too. */
  readonly requests: ReceivedRequest[];
  close(): Promise<void>;
}

const DEFAULT_MODELS: Readonly<Record<Protocol, string>> = {
  groq: "openai/gpt-oss-120b",
  gemini: "gemini-3.5-flash-lite",
  ollama: "qwen2.5-coder:3b",
  "openai-compatible": "test-model",
};

/** A loopback server that speaks all four protocols. Its usage figures count words, not tokens. */
export async function startModelServer(options: ModelServerOptions): Promise<ModelServer> {
  const requests: ReceivedRequest[] = [];
  const server = createServer(async (incoming, response) => {
    const path = (incoming.url ?? "").split("?")[0] ?? "";
    const protocol = protocolOf(path);
    try {
      const body = (incoming.method === "POST" ? await json(incoming) : {}) as Record<string, unknown>;
      if (!/(\/chat|\/chat\/completions|:generateContent)$/.test(path)) {
        return send(response, protocol, options.routes?.[path] ?? describe(protocol, path, body, options));
      }
      const request = { protocol, ...conversationOf(protocol, path, body), body, headers: incoming.headers };
      const callIndex = requests.push(request) - 1;
      answer(response, request, await options.respond(request, callIndex));
    } catch (error) {
      send(response, protocol, { status: 400, body: { error: `The test server failed: ${error}` } });
    }
  });
  await new Promise<void>((resolve) => server.listen(0, "127.0.0.1", resolve));
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    requests,
    close: () =>
      new Promise((resolve) => {
        server.close(() => resolve());
        server.closeAllConnections();
      }),
  };
}

function protocolOf(path: string): Protocol {
  if (path.startsWith("/openai/")) return "groq";
  if (path.startsWith("/v1beta/")) return "gemini";
  return path.startsWith("/api/") ? "ollama" : "openai-compatible";
}

function conversationOf(
  protocol: Protocol,
  path: string,
  body: Record<string, unknown>,
): { model: string; messages: Message[] } {
  if (protocol !== "gemini") return { model: String(body.model), messages: body.messages as Message[] };
  type Content = { role: string; parts: { text: string }[] };
  const system = (body.systemInstruction as Content | undefined)?.parts ?? [];
  return {
    model: path.slice("/v1beta/models/".length, path.lastIndexOf(":")),
    messages: [
      ...system.map(({ text }): Message => ({ role: "system", content: text })),
      ...(body.contents as Content[]).map(
        ({ role, parts }): Message => ({
          role: role === "model" ? "assistant" : "user",
          content: parts.map(({ text }) => text).join(""),
        }),
      ),
    ],
  };
}

function describe(
  protocol: Protocol,
  path: string,
  request: Record<string, unknown>,
  { models = [DEFAULT_MODELS[protocol]], contextLength = 131_072 }: ModelServerOptions,
): RawResponse {
  const tagged = (name: string): string => (name.includes(":") ? name : `${name}:latest`);
  const installed = models.map(tagged);
  const body = {
    "/openai/v1/models": { data: models.map((id) => ({ id, context_window: contextLength })) },
    "/v1/models": { data: models.map((id) => ({ id, max_model_len: contextLength })) },
    "/v1beta/models": {
      models: models.map((id) => ({
        name: `models/${id}`,
        inputTokenLimit: contextLength,
        supportedGenerationMethods: ["generateContent"],
      })),
    },
    "/api/version": { version: "0.24.0" },
    "/api/tags": { models: installed.map((name) => ({ name, model: name })) },
    "/api/show": installed.includes(tagged(String(request.model)))
      ? { model_info: { "general.architecture": "llama", "llama.context_length": contextLength } }
      : undefined,
  }[path];
  return { status: body ? 200 : 404, body };
}

function answer(response: ServerResponse, request: ReceivedRequest, result: string | Fault): void {
  const { protocol } = request;
  if (typeof result === "string") send(response, protocol, { status: 200, body: reply(request, result) });
  else if ("calls" in result) send(response, protocol, { status: 200, body: calling(protocol, result) });
  else if ("status" in result) send(response, protocol, result);
  else if ("overflow" in result) send(response, protocol, OVERFLOWS[protocol]);
  else if ("blocked" in result) send(response, protocol, { status: 200, body: reply(request, "", true) });
  else if ("cut" in result) {
    const whole = JSON.stringify(reply(request, "This reply never arrives whole."));
    response.writeHead(200, { "content-type": "application/json" });
    response.write(whole.slice(0, whole.length / 2), () => response.destroy());
  }
}

function reply({ protocol, model, messages }: ReceivedRequest, text: string, blocked = false): unknown {
  const words = (content: string): number => content?.match(/\S+/g)?.length ?? 0;
  const input = messages.reduce((sum, { content }) => sum + words(content), 0);
  const output = words(text);
  const message = { role: "assistant", content: text };
  if (protocol === "ollama") {
    // Ollama has no filter, so its nearest thing to a blocked reply is an empty one.
    return { model, message, done: true, done_reason: "stop", prompt_eval_count: input, eval_count: output };
  }
  if (protocol === "gemini") {
    const candidates = [{ content: { role: "model", parts: [{ text }] }, finishReason: "STOP" }];
    return {
      ...(blocked ? { promptFeedback: { blockReason: "SAFETY" } } : { candidates }),
      usageMetadata: { promptTokenCount: input, candidatesTokenCount: output },
      modelVersion: model,
    };
  }
  return {
    model,
    choices: [{ index: 0, message, finish_reason: blocked ? "content_filter" : "stop" }],
    usage: { prompt_tokens: input, completion_tokens: output, total_tokens: input + output },
  };
}

function calling(protocol: Protocol, { calls, thinking, isCutOff }: Calling): unknown {
  if (protocol === "ollama") {
    const tool_calls = calls.map(([name, given]) => ({ function: { name, arguments: given } }));
    return { message: { role: "assistant", content: "", thinking, tool_calls }, done: true };
  }
  if (protocol === "gemini") {
    const parts = calls.map(([name, args], at) => ({
      functionCall: { name, args },
      thoughtSignature: at === 0 ? thinking : undefined,
    }));
    return { candidates: [{ content: { role: "model", parts }, finishReason: "STOP" }] };
  }
  const tool_calls = calls.map(([name, given], at) => ({
    id: `call_${at}`,
    type: "function",
    function: { name, arguments: typeof given === "string" ? given : JSON.stringify(given) },
  }));
  const message = {
    role: "assistant",
    content: null,
    tool_calls,
    [protocol === "groq" ? "reasoning" : "reasoning_content"]: thinking,
  };
  return { choices: [{ index: 0, message, finish_reason: isCutOff ? "length" : "tool_calls" }] };
}

const OVERFLOWS: Readonly<Record<Protocol, RawResponse>> = {
  groq: {
    status: 413,
    body: {
      error: { message: "Request too large: Limit 8000, Requested 9000", code: "rate_limit_exceeded" },
    },
  },
  gemini: {
    status: 400,
    body: { error: { message: "The input token count (9000) exceeds the maximum number of tokens allowed" } },
  },
  ollama: { status: 400, body: { error: "the input length exceeds the context length" } },
  "openai-compatible": {
    status: 400,
    body: {
      error: { message: "request exceeds the available context size", type: "exceed_context_size_error" },
    },
  },
};

function send(response: ServerResponse, protocol: Protocol, { status, body, headers }: RawResponse): void {
  const message = `test error ${status}`;
  const content = body ?? { error: protocol === "ollama" ? message : { code: status, message } };
  response.writeHead(status, { "content-type": "application/json", ...headers });
  response.end(typeof content === "string" ? content : JSON.stringify(content));
}
