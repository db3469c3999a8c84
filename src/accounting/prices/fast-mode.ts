import type { PriceCard, Rates } from "../../core/price-card.ts";

function times(factor: number, card: PriceCard, label: string): PriceCard {
  const scaled = ({ aboveInputTokens, input, cacheRead, cacheWrite, output }: Rates): Rates => ({
    aboveInputTokens,
    input: input * factor,
    cacheRead: cacheRead * factor,
    cacheWrite: cacheWrite * factor,
    output: output * factor,
  });
  const [base, ...tiers] = card.rates;
  return { ...card, name: `${card.name} (${label})`, rates: [scaled(base), ...tiers.map(scaled)] };
}

/** Claude's fast mode and OpenAI's priority tier double every rate, but for these. OpenAI's are from LiteLLM's list. */
const FAST_FACTORS: readonly (readonly [RegExp, number])[] = [
  [/opus-4[-.][67]/, 6],
  [/^gpt-5\.5/, 2.5],
  [/^gpt-5-mini/, 1.8],
  [/^gpt-4\.1(-mini)?$/, 1.75],
];

/** A faster or slower service. `ultrafast` and `flex` are OpenAI's. */
export function inTier(card: PriceCard, tier: "fast" | "ultrafast" | "flex"): PriceCard {
  const factors = {
    fast: FAST_FACTORS.find(([models]) => models.test(card.model))?.[1] ?? 2,
    ultrafast: card.model.startsWith("gpt-6.2") ? 3 : 6,
    flex: 0.5,
  };
  return times(factors[tier], card, tier);
}

/** Claude with `inference_geo: "us"`. */
export const inUsOnly = (card: PriceCard): PriceCard => times(1.1, card, "US only");
