import type { PriceBook } from "../accounting/prices/price-book.ts";
import { InputError } from "../core/errors.ts";
import type { PriceCard } from "../core/price-card.ts";
import { countOnce } from "../logs/count-once.ts";
import { findLogs } from "../logs/find-logs.ts";
import { readSessions } from "../logs/read-sessions.ts";
import type { Session } from "../logs/session.ts";
import { loggedPricing } from "../what-if/pricing/prices.ts";
import { priceRecorded } from "../what-if/pricing/recorded.ts";

/** How a user works, as their logs show it. */
export interface Habits {
  /** The models with the most spend, first the most, as `--price` takes them: with `:1h` where that is the usual cache. */
  readonly prices: readonly string[];
  /** Before each prompt that the user typed into a conversation under way, in ascending order. */
  readonly pausesSeconds: readonly number[];
}

const PRICED_MODELS = 2;

/** Each session, with the requests that an earlier log holds too left uncounted. */
export async function* sessionsAt(path: string): AsyncGenerator<Session> {
  const { groups } = await findLogs([path]);
  const sinceMs = Number.NEGATIVE_INFINITY;
  const claims = [];
  for (const group of groups) claims.push((await readSessions(group, { wantsText: false, sinceMs })).claims);
  const shares = countOnce(claims, sinceMs);
  for (const [at, group] of groups.entries())
    yield* (await readSessions(group, { wantsText: true, sinceMs, shares: shares[at] })).sessions;
}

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

export async function readHabits(path: string, book: PriceBook): Promise<Habits> {
  const pricing = loggedPricing(book);
  const spend = new Map<string, { card: PriceCard; usd: number; hourLongUsd: number }>();
  const pauses: number[] = [];
  const spans: (readonly [startMs: number, endMs: number])[] = [];
  for await (const session of sessionsAt(path)) {
    for (const { card, recorded, billed } of priceRecorded(session, pricing, true)) {
      if (!card || !recorded) continue;
      const sums = spend.get(card.model) ?? { card, usd: 0, hourLongUsd: 0 };
      sums.usd += recorded.withCacheUsd;
      sums.hourLongUsd += billed.hourLong ? recorded.withCacheUsd : 0;
      spend.set(card.model, sums);
    }
    const requests = session.conversations
      .flatMap(({ isSubagent, requests }) => (isSubagent ? [] : requests))
      .filter(({ sentMs }) => sentMs !== undefined);
    for (const { isCounted, added, idleSeconds } of requests.slice(1))
      if (isCounted && added.some(({ role, isNote }) => role === "user" && !isNote)) pauses.push(idleSeconds);
    if (requests[0]) spans.push([requests[0].atMs, requests.at(-1)?.atMs ?? 0]);
  }

  const prices = [...spend.values()]
    .filter(({ usd }) => usd > 0)
    .sort((a, b) => b.usd - a.usd)
    .flatMap(({ card, usd, hourLongUsd }) => priceName(card, book, 2 * hourLongUsd > usd ? ":1h" : "") ?? []);
  if (prices.length === 0 && spans.length === 0)
    throw new InputError(
      `--like found no agent logs with usage or times in ${path}. Give a folder that analyze reads.`,
    );
  // Someone who starts a new session for each task pauses between sessions.
  spans.sort(([a], [b]) => a - b);
  const between = spans.slice(1).map(([startMs], at) => Math.max(0, startMs - (spans[at]?.[1] ?? 0)) / 1000);
  return {
    prices: prices.slice(0, PRICED_MODELS),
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
