import type { Exchange } from "../../conversation/exchange.ts";
import { OWN_PRICE, type PriceCard } from "../../core/price-card.ts";
import type { Call, Header } from "../../journal/events.ts";
import { allCalls, type RunRecord } from "../../journal/record.ts";
import { needsBreakpoints } from "../cache/asked.ts";

/** The model that a request named. Before journals held that, it is the one that the program was told. */
export const modelNamedBy = (call: Call, { strategies }: Header): string | undefined =>
  call.purpose === "step"
    ? (call.namedModel ?? strategies.find(({ name }) => name === call.arm)?.program?.model)
    : undefined;

/** The card that bills a request at this price. Undefined for a model with no price. */
export function cardFor(price: PriceCard, namedModel: string | undefined): PriceCard | undefined {
  if (price.name !== OWN_PRICE || namedModel === undefined || namedModel === price.model) return price;
  return price.named?.find(({ name }) => name === namedModel);
}

export const lacksBreakpoints = ({ caching }: Exchange, card: PriceCard): boolean =>
  caching !== undefined && !caching.breakpoints && needsBreakpoints(card.cache);

/** The record with a card for each model that its requests named, where it is priced as `own`. */
export async function withNamedPrices(
  record: RunRecord,
  pricesFile = record.header.requested.pricesFile,
): Promise<RunRecord> {
  const { header } = record;
  if (!header.prices.some(({ name }) => name === OWN_PRICE)) return record;
  const { loadPriceBook } = await import("./price-book.ts");
  const book = await loadPriceBook(pricesFile);
  const names = new Set(allCalls(record.attempts).flatMap((call) => modelNamedBy(call, header) ?? []));
  const named = [...names].flatMap((name) => {
    const card = book.logged(name, undefined, false);
    return card ? { ...card, name } : [];
  });
  const prices = header.prices.map((card) => (card.name === OWN_PRICE ? { ...card, named } : card));
  return { ...record, header: { ...header, prices } };
}
