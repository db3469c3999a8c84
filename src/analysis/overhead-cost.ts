import { ratesFor } from "../accounting/prices/charge.ts";
import { loadPriceBook } from "../accounting/prices/price-book.ts";
import type { PriceCard } from "../core/price-card.ts";
import { costSessions } from "./analyze.ts";
import { localDate } from "./names.ts";

/** What carrying some tokens at the start of every request would have cost over a user's logs. Projected. */
export interface OverheadCost {
  readonly usd: number;
  readonly requests: number;
  /** The models with no price, whose requests are left out. */
  readonly unpriced: readonly string[];
  readonly from: string;
  readonly to: string;
}

/** The client's own requests if the logs hold any, or else all. Each reads the tokens from the cache where it read as many. */
export async function overheadCost(tokens: number, client: string, path: string): Promise<OverheadCost> {
  const [{ sessions }, book] = await Promise.all([costSessions({ paths: [path] }), loadPriceBook()]);
  const own = sessions.filter((session) => session.client === client);
  const cards = new Map<string, PriceCard | undefined>();
  const unpriced = new Set<string>();
  let [usd, count, firstMs, lastMs] = [0, 0, Number.POSITIVE_INFINITY, 0];
  for (const { requests, tasks } of own.length > 0 ? own : sessions) {
    const hourLong = tasks.some((task) => task.hourLong);
    for (const { model = "", usage, atMs, requests: sums } of requests) {
      const key = `${model} ${hourLong}`;
      if (!cards.has(key)) cards.set(key, book.logged(model, undefined, hourLong));
      const card = cards.get(key);
      [firstMs, lastMs] = [Math.min(firstMs, atMs), Math.max(lastMs, atMs)];
      if (!card && model) unpriced.add(model);
      if (!card || !usage || sums !== 1) continue;
      const { input, cacheRead, cacheWrite } = ratesFor(card, usage.inputTokens);
      const read = Math.min(tokens, usage.cacheReadTokens);
      usd += (read * cacheRead + (tokens - read) * (usage.cacheWriteTokens > 0 ? cacheWrite : input)) / 1e6;
      count++;
    }
  }
  return {
    usd,
    requests: count,
    unpriced: [...unpriced],
    from: localDate(new Date(firstMs)),
    to: localDate(new Date(lastMs)),
  };
}
