import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { calcPrice } from "@pydantic/genai-prices";
import { afterAll, describe, expect, it } from "vitest";
import { CATALOG, loadCatalog } from "../../../src/accounting/prices/catalog.ts";
import { charge } from "../../../src/accounting/prices/charge.ts";
import { loadPriceBook } from "../../../src/accounting/prices/price-book.ts";
import { describePrice, resolvePrices } from "../../../src/accounting/prices/resolve.ts";
import { InputError } from "../../../src/core/errors.ts";
import { priceCardSchema } from "../../../src/core/price-card.ts";

const book = await loadPriceBook();
const folder = mkdtempSync(join(tmpdir(), "prices-"));
afterAll(() => rmSync(folder, { recursive: true }));

function pricesFile(content: string | Buffer) {
  const path = join(folder, "prices.yaml");
  writeFileSync(path, content);
  return path;
}

describe("catalog prices", () => {
  it("describes prices with their date and source", async () => {
    expect((await resolvePrices([])).map(({ name, pricedAs }) => [name, pricedAs])).toEqual([
      ["gpt-6.3-astra", undefined],
      ["claude-opus-5-6", undefined],
    ]);
    expect((await resolvePrices(["gpt-4o-mini", "claude-haiku-4.5"])).map(describePrice)).toEqual([
      "gpt-4o-mini = openai/gpt-4o-mini: $0.15 in, $0.075 cached, $0.60 out per million tokens; cache lasts 5 min; 2026-10-15, @pydantic/genai-prices 0.1.13",
      "claude-haiku-4.5 = anthropic/claude-haiku-4-5: $1.00 in, $0.10 cached, $1.25 cache write, $5.00 out per million tokens; cache lasts 5 min; 2026-10-15, @pydantic/genai-prices 0.1.13",
    ]);
  });

  it("names the release that is installed", () => {
    const { dependencies } = JSON.parse(readFileSync("package.json", "utf8"));
    expect(CATALOG.source).toBe(`@pydantic/genai-prices ${dependencies["@pydantic/genai-prices"]}`);
  });

  it.each([
    ["Claude-Haiku-4-5-20251001", "anthropic/claude-haiku-4-5"],
    ["gpt-4o-2024-05-13", "openai/gpt-4o-2024-05-13"],
    ["gpt-5-codex", "openai/gpt-5"],
    ["groq/openai/gpt-oss-120b", "groq/openai/gpt-oss-120b"],
    ["llama-3.3-70b-versatile", "groq/llama-3.3-70b-versatile"],
    ["azure/gpt-4o-mini", "azure/gpt-4o-mini"],
  ])("resolves %s to %s", (name, expected) => {
    const { provider, model } = book.typed(name);
    expect(`${provider}/${model}`).toBe(expected);
  });

  it.each([
    ["claude-haiku-4.55", "anthropic/claude-haiku-4-5"],
    ["claude-sonnet-4-5x", "anthropic/claude-sonnet-4-5"],
    ["gpt-4o-mni", "openai/gpt-4o-mini"],
    ["gemini-2.5-prooo", "google/gemini-2.5-pro"],
    ["deepseek-chatt", "deepseek/deepseek-chat"],
    ["gpt-4o-mini:1h", "gpt-4o-mini:24h"],
    ["whisper-1", "--prices"],
    ["", "--prices"],
  ])("refuses %j and suggests %s", (name, suggestion) => {
    expect(() => book.typed(name)).toThrow(InputError);
    expect(() => book.typed(name)).toThrow(suggestion);
  });

  it("marks a model whose cache rules are unknown", () => {
    expect(describePrice(book.typed("mistral/mistral-large"))).toContain("no known cache rules");
  });

  it("prices every model that has token rates as the catalog does, in a card that survives JSON", async () => {
    const catalog = await loadCatalog();
    let priced = 0;
    for (const name of catalog.names()) {
      const [listing] = catalog.find(name);
      if (!listing) throw new Error(`${name} was not found`);
      const prices = catalog.prices(listing);
      if (prices.input_mtok === undefined || prices.output_mtok === undefined) continue;
      const card = book.typed(name);
      expect(priceCardSchema.parse(JSON.parse(JSON.stringify(card)))).toEqual(card);
      const provider = { ...listing.provider, models: [{ id: "m", match: { equals: "m" }, prices }] };
      for (const inputTokens of [1000, 300_000]) {
        const theirs = calcPrice({ input_tokens: inputTokens, output_tokens: 500 }, "m", { provider });
        const ours = charge(
          { inputTokens, cacheReadTokens: 0, cacheWriteTokens: 0, outputTokens: 500 },
          card,
        );
        expect(ours.noCacheUsd, name).toBeCloseTo(theirs?.total_price ?? Number.NaN, 9);
      }
      priced++;
    }
    expect(priced).toBeGreaterThan(1500);
  });

  it("prices a logged model at the rates of its day", () => {
    const tiers = (day: string) => book.logged("claude-opus-4-6[1m]", new Date(day), false)?.rates.length;
    expect([tiers("2026-03-01"), tiers("2026-04-01")]).toEqual([2, 1]);
    expect(book.logged("in-house-7b", undefined, false)).toBeUndefined();
  });
});

