import { loadPriceBook, type PriceBook } from "../accounting/prices/price-book.ts";
import { costSessions } from "../analysis/analyze.ts";
import type { PriceCard } from "../core/price-card.ts";

/** How a user works, as their logs show it. */
export interface Habits {
  /** The models with the most spend, first the most, as `--price` takes them: with `:1h` where that is the usual cache. */
  readonly prices: readonly string[];
  /** The models that have no price, and so could not be chosen. */
  readonly unpriced: readonly string[];
  /** Before each prompt that the user typed into a conversation under way, in ascending order. */
  readonly pausesSeconds: readonly number[];
}

const PRICED_MODELS = 2;

/** A name that gives this card's model again: its maker's, or else with its seller. */
function priceName({ model, provider }: PriceCard, book: PriceBook, suffix: string): string | undefined {
  return [model + suffix, `${provider}/${model}${suffix}`, model].find((name) => {
    try {
      return book.typed(name).provider === provider;
    } catch {
      return false;
    }
  });
}

export async function readHabits(path: string, pricesFile: string | undefined): Promise<Habits> {
  const { sessions } = await costSessions({ paths: [path], prices: pricesFile });
  const book = await loadPriceBook(pricesFile);
  const spend = new Map<string, { card: PriceCard; usd: number; hourLongUsd: number }>();
  const cards = new Map<string, PriceCard | undefined>();
  for (const { requests, tasks } of sessions) {
    const isHourLong = 2 * tasks.filter(({ hourLong }) => hourLong).length > tasks.length;
    for (const { model = "", usd } of requests) {
      if (!cards.has(model)) cards.set(model, book.logged(model, undefined, false));
      const card = cards.get(model);
      if (!card || usd === 0) continue;
      const sums = spend.get(card.model) ?? { card, usd: 0, hourLongUsd: 0 };
      spend.set(card.model, {
        card,
        usd: sums.usd + usd,
        hourLongUsd: sums.hourLongUsd + (isHourLong ? usd : 0),
      });
    }
  }
  const prices = [...spend.values()]
    .sort((a, b) => b.usd - a.usd)
    .flatMap(({ card, usd, hourLongUsd }) => priceName(card, book, 2 * hourLongUsd > usd ? ":1h" : "") ?? []);

  const pauses = sessions.flatMap(({ tasks }) => tasks.flatMap(({ pauseSeconds }) => pauseSeconds ?? []));
  // Someone who starts a new session for each task pauses between sessions.
  const spans = sessions
    .map(({ requests }) => [requests[0]?.atMs ?? 0, requests.at(-1)?.atMs ?? 0] as const)
    .sort(([a], [b]) => a - b);
  const between = spans.slice(1).map(([startMs], at) => Math.max(0, startMs - (spans[at]?.[1] ?? 0)) / 1000);
  return {
    prices: prices.slice(0, PRICED_MODELS),
    unpriced: [...cards].flatMap(([model, card]) => (card || model === "" ? [] : model)),
    pausesSeconds: (pauses.length > 0 ? pauses : between).sort((a, b) => a - b),
  };
}

const GOLDEN_RATIO = (Math.sqrt(5) - 1) / 2;

/** `count` pauses at even steps through the sorted ones, mixed so that the long ones do not all come last. */
export function drawPauses(sorted: readonly number[], count: number): number[] {
  return Array.from({ length: count }, (_, at) => ({
    seconds: Math.round(sorted[Math.floor(((at + 0.5) / count) * sorted.length)] ?? 0),
    place: ((at + 1) * GOLDEN_RATIO) % 1,
  }))
    .sort((a, b) => a.place - b.place)
    .map(({ seconds }) => seconds);
}
