import { DEFAULT_PRICES } from "../../core/defaults.ts";
import type { CacheRules, PriceCard, Rates } from "../../core/price-card.ts";
import { loadPriceBook } from "./price-book.ts";

/** A card for each name, once. With no names: the file's models, or without a file the default ones. */
export async function resolvePrices(names: readonly string[], pricesFile?: string): Promise<PriceCard[]> {
  const book = await loadPriceBook(pricesFile);
  const fallback = book.ownNames.length > 0 ? book.ownNames : DEFAULT_PRICES;
  return [...new Set(names.length > 0 ? names : fallback)].map((name) => book.typed(name));
}

const dollars = (rate: number): string =>
  `$${rate.toLocaleString("en-US", { minimumFractionDigits: 2, maximumFractionDigits: 6 })}`;

function describeRates({ input, cacheRead, cacheWrite, output }: Rates, cache: CacheRules | null): string {
  return [
    `${dollars(input)} in`,
    ...(cache ? [`${dollars(cacheRead)} cached`] : []),
    ...(cache?.match === "breakpoint" ? [`${dollars(cacheWrite)} cache write`] : []),
    `${dollars(output)} out`,
  ].join(", ");
}

function describeCache(cache: CacheRules | null): string {
  if (!cache) return "no known cache rules, so priced without cache";
  const seconds = cache.lifetimeSeconds;
  const lifetime =
    seconds % 3600 === 0
      ? `${seconds / 3600} h`
      : seconds % 60 === 0
        ? `${seconds / 60} min`
        : `${seconds} s`;
  const assumed = cache.assumed.length > 0 ? ` (${cache.assumed.join(" and ")} assumed)` : "";
  return `cache lasts ${lifetime}${assumed}`;
}

/** One line: what the name resolved to, its rates, their date and their source. */
export function describePrice(card: PriceCard): string {
  const [base, ...tiers] = card.rates;
  return [
    `${card.name} = ${card.provider}/${card.model}${card.pricedAs ? `, assumed to cost the same as ${card.pricedAs}` : ""}: ${describeRates(base, card.cache)} per million tokens`,
    ...tiers.map(
      (tier) =>
        `above ${tier.aboveInputTokens.toLocaleString("en-US")} in: ${describeRates(tier, card.cache)}`,
    ),
    ...(card.requestUsd > 0 ? [`${dollars(card.requestUsd)} a request`] : []),
    describeCache(card.cache),
    `${card.date}, ${card.source}`,
  ].join("; ");
}
