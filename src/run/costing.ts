import { type PricesSource, readPricesSource } from "../accounting/prices/prices-source.ts";
import { resolvePrices } from "../accounting/prices/resolve.ts";
import type { PriceCard } from "../core/price-card.ts";
import type { Settings } from "../journal/events.ts";
import type { RunOptions } from "./options.ts";

export interface Costing {
  /** Undefined where no flag chooses any. */
  readonly prices: PriceCard[] | undefined;
  readonly pricesSource: PricesSource | undefined;
  /** The models in the logs of `--like` that it would have weighed, had they a price. */
  readonly likeUnpriced: string[] | undefined;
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
  const pricesSource = pricesFile === undefined ? undefined : await readPricesSource(pricesFile);
  const prices =
    price || pricesFile || usual ? await resolvePrices(price ?? [], pricesSource, usual) : undefined;
  const likeUnpriced = !price && habits?.unpriced.length ? [...habits.unpriced] : undefined;
  const found = { prices, pricesSource, likeUnpriced };
  if (thinkTime !== undefined) {
    const { pausesSeconds: _, ...declared } = settings;
    return { ...found, settings: declared };
  }
  if (!logs || !habits?.pausesSeconds.length) return { ...found, settings };
  const [thinkTimeSeconds = 0] = logs.drawPauses(habits.pausesSeconds, 1);
  const pausesSeconds = logs.drawPauses(habits.pausesSeconds, steps - 1);
  return { ...found, settings: { ...settings, thinkTimeSeconds, pausesSeconds } };
}
