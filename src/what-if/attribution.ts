import type { Bill } from "../accounting/prices/charge.ts";
import type { LogBlock, Origin } from "./measuring/blocks.ts";

export interface Charge {
  tokens: number;
  requests: number;
  usd: number;
}

/** Spreads each request's input bill over the blocks that it carried. */
export interface Attribution {
  /** Brings the attribution to the next request, whose first `unchanged` blocks are those of the one before. */
  carry(blocks: readonly LogBlock[], unchanged: number): void;
  /** The front of the request pays the read rate, and the rest shares what remains of the bill. */
  charge(bill: Bill): void;
  close(): ReadonlyMap<Origin, Charge>;
}

interface Held {
  readonly block: LogBlock;
  readonly sinceUsdPerToken: number;
  readonly sinceRequest: number;
  extraUsd: number;
}

export function createAttribution(): Attribution {
  const charges = new Map<Origin, Charge>();
  const held: Held[] = [];
  // Running totals, so that a request costs time only for its uncached end.
  let usdPerToken = 0;
  let requests = 0;

  function release(from: number): void {
    for (const { block, sinceUsdPerToken, sinceRequest, extraUsd } of held.splice(from)) {
      const charge = charges.get(block.origin) ?? { tokens: block.tokens, requests: 0, usd: 0 };
      charge.usd += block.tokens * (usdPerToken - sinceUsdPerToken) + extraUsd;
      if (block.tokens > 0) charge.requests += requests - sinceRequest;
      charges.set(block.origin, charge);
    }
  }

  return {
    carry(blocks, unchanged) {
      release(unchanged);
      for (const block of blocks.slice(held.length)) {
        held.push({ block, sinceUsdPerToken: usdPerToken, sinceRequest: requests, extraUsd: 0 });
      }
    },
    charge({ inputTokens, cacheReadTokens, cacheReadUsd, cacheWriteUsd, freshUsd }) {
      let uncached = inputTokens - cacheReadTokens;
      const uncachedRate = uncached > 0 ? (freshUsd + cacheWriteUsd) / uncached : 0;
      const baseRate = cacheReadTokens > 0 ? cacheReadUsd / cacheReadTokens : uncachedRate;
      usdPerToken += baseRate;
      requests++;
      if (cacheReadTokens === 0) return;
      for (let index = held.length - 1, last = held[index]; last && uncached > 0; last = held[--index]) {
        const tokens = Math.min(uncached, last.block.tokens);
        last.extraUsd += tokens * (uncachedRate - baseRate);
        uncached -= tokens;
      }
    },
    close() {
      release(0);
      return charges;
    },
  };
}
