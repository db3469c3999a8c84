import type { ModelInfo, ModelPrice } from "@pydantic/genai-prices";

export const ADDITIONS = { source: "pi-ai 1.11.0 and LiteLLM 1.115.1", date: "2026-12-31" } as const;

type Row = readonly [id: string, input: number, cacheRead: number, output: number, contextWindow: number];

/** List prices, in dollars for a million tokens, that the catalog lacks or that have changed since its release. */
const ROWS: Readonly<Record<string, readonly Row[]>> = {
  anthropic: [
    ["claude-fable-5-2", 8, 0.2, 40, 1_000_000],
    ["claude-opus-5-6", 4, 0.2, 20, 1_000_000],
    ["claude-sonnet-5-6", 2, 0.1, 10, 1_000_000],
  ],
  google: [
    ["gemini-4-carbon", 4, 0.2, 20, 1_048_576],
    ["gemini-4-hydrogen", 1.5, 0.075, 7.5, 1_048_576],
    ["gemini-4-neon", 3, 0.15, 15, 1_048_576],
  ],
  openai: [
    ["gpt-5.6-cyber", 12.5, 1.25, 75, 400_000],
    ["gpt-6-cyber", 20, 2, 100, 1_050_000],
    ["gpt-6.1-terra", 1, 0.05, 5, 1_050_000],
    ["gpt-6.2-astra", 8, 0.4, 40, 1_050_000],
    ["gpt-6.2-sol", 2, 0.1, 10, 1_050_000],
    ["gpt-6.3-astra", 8, 0.4, 40, 1_050_000],
  ],
  groq: [
    ["openai/gpt-oss-120b", 0.33, 0.165, 0.71, 131_072],
    ["openai/gpt-oss-20b", 0.17, 0.09, 0.36, 131_072],
    ["openai/gpt-oss-safeguard-20b", 0.17, 0.09, 0.36, 131_072],
  ],
  zai: [
    ["glm-4.6", 0.6, 0.11, 2.2, 200_000],
    ["glm-4.7", 0.6, 0.11, 2.2, 200_000],
    ["glm-5", 1, 0.2, 3.2, 200_000],
    ["glm-5-turbo", 1.2, 0.24, 4, 200_000],
    ["glm-5.1", 1.4, 0.26, 4.4, 200_000],
    ["glm-5.4", 1.4, 0.26, 4.4, 1_000_000],
  ],
};

const WRITE_FACTOR = 1.25;
const OPENAI_LONG_FROM_TOKENS = 272_000;

function pricesOf(provider: string, [, input, cacheRead, output, contextWindow]: Row): ModelPrice {
  const isTiered = provider === "openai" && contextWindow > 400_000;
  const rate = (base: number, whenLong = 2) =>
    isTiered ? { base, tiers: [{ start: OPENAI_LONG_FROM_TOKENS, price: base * whenLong }] } : base;
  return {
    input_mtok: rate(input),
    cache_read_mtok: rate(cacheRead),
    output_mtok: rate(output, 1.5),
    ...(/^(anthropic|openai)$/.test(provider) && { cache_write_mtok: rate(input * WRITE_FACTOR) }),
  } as ModelPrice;
}

export const ADDED_MODELS: ReadonlyMap<string, readonly ModelInfo[]> = new Map(
  Object.entries(ROWS).map(([provider, rows]) => [
    provider,
    rows.map((row) => ({
      id: row[0],
      match: { equals: row[0] },
      context_window: row[4],
      prices: pricesOf(provider, row),
    })),
  ]),
);
