import type { PriceCard, Rates } from "../../core/price-card.ts";

/** The card in Claude's fast mode, which multiplies every rate: by 6 on Opus 4.6 and 4.7, and by 2 since. */
export function inFastMode(card: PriceCard): PriceCard {
  const factor = /opus-4[-.][67]/.test(card.model) ? 6 : 2;
  const scaled = ({ aboveInputTokens, input, cacheRead, cacheWrite, output }: Rates): Rates => ({
    aboveInputTokens,
    input: input * factor,
    cacheRead: cacheRead * factor,
    cacheWrite: cacheWrite * factor,
    output: output * factor,
  });
  const [base, ...tiers] = card.rates;
  return { ...card, name: `${card.name} (fast)`, rates: [scaled(base), ...tiers.map(scaled)] };
}
