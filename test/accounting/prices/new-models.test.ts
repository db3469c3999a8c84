import { createServer } from "node:http";
import { expect, onTestFinished, test, vi } from "vitest";
import { inTier } from "../../../src/accounting/prices/fast-mode.ts";
import { loadPriceBook } from "../../../src/accounting/prices/price-book.ts";
import { describePrice, resolvePrices } from "../../../src/accounting/prices/resolve.ts";

vi.setSystemTime("2026-12-31T12:00:00Z");
const book = await loadPriceBook();
const logged = (name, from = book) => {
  const card = from.logged(name, undefined, false);
  return (
    card && [card.rates[0].input, card.rates[0].output, card.pricedAs].filter((each) => each !== undefined)
  );
};

test.each([
  ["gpt-6.3-astra", [8, 40]],
  ["claude-opus-5-6", [4, 20]],
  ["gemini-4-hydrogen", [1.5, 7.5]],
  ["claude-opus-5-6-20261201[1m]", [4, 20]],
  ["us.anthropic.claude-opus-7-v1:0", [4, 20, "claude-opus-5-6"]],
  ["claude-sonnet-4-9", [2, 10, "claude-sonnet-5-6"]],
  ["gateway/gpt-7.1-astra", [8, 40, "gpt-6.3-astra"]],
  ["gemini-4.5-flash-preview", [0.75, 3.75, "gemini-3.8-flash"]],
  ["glm-5.2", [1.4, 4.4]],
  ["z-ai/glm-5.2", [1.4, 4.4]],
  ["router/eu/gpt-5.5", [5, 30]],
  ["github_copilot/claude-haiku-4.5", [1, 5]],
  ["vertex_ai/claude-haiku-4-5@20251001", [1, 5]],
  ["glm-5.2-free", [0, 0]],
  ["openai/gpt-oss-120b:free", [0, 0]],
  ["ollama/glm-5.2", undefined],
  ["my-box/gemma-9-27b-it", undefined],
  ["gpt-7-unheard-of", undefined],
  ["house-model-2", undefined],
])("a log's %s is priced at %j", (name, expected) => {
  expect(logged(name)).toEqual(expected);
});

test("a newer version may be typed, keeps its own name, and says that its price is assumed", () => {
  const card = book.typed("claude-opus-9:1h");
  expect(card).toMatchObject({ model: "claude-opus-9", cache: { lifetimeSeconds: 3600 } });
  expect(describePrice(card)).toContain("assumed to cost the same as claude-opus-5-6");
});

const LITELLM = JSON.stringify({
  sample_spec: { input_cost_per_token: 0, output_cost_per_token: 0, max_input_tokens: "a number" },
  "dall-e-3": { input_cost_per_pixel: 1e-8 },
  "ollama/llama9": { input_cost_per_token: 0, output_cost_per_token: 0 },
  "claude-opus-5-6": {
    input_cost_per_token: 3e-6,
    output_cost_per_token: 1.1e-5,
    cache_read_input_token_cost: 1e-7,
    cache_creation_input_token_cost_above_1hr: 7e-6,
    input_cost_per_token_above_200k_tokens: 6e-6,
    output_cost_per_token_above_200k_tokens: 2e-5,
  },
  "gpt-4o-mini": { input_cost_per_token: 1e-6, output_cost_per_token: 2e-6 },
});

async function serving(body, status = 200) {
  const server = createServer((_, response) => response.writeHead(status).end(body));
  await new Promise((ready) => server.listen(0, "127.0.0.1", ready));
  onTestFinished(() => void server.close());
  return `http://me:hunter2@127.0.0.1:${server.address().port}/prices.json?token=hunter2`;
}

test("LiteLLM's file comes before the catalog and before any assumption, and keeps the cache rules", async () => {
  const url = await serving(LITELLM);
  const own = await loadPriceBook(url);
  const names = ["cx/claude-opus-5-6", "gpt-4o-mini-2024-07-18", "gpt-5.5", "ollama/llama9"];
  expect(names.map((name) => logged(name, own))).toEqual([[3, 11], [1, 2], [5, 30], undefined]);
  expect(own.typed("claude-opus-5-6:1h")).toMatchObject({
    source: "prices.json",
    rates: [
      { cacheRead: 0.1, cacheWrite: 7 },
      { aboveInputTokens: 200_000, input: 6 },
    ],
    cache: { match: "breakpoint" },
  });
  expect((await resolvePrices([], url)).map(({ name }) => name)).toEqual([
    "gpt-6.3-astra",
    "claude-opus-5-6",
  ]);
});

test("a URL may hold your own rates, and its errors show no secret", async () => {
  const [card] = await resolvePrices([], await serving("models: { mine: { input: 1, output: 2 } }"));
  expect(card.name).toBe("mine");
  for (const url of [await serving("", 404), await serving("<html>")]) {
    const { message } = await loadPriceBook(url).catch((error) => error);
    expect(message).toMatch(/prices file http:\/\/127[\d.:]+\/prices.json: /);
    expect(message).not.toContain("hunter2");
  }
});

test("a typed model has today's rates, and Codex's own names have those of the model of their day", () => {
  const input = (card) => card.rates[0].input;
  expect(input(book.typed("gemini-3.8-flash"))).toBe(0.75);
  vi.setSystemTime("2027-01-01T12:00:00Z");
  expect(input(book.typed("gemini-3.8-flash"))).toBe(1.5);
  const review = (day) => book.logged("codex-auto-review", new Date(day), false).model;
  expect([review("2026-07-29"), review("2026-07-30")]).toEqual(["gpt-5.4", "gpt-5.6-luna"]);
  const ultrafast = (name) => input(inTier(book.typed(name), "ultrafast")) / input(book.typed(name));
  expect([ultrafast("gpt-6-astra"), ultrafast("gpt-6.2-sol")]).toEqual([6, 3]);
});
