import { loadPriceBook } from "../../accounting/prices/price-book.ts";
import { readPricesSource } from "../../accounting/prices/prices-source.ts";
import { loadTokenizer } from "../../conversation/tokenizer.ts";
import { findLogs } from "../../logs/find-logs.ts";
import { readSessions } from "../../logs/read-sessions.ts";
import type { Session } from "../../logs/session.ts";
import { DEFAULT_SUMMARY_TOKENS } from "../defaults.ts";
import type { ReadOptions } from "../options.ts";
import { ratesOf } from "../session/bill.ts";
import type { SessionCosts } from "../session/costs.ts";
import { loggedPricing, namedPricing } from "../session/pricing.ts";
import { baselineOf } from "../session/what-if.ts";
import type { Loaded } from "./replay.ts";

/** Leaves counted only what the analysis counted, which has seen the other logs and the dates. */
function countAsIn({ requests: counted }: SessionCosts, { conversations }: Session): void {
  const left = new Map<number, number>();
  for (const { atMs } of counted) left.set(atMs, (left.get(atMs) ?? 0) + 1);
  // Copies come first in a log, so where times are equal, the later requests are its own.
  for (const request of conversations.flatMap(({ requests }) => requests).reverse()) {
    if (!request.isCounted) continue;
    const times = left.get(request.atMs) ?? 0;
    left.set(request.atMs, times - 1);
    Object.assign(request, { isCounted: times > 0 });
  }
}

/** Call the result to read a session again, this time with its text. It gives nothing for a log that has gone. */
export async function openLoader({
  paths = [],
  prices,
  price: [named] = [],
}: ReadOptions): Promise<(costs: SessionCosts) => Promise<Loaded | undefined>> {
  const book = await loadPriceBook(prices === undefined ? undefined : await readPricesSource(prices));
  const ownPricing = loggedPricing(book);
  const pricing = named === undefined ? ownPricing : namedPricing(book, named);
  const { count: tokenize } = await loadTokenizer("o200k_base");
  const groups = new Map((await findLogs(paths)).groups.map((group) => [group.source, group]));

  return async (costs) => {
    const group = groups.get(costs.source);
    const read = group && (await readSessions(group, { detail: "text", sinceMs: Number.NEGATIVE_INFINITY }));
    const logged = read?.sessions.find(({ facts }) => facts.label === costs.label);
    if (!logged) return undefined;
    countAsIn(costs, logged);
    const baseline = await baselineOf(
      logged,
      await ratesOf(logged, pricing, ownPricing),
      DEFAULT_SUMMARY_TOKENS,
    );
    const sent = baseline.sent.filter(({ conversation }) =>
      conversation.requests.some(({ isCounted }) => isCounted),
    );
    return { ...baseline, sent, tokenize };
  };
}
