import { DEFAULT_PRICES } from "../../core/defaults.ts";
import { formatDuration } from "../../core/format.ts";
import { type CacheRules, OWN_PRICE, type PriceCard, type Rates } from "../../core/price-card.ts";
import { loadPriceBook } from "./price-book.ts";
import type { PricesSource } from "./prices-source.ts";

/**
 * A card for each name, once. With no names: the file's models, or else the defaults. `own` takes the rates of the
 * first other name, or of the first default, for the requests that name no model.
 */
export async function resolvePrices(
  names: readonly string[],
  pricesFile?: string | PricesSource,
  defaults?: readonly string[],
): Promise<PriceCard[]> {
  const book = await loadPriceBook(pricesFile);
  const fallback = defaults ?? (book.ownNames.length > 0 ? book.ownNames : DEFAULT_PRICES);
  const other = [...names, ...fallback].find((name) => name !== OWN_PRICE) ?? "";
  return [...new Set(names.length > 0 ? names : fallback)].map((name) =>
    name === OWN_PRICE ? { ...book.typed(other), name } : book.typed(name),
  );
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
  const assumed = cache.assumed.length > 0 ? ` (${cache.assumed.join(" and ")} assumed)` : "";
  return `cache lasts ${formatDuration(cache.lifetimeSeconds)}${assumed}`;
}

/** One line: what the name resolved to, its rates, their date and their source. */
export function describePrice(card: PriceCard): string {
  if (card.name === OWN_PRICE) {
    const cards = [...(card.named ?? []), { ...card, name: "a request that names none" }];
    return `own = each request as the model that it named. ${cards.map(describePrice).join(". ")}`;
  }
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