describe("a prices file", () => {
  it("gives its own models when no name is given, however it was saved", async () => {
    const yaml = "\uFEFFmodels:\r\n  local:\r\n    input: 0.2\r\n    output: 0\r\n";
    const cards = await resolvePrices([], pricesFile(Buffer.from(yaml, "utf16le")));
    expect(cards).toMatchObject([{ name: "local", rates: [{ input: 0.2, output: 0 }], cache: null }]);
  });

  it("keeps a negotiated model's cache rules and ratios, under each of its names", async () => {
    const file = pricesFile('{"models": {"claude-haiku-4.5": {"input": 0.8, "output": 4}}}');
    expect(await resolvePrices(["claude-haiku-4-5-20251001", "claude-haiku-4.5:1h"], file)).toMatchObject([
      { rates: [{ input: 0.8, cacheRead: 0.08, cacheWrite: 1 }], cache: { minPrefixTokens: 4096 } },
      { rates: [{ cacheWrite: 1.6 }], cache: { lifetimeSeconds: 3600 } },
    ]);
  });

  it("takes tiers, and cache rules of its own or of another model", async () => {
    const file = pricesFile(`models:
      vllm: { input: 1, output: 2, cacheRead: 0.5, cache: { stepTokens: 16, lifetimeSeconds: 600 },
              tiers: [{ aboveInputTokens: 1000, input: 2, output: 4 }] }
      proxy: { input: 1, output: 2, like: gpt-4o-mini }`);
    expect(await resolvePrices([], file)).toMatchObject([
      { rates: [{ cacheRead: 0.5 }, { aboveInputTokens: 1000, cacheRead: 1 }], cache: { stepTokens: 16 } },
      { rates: [{ cacheRead: 0.5 }], cache: { stepTokens: 128 } },
    ]);
  });

  it.each([
    ["models: { a: { input: -1, output: 1 } }", "models.a.input"],
    ['models: { a: { input: "1,500", output: 1 } }', "plain number"],
    ["models: { a: { input: 1, output: 1, cached: 1 } }", "cached"],
    ["models: { a: { input: 1, output: 1, like: gpt-4o-mni } }", "openai/gpt-4o-mini"],
    ["models: { a: { input: 1, output: 1, cache: { lifetimeSeconds: 5 } } }", "models.a.cacheRead"],
    ["models: [", "line 1"],
    ["", "looks like"],
  ])("refuses %j, naming the cause", async (content, cause) => {
    await expect(resolvePrices([], pricesFile(content))).rejects.toThrow(
      new RegExp(`prices\\.yaml[^]*${cause}`),
    );
  });
});
