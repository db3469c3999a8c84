import { z } from "zod";

interface ListedRates {
  input: number;
  output: number;
  cacheRead?: number | undefined;
  cacheWrite?: number | undefined;
  cacheWrite1h?: number | undefined;
}

interface ListedPrice extends ListedRates {
  tiers: (ListedRates & { aboveInputTokens: number })[];
}

const FIELDS = {
  input: "input_cost_per_token",
  output: "output_cost_per_token",
  cacheRead: "cache_read_input_token_cost",
  cacheWrite: "cache_creation_input_token_cost",
  cacheWrite1h: "cache_creation_input_token_cost_above_1hr",
} as const;

const Fields = z.record(z.string(), z.unknown());
type Fields = z.infer<typeof Fields>;
const Ranges = z.array(z.looseObject({ range: z.tuple([z.number(), z.number()]) })).min(1);

function ratesIn(entry: Fields, suffix = ""): ListedRates | undefined {
  const [input, output, cacheRead, cacheWrite, cacheWrite1h] = Object.values(FIELDS).map((field) => {
    const usd = entry[field + suffix];
    return typeof usd === "number" && usd >= 0 ? Number((usd * 1e6).toPrecision(12)) : undefined;
  });
  // Subscriptions and local servers are listed at zero, which is no price.
  if (input === undefined || output === undefined || input + output === 0) return undefined;
  return { input, output, cacheRead, cacheWrite: cacheWrite || undefined, cacheWrite1h };
}

function priceOf(entry: Fields): ListedPrice | undefined {
  const [first = entry, ...ranges] =
    (entry.tiered_pricing ? Ranges.safeParse(entry.tiered_pricing).data : []) ?? [];
  const base = ratesIn(first) ?? ratesIn(entry);
  const named = Object.keys(entry).flatMap((key) => {
    const [, suffix, thousands] = /^input_cost_per_token(_above_(\d+)k_tokens)$/.exec(key) ?? [];
    const rates = suffix && ratesIn(entry, suffix);
    return rates ? { ...rates, aboveInputTokens: 1000 * Number(thousands) } : [];
  });
  const ranged = ranges.flatMap((each) => {
    const rates = ratesIn(each);
    return rates ? { ...rates, aboveInputTokens: each.range[0] } : [];
  });
  return base && { ...base, tiers: named.length > 0 ? named : ranged };
}

/** The models of LiteLLM's `model_prices_and_context_window.json` that have token rates. Empty for any other data. */
export function litellmPrices(data: unknown): Map<string, ListedPrice> {
  const prices = new Map<string, ListedPrice>();
  for (const [name, entry] of Object.entries(Fields.safeParse(data).data ?? {})) {
    const price = typeof entry === "object" && entry !== null && priceOf(entry as Fields);
    if (price) prices.set(name, price);
  }
  return prices;
}
