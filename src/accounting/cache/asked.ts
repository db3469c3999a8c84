import type { Caching } from "../../conversation/messages.ts";
import type { CacheRules, PriceCard } from "../../core/price-card.ts";
import { type Bill, ratesFor } from "../prices/charge.ts";
import { findCacheRules, LIFETIME_OPTIONS } from "./rules.ts";
import type { Block, CacheRequest } from "./simulator.ts";

/** Anthropic bills a write that lasts an hour at this multiple of the input rate. */
const HOUR_WRITE_FACTOR = 2;

/** OpenAI's newer models store at breakpoints too, but place them without being asked, and have no limit to look back. */
export const needsBreakpoints = (rules: CacheRules | null): rules is CacheRules =>
  rules?.match === "breakpoint" && rules.lookBackBlocks !== null;

/** What a program's wishes for the cache mean at one price. `hourBlocks` lead up to its last breakpoint of an hour. */
export function askedOf(
  { card, rules }: { card: PriceCard; rules: CacheRules | null },
  { breakpoints, lastsADay }: Caching = {},
  blocksBeforeMessages = 0,
): Pick<CacheRequest<Block>, "breakpoints"> & { rules: CacheRules | null; hourBlocks: number } {
  if (rules && lastsADay && findCacheRules(card.provider, card.model)?.options?.includes("24h"))
    return { rules: { ...rules, lifetimeSeconds: LIFETIME_OPTIONS["24h"] }, hourBlocks: 0 };
  if (!breakpoints || !needsBreakpoints(rules)) return { rules, hourBlocks: 0 };
  const placed = breakpoints.map(({ messages, lastsAnHour }) => ({
    blocks: blocksBeforeMessages + messages,
    lifetimeSeconds: Math.max(rules.lifetimeSeconds, lastsAnHour ? LIFETIME_OPTIONS["1h"] : 0),
  }));
  const hourBlocks =
    placed.findLast(({ lifetimeSeconds }) => lifetimeSeconds > rules.lifetimeSeconds)?.blocks ?? 0;
  return { rules, breakpoints: placed, hourBlocks };
}

/** Adds the premium on what was written of the request's first `hourTokens`. */
export function withHourWrites(bill: Bill, card: PriceCard, hourTokens: number): Bill {
  const tokens = Math.min(bill.cacheWriteTokens, hourTokens - bill.cacheReadTokens);
  if (tokens <= 0) return bill;
  const { input, cacheWrite } = ratesFor(card, bill.inputTokens);
  const extraUsd = (tokens * Math.max(0, HOUR_WRITE_FACTOR * input - cacheWrite)) / 1e6;
  return {
    ...bill,
    cacheWriteUsd: bill.cacheWriteUsd + extraUsd,
    withCacheUsd: bill.withCacheUsd + extraUsd,
  };
}
