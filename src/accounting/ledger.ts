import type { CacheRules, PriceCard } from "../core/price-card.ts";
import { type Block, type CacheRequest, createCache } from "./cache/simulator.ts";
import { type Bill, charge, NO_BILL, type Usage } from "./prices/charge.ts";

/** How one request is cached and billed. */
export interface Terms {
  /** Undefined for a model with no known price. */
  readonly card: PriceCard | undefined;
  readonly rules: CacheRules | null;
  /** The share of a matching prefix that is expected to be billed as fresh all the same. */
  readonly missShare: number;
}

/** An exchange in the provider's terms. `unchangedBlocks` are those of the ledger's previous entry. */
export interface LedgerEntry<B extends Block> extends Omit<CacheRequest<B>, "rules"> {
  /** Each model has a cache of its own. */
  readonly model: string | undefined;
  readonly inputTokens: number;
  readonly outputTokens: number;
}

/** Bills one sequence of exchanges, from a run or from a log, starting with cold caches. */
export interface Ledger<B extends Block> {
  enter(entry: LedgerEntry<B>, terms: Terms): Bill;
  /** After a compaction or a restart, the fixed blocks are all that the caches still have to offer. */
  restart(): void;
}

export function usageOf({ inputTokens, cacheReadTokens, cacheWriteTokens, outputTokens }: Usage): Usage {
  return { inputTokens, cacheReadTokens, cacheWriteTokens, outputTokens };
}

/** Without a price, the bill has the tokens and no dollars. */
export function billOf(usage: Usage, card: PriceCard | undefined): Bill {
  return card ? charge(usage, card) : { ...NO_BILL, ...usageOf(usage) };
}

/** `overlap` gives the leading tokens that two different blocks share, where their tokens are known. */
export function openLedger<B extends Block>(overlap?: (a: B, b: B) => number): Ledger<B> {
  const caches = new Map<string | undefined, ReturnType<typeof createCache<B>>>();
  const lastUsedSeconds = new Map<string | undefined, number>();
  let previousModel: string | undefined;

  function useCache(entry: LedgerEntry<B>, rules: CacheRules) {
    const { model, blocks, fixedBlocks, atSeconds, breakpoints } = entry;
    let send = caches.get(model);
    const unchangedBlocks = send && model === previousModel ? entry.unchangedBlocks : 0;
    if (!send) {
      send = createCache(overlap);
      const lastUsed = lastUsedSeconds.get(model);
      if (lastUsed !== undefined)
        send({ blocks: blocks.slice(0, fixedBlocks ?? 0), atSeconds: lastUsed, rules, fixedBlocks });
      caches.set(model, send);
    }
    return send({ blocks, atSeconds, rules, unchangedBlocks, fixedBlocks, breakpoints });
  }

  return {
    enter(entry, { card, rules, missShare }) {
      const { model, atSeconds, inputTokens, outputTokens } = entry;
      const { readTokens = 0, writeTokens = 0 } = rules ? useCache(entry, rules) : {};
      lastUsedSeconds.set(model, atSeconds);
      previousModel = model;
      const cacheReadTokens = Math.round(readTokens * (1 - missShare));
      return billOf({ inputTokens, outputTokens, cacheReadTokens, cacheWriteTokens: writeTokens }, card);
    },
    restart: () => caches.clear(),
  };
}
