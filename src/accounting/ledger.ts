import type { Caching } from "../conversation/messages.ts";
import type { CacheRules, PriceCard } from "../core/price-card.ts";
import { askedOf, withHourWrites } from "./cache/asked.ts";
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

/** A request as its difference from the ledger's previous one. */
export interface LedgerEntry<B extends Block> extends Pick<CacheRequest<B>, "atSeconds" | "fixedBlocks"> {
  /** Each model has a cache of its own. */
  readonly model: string | undefined;
  readonly kept: number;
  readonly added: readonly B[];
  readonly outputTokens?: number;
  /** What the client asked of the cache, and how many blocks stand before its first message. */
  readonly caching?: Caching | undefined;
  readonly toolBlocks?: number;
}

/** Bills one sequence of exchanges, from a run, a log or an add-on, starting with cold caches. */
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

interface Counting<B> {
  /** The leading tokens that two different blocks share, where their tokens are known. */
  readonly overlap?: (a: B, b: B) => number;
  /** What follows each request's last message. */
  readonly replyOpening?: B;
}

export function openLedger<B extends Block>({ overlap, replyOpening }: Counting<B> = {}): Ledger<B> {
  const caches = new Map<string | undefined, ReturnType<typeof createCache<B>>>();
  const lastUsedSeconds = new Map<string | undefined, number>();
  const blocks: B[] = [];
  const tokensUpTo = [0];
  let previousModel: string | undefined;

  function useCache(entry: LedgerEntry<B>, rules: CacheRules, breakpoints: CacheRequest<B>["breakpoints"]) {
    const { model, fixedBlocks, atSeconds } = entry;
    let send = caches.get(model);
    const unchangedBlocks = send && model === previousModel ? entry.kept : 0;
    if (!send) {
      send = createCache(overlap);
      const lastUsed = lastUsedSeconds.get(model);
      if (lastUsed !== undefined)
        send({ blocks: blocks.slice(0, fixedBlocks ?? 0), atSeconds: lastUsed, rules, fixedBlocks });
      caches.set(model, send);
    }
    // The tokens that open the reply come after the last possible breakpoint, but a prefix match can take them in.
    if (replyOpening && rules.match === "prefix") blocks.push(replyOpening);
    return send({ blocks, atSeconds, rules, unchangedBlocks, fixedBlocks, breakpoints });
  }

  return {
    enter(entry, { card, rules: usual, missShare }) {
      const { model, atSeconds, kept, added, outputTokens = 0, caching, toolBlocks } = entry;
      while (blocks.length > kept) blocks.pop();
      for (const block of added) {
        tokensUpTo[blocks.length + 1] = (tokensUpTo[blocks.length] as number) + block.tokens;
        blocks.push(block);
      }
      const inputTokens = (tokensUpTo[blocks.length] as number) + (replyOpening?.tokens ?? 0);
      const asked = card && caching && askedOf({ card, rules: usual }, caching, toolBlocks);
      const hourTokens = tokensUpTo[Math.min(asked?.hourBlocks ?? 0, blocks.length)] as number;
      const rules = asked ? asked.rules : usual;
      const { readTokens = 0, writeTokens = 0 } = rules ? useCache(entry, rules, asked?.breakpoints) : {};
      lastUsedSeconds.set(model, atSeconds);
      previousModel = model;
      const cacheReadTokens = Math.round(readTokens * (1 - missShare));
      const bill = billOf(
        { inputTokens, outputTokens, cacheReadTokens, cacheWriteTokens: writeTokens },
        card,
      );
      return card ? withHourWrites(bill, card, hourTokens) : bill;
    },
    restart: () => caches.clear(),
  };
}
