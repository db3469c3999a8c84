import { addBills, NO_BILL } from "../accounting/prices/charge.ts";
import { loadPriceBook } from "../accounting/prices/price-book.ts";
import { describePrice } from "../accounting/prices/resolve.ts";
import type { PriceCard } from "../core/price-card.ts";
import type { Charge } from "../logs/count-once.ts";
import { type LoggedSession, readSessions } from "../logs/read-sessions.ts";
import type { Grouping } from "./defaults.ts";
import { localDate, modelName, projectFolder, projectName } from "./names.ts";
import { notesOnTotals } from "./notes.ts";
import { checkOptions, type ReadOptions } from "./options.ts";
import { loggedPricing, namedPricing } from "./pricing/prices.ts";
import { priceCharge, requestsOf, usageOf } from "./pricing/recorded.ts";
import type { Totals } from "./types.ts";

function monday(at: Date): Date {
  return new Date(at.getFullYear(), at.getMonth(), at.getDate() - ((at.getDay() + 6) % 7));
}

function keyFor(
  by: Grouping,
  sessions: readonly LoggedSession[],
): (session: LoggedSession) => (charge: Charge) => string {
  if (by === "model")
    return () =>
      ({ asked }) =>
        modelName(asked.model);
  if (by === "day")
    return () =>
      ({ atMs }) =>
        localDate(new Date(atMs));
  if (by === "week")
    return () =>
      ({ atMs }) =>
        localDate(monday(new Date(atMs)));
  if (by === "month")
    return () =>
      ({ atMs }) =>
        localDate(new Date(atMs)).slice(0, -3);
  const folders = new Map<string, Set<string>>();
  for (const each of sessions)
    folders.set(
      projectName(each),
      (folders.get(projectName(each)) ?? new Set<string>()).add(projectFolder(each)),
    );
  return (session) => {
    // Two projects of one name are told apart by their paths.
    const key = folders.get(projectName(session))?.size === 1 ? projectName(session) : projectFolder(session);
    return () => key;
  };
}

/** Recorded usage and its dollars, in groups. It tokenizes and simulates nothing. */
export async function totalLogs(by: Grouping, options: ReadOptions = {}): Promise<Totals> {
  checkOptions(options);
  const book = await loadPriceBook(options.prices);
  const [named] = (options.price ?? []).map((name) => namedPricing(book, name));
  const pricing = named ?? loggedPricing(book);
  const { sessions, skipped, copiedRequests } = await readSessions(options);

  const keyOf = keyFor(by, sessions);
  const cards = new Set<PriceCard>();
  const groups = new Map<string, { bill: typeof NO_BILL; requests: number; unpricedRequests: number }>();
  const unpriced: Charge[] = [];
  for (const session of sessions) {
    const keyOfCharge = keyOf(session);
    for (const charge of session.charges) {
      const { recorded, card, isPriced } = priceCharge(charge, pricing, !named);
      if (!recorded) continue;
      const key = keyOfCharge(charge);
      const group = groups.get(key) ?? { bill: NO_BILL, requests: 0, unpricedRequests: 0 };
      groups.set(key, group);
      group.bill = addBills(group.bill, recorded);
      group.requests += requestsOf(charge);
      if (card) cards.add(card);
      if (isPriced) continue;
      group.unpricedRequests += requestsOf(charge);
      unpriced.push(charge);
    }
  }

  const isByTime = by !== "project" && by !== "model";
  return {
    schemaVersion: 1,
    by,
    pricedAs: options.price?.[0] ?? null,
    prices: [...new Set([...cards].map(describePrice))],
    groups: [...groups]
      .map(([key, { bill, ...counts }]) => ({
        key,
        ...counts,
        recorded: usageOf(bill),
        recordedUsd: bill.withCacheUsd,
      }))
      .sort((a, b) => (isByTime ? 0 : b.recordedUsd - a.recordedUsd) || a.key.localeCompare(b.key)),
    skipped,
    notes: notesOnTotals({ sessions, copiedRequests, unpriced, isOwnPrice: !named }),
  };
}
