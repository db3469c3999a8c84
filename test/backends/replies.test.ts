import fc from "fast-check";
import { describe, expect, it } from "vitest";
import type { LiveProvider } from "../../src/backends/connect.ts";
import { parseAnswer } from "../../src/wire/answer.ts";
import { readCompletion } from "../../src/wire/chat-completions.ts";
import { Fault } from "../../src/wire/fault.ts";
import { inTurn, setUp } from "./setup.ts";

const sse = (events: unknown[]) => events.map((event) => `data: ${JSON.stringify(event)}\r\n\r\n`).join("");
const ndjson = (events: unknown[]) => events.map((event) => `${JSON.stringify(event)}\n`).join("");
const delta = (content: string) => ({ choices: [{ delta: { content }, finish_reason: null }] });
const part = (text: string) => ({ candidates: [{ content: { parts: [{ text }] } }] });
const piece = (content: string) => ({ message: { content }, done: false });

async function outcomeOf(provider: LiveProvider, body: unknown, type = "application/json") {
  const respond = inTurn({ status: 200, body, headers: { "content-type": type } }, "retried");
  return (await setUp(provider, { respond })).ask();
}

const OPENAI_STREAM = {
  type: "text/event-stream",
  start: `: keep-alive\n\n${sse([delta("one "), delta("two")])}`,
  end: `${sse([{ choices: [{ delta: {}, finish_reason: "length" }] }, { choices: [], usage: { completion_tokens: 2 } }])}data: [DONE]\n\n`,
};

describe.each([
  ["groq", OPENAI_STREAM],
  ["openai-compatible", OPENAI_STREAM],
  [
    "gemini",
    {
      type: "text/event-stream",
      start: sse([part("one "), part("two")]),
      end: sse([
        { candidates: [{ finishReason: "MAX_TOKENS" }], usageMetadata: { candidatesTokenCount: 2 } },
      ]),
    },
  ],
  [
    "ollama",
    {
      type: "application/x-ndjson",
      start: ndjson([piece("one two")]),
      end: ndjson([{ done: true, done_reason: "length", eval_count: 2 }]),
    },
  ],
] as const)("a stream from %s", (provider, { type, start, end }) => {
  it("is read though none was asked for", async () => {
    expect(await outcomeOf(provider, start + end, type)).toMatchObject({
      text: "one two",
      finish: "length",
      outputTokens: 2,
    });
  });

  it("is retried if it ends cleanly without its final event", async () => {
    expect(await outcomeOf(provider, start, type)).toMatchObject({ text: "retried" });
  });

  it("is retried if it ends in an error", async () => {
    const error = (provider === "ollama" ? ndjson : sse)([{ error: "the runner stopped" }]);
    expect(await outcomeOf(provider, start + error, type)).toMatchObject({ text: "retried" });
  });
});

it("never reads a stream that was cut at any point as a shorter reply", () => {
  const property = fc.property(fc.array(fc.string(), { minLength: 1 }), fc.nat(), (pieces, cut) => {
    const stream = sse(pieces.map(delta)) + OPENAI_STREAM.end;
    let outcome: unknown;
    try {
      outcome = readCompletion(parseAnswer(stream.slice(0, cut % (stream.length + 1)), "text/event-stream"));
    } catch (error) {
      return error instanceof Fault && error.kind === "outage";
    }
    return (outcome as { text: string }).text === pieces.join("");
  });
  fc.assert(property, { seed: 1, numRuns: 500 });
});

it("keeps the text of a reply that Ollama stopped for repeating itself", async () => {
  const aborted = { text: `x${" ha".repeat(31)}`, finish: "aborted", outputTokens: undefined };
  expect(await outcomeOf("ollama", piece(aborted.text))).toMatchObject(aborted);
  const stream = ndjson(["x", ...Array(31).fill(" ha")].map(piece));
  expect(await outcomeOf("ollama", stream, "application/x-ndjson")).toMatchObject(aborted);
});

it("counts Gemini's thinking as output, keeps it out of the text, and records the model that served", async () => {
  const outcome = await outcomeOf("gemini", {
    candidates: [
      { content: { parts: [{ text: "hm", thought: true }, { text: "15" }] }, finishReason: "STOP" },
    ],
    usageMetadata: {
      promptTokenCount: 1000,
      cachedContentTokenCount: 900,
      candidatesTokenCount: 1,
      thoughtsTokenCount: 98,
    },
    modelVersion: "rerouted",
  });
  expect(outcome).toMatchObject({
    text: "15",
    inputTokens: 1000,
    cachedTokens: 900,
    outputTokens: 99,
    servedModel: "rerouted",
  });
});

it.each([
  [{ candidates: [{ finishReason: "SAFETY" }] }, { finish: "blocked" }],
  [{ candidates: [] }, { finish: "stop" }],
  [
    { candidates: [{ content: {}, finishReason: "MAX_TOKENS" }], usageMetadata: { thoughtsTokenCount: 64 } },
    { finish: "length", outputTokens: 64 },
  ],
])("takes Gemini's %j as an empty answer", async (body, expected) => {
  expect(await outcomeOf("gemini", body)).toMatchObject({ text: "", ...expected });
});

it("leaves the global fetch as it found it while a Gemini call is under way", async () => {
  const before = globalThis.fetch;
  const { ask } = await setUp("gemini", { respond: () => String(globalThis.fetch === before) });
  expect(await ask()).toMatchObject({ text: "true" });
});

it.each([
  [
    {
      prompt_tokens: 1000,
      completion_tokens: 99,
      total_tokens: 1099,
      prompt_tokens_details: { cached_tokens: 900 },
      completion_tokens_details: { reasoning_tokens: 98 },
    },
    { inputTokens: 1000, cachedTokens: 900, outputTokens: 99 },
  ],
  [{ prompt_tokens: 1000, completion_tokens: 1, total_tokens: 1099 }, { outputTokens: 99 }],
  [
    { prompt_tokens: -1, completion_tokens: "many" },
    { inputTokens: undefined, outputTokens: undefined },
  ],
  [null, { inputTokens: undefined, outputTokens: undefined }],
])("normalises the usage %j", async (usage, expected) => {
  const body = { choices: [{ message: { content: null }, finish_reason: "length" }], usage };
  expect(await outcomeOf("groq", body)).toMatchObject({ text: "", finish: "length", ...expected });
});

it("takes output that Groq itself could not parse as a bad answer", async () => {
  const body = { error: { message: "Parsing failed", code: "output_parse_failed", failed_generation: "um" } };
  const { ask } = await setUp("groq", { respond: () => ({ status: 400, body }) });
  expect(await ask()).toEqual({ kind: "reply", text: "um", finish: "aborted" });
});

it("finds an overflow that is reported with status 200", async () => {
  const body = {
    error: "The number of tokens to keep from the initial prompt is greater than the context length",
  };
  expect(await outcomeOf("openai-compatible", body)).toMatchObject({ kind: "overflow" });
});
