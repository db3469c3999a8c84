import { resolvePrices } from "../accounting/prices/resolve.ts";
import type { PriceCard } from "../core/price-card.ts";
import type { Settings } from "../journal/events.ts";
import type { RunOptions } from "./options.ts";

export interface Costing {
  /** Undefined where no flag chooses any. */
  readonly prices: PriceCard[] | undefined;
  readonly settings: Settings;
}

/** The prices and the clock that the flags ask for. `--price` and `--think-time` override what `--like` finds. */
export async function costingOf(
  { price, prices: pricesFile, like, thinkTime }: RunOptions,
  settings: Settings,
  steps: number,
): Promise<Costing> {
  const logs = like === undefined ? undefined : await import("./habits.ts");
  const habits = await logs?.readHabits(like as string, pricesFile);
  const usual = habits?.prices.length ? habits.prices : undefined;
  const prices =
    price || pricesFile || usual ? await resolvePrices(price ?? [], pricesFile, usual) : undefined;
  if (thinkTime !== undefined) {
    const { pausesSeconds: _, ...declared } = settings;
    return { prices, settings: declared };
  }
  if (!logs || !habits?.pausesSeconds.length) return { prices, settings };
  const [thinkTimeSeconds = 0] = logs.drawPauses(habits.pausesSeconds, 1);
  const pausesSeconds = logs.drawPauses(habits.pausesSeconds, steps - 1);
  return { prices, settings: { ...settings, thinkTimeSeconds, pausesSeconds } };
}
