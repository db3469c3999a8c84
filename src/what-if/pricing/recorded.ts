import { billOf } from "../../accounting/ledger.ts";
import { type Bill, ratesFor, type Usage } from "../../accounting/prices/charge.ts";
import type { PriceCard } from "../../core/price-card.ts";
import type { Charge } from "../../logs/count-once.ts";
import { atBaseRates, type Pricing, recordedBill, tariffOf } from "./prices.ts";

export interface PricedCharge {
  readonly charge: Charge;
  /** Undefined where the log holds no usage. */
  readonly recorded: Bill | undefined;
  readonly card: PriceCard | undefined;
  /** False where the dollars are unknown, and left at 0. */
  readonly isPriced: boolean;
  readonly outputUsdPerToken: number;
}

export const requestsOf = ({ side }: Charge): number => side?.sums ?? 1;

export const usageOf = ({ inputTokens, cacheReadTokens, cacheWriteTokens, outputTokens }: Usage): Usage => ({
  inputTokens,
  cacheReadTokens,
  cacheWriteTokens,
  outputTokens,
});

/** At its own price, a total with no model costs what its client said. */
export function priceCharge(charge: Charge, pricing: Pricing, isOwnPrice: boolean): PricedCharge {
  const { asked, usage, side } = charge;
  const reportedUsd = isOwnPrice && asked.model === undefined ? side?.reportedUsd : undefined;
  if (usage && reportedUsd !== undefined) {
    const recorded = {
      ...billOf(usage, undefined),
      freshUsd: reportedUsd,
      noCacheUsd: reportedUsd,
      withCacheUsd: reportedUsd,
    };
    return { charge, recorded, card: undefined, isPriced: true, outputUsdPerToken: 0 };
  }
  const { card } = pricing(asked);
  const listed =
    usage?.hourWriteTokens || asked.hourLong ? tariffOf(pricing, asked) : { card, hourCard: card };
  const tariff = side?.sums === undefined ? listed : atBaseRates(listed);
  return {
    charge,
    recorded: usage && recordedBill(usage, tariff),
    card,
    isPriced: card !== undefined,
    outputUsdPerToken: tariff.card ? ratesFor(tariff.card, usage?.inputTokens ?? 0).output / 1e6 : 0,
  };
}
