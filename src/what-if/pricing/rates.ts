import type { Terms } from "../../accounting/ledger.ts";
import type { Bill } from "../../accounting/prices/charge.ts";
import type { CacheRules } from "../../core/price-card.ts";
import type { Timed } from "../../logs/count-once.ts";
import type { RecordedUsage } from "../../logs/formats/reader.ts";
import type { Counter } from "../measuring/counter.ts";
import type { Step } from "../measuring/measure.ts";
import type { Needs } from "../rewriting/blind-edits.ts";
import { type Pricing, recordedBill, type Tariff, tariffOf } from "./prices.ts";

/** One stretch, ready to be played by any number of arms. Its lists have one item for each request. */
export interface Scene {
  readonly steps: readonly Step[];
  readonly timed: readonly Timed[];
  readonly needs: Needs;
  readonly counter: Counter;
  /** The provider's tokens for each local one. */
  readonly ratio: number;
  readonly isSubagent: boolean;
  /** After a compaction: the conversation's request before it. */
  readonly earlier: Timed | undefined;
}

/** One request at one price. */
export interface Rated {
  readonly terms: Terms;
  readonly tariff: Tariff;
  /** The recorded input bill, where the log holds usage. */
  readonly recorded: Bill | undefined;
  /** The recorded usage, where this price's cache would have behaved as the real one did. */
  readonly anchor: RecordedUsage | undefined;
}

const cachesAlike = (a: CacheRules | null, b: CacheRules | null): boolean =>
  a?.match === b?.match && a?.lifetimeSeconds === b?.lifetimeSeconds && a?.stepTokens === b?.stepTokens;

export function rateScene({ steps, timed }: Scene, pricing: Pricing, ownPricing: Pricing): Rated[] {
  const tariffs = new Map<Terms, Tariff>();
  return timed.map(({ asked }, index) => {
    const usage = steps[index]?.request.usage;
    const terms = pricing(asked);
    const tariff = tariffs.get(terms) ?? tariffOf(pricing, asked);
    tariffs.set(terms, tariff);
    const isAnchored = pricing === ownPricing || cachesAlike(terms.rules, ownPricing(asked).rules);
    const recorded = usage && recordedBill({ ...usage, outputTokens: 0 }, tariff);
    return { terms, tariff, recorded, anchor: isAnchored ? usage : undefined };
  });
}
