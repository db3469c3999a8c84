import type { PriceCard } from "../../core/price-card.ts";

/** The same shape as the strategies' `CacheOutlook`, which this layer may not import. */
interface Outlook {
  readonly readFactor: number;
  readonly writeFactor: number;
  readonly minPrefixTokens: number;
  readonly expired: boolean;
}

/** What a strategy may know about the cache, `idleSeconds` after its previous request. */
export function cacheOutlook(card: PriceCard, idleSeconds: number, minPrefixTokens?: number): Outlook {
  const { cache, rates } = card;
  if (!cache) return { readFactor: 1, writeFactor: 1, minPrefixTokens: 0, expired: true };
  const { input, cacheRead, cacheWrite } = rates[0];
  const factor = (rate: number): number => (input > 0 ? rate / input : 1);
  return {
    readFactor: factor(cacheRead),
    writeFactor: cache.match === "breakpoint" ? factor(cacheWrite) : 1,
    minPrefixTokens: minPrefixTokens ?? cache.minPrefixTokens,
    expired: idleSeconds >= cache.lifetimeSeconds,
  };
}
