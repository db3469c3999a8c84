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

export const inFastMode = (card: PriceCard): PriceCard =>
  times(FAST_FACTORS.find(([models]) => models.test(card.model))?.[1] ?? 2, card, "fast");

/** OpenAI's slower tier. */
export const inFlexTier = (card: PriceCard): PriceCard => times(0.5, card, "flex");

/** Claude with `inference_geo: "us"`. */
export const inUsOnly = (card: PriceCard): PriceCard => times(1.1, card, "US only");
