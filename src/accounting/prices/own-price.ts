import { existsSync } from "node:fs";
import type { Exchange } from "../../conversation/exchange.ts";
import { OWN_PRICE, type PriceCard } from "../../core/price-card.ts";
import { isUrl } from "../../core/url.ts";
import type { Call, Header } from "../../journal/events.ts";
import { allCalls, type RunRecord } from "../../journal/record.ts";
import { needsBreakpoints } from "../cache/asked.ts";
import type { PricesSource } from "./prices-source.ts";

/** The model that a request named. A bill or the arm overrides that. Older journals hold only what the program was told. */
export function modelNamedBy(call: Call, { strategies }: Header): string | undefined {
  if (call.outcome.kind === "reply" && call.outcome.billedUsd !== undefined) return call.model;
  const { model, program } = strategies.find(({ name }) => name === call.arm) ?? {};
  return model ?? (call.purpose === "step" ? (call.namedModel ?? program?.model) : undefined);
}

/** The card that bills a request at this price. Undefined for a model with no price. */
export function cardFor(price: PriceCard, namedModel: string | undefined): PriceCard | undefined {
  if (price.name !== OWN_PRICE || namedModel === undefined || namedModel === price.model) return price;
  return price.named?.find(({ name }) => name === namedModel);
}

export const lacksBreakpoints = ({ caching }: Exchange, card: PriceCard): boolean =>
  caching !== undefined && !caching.breakpoints && needsBreakpoints(card.cache);

/** A saved run's own prices file, if it is on this machine. An address is never fetched unasked. */
export function savedPricesFile({ requested: { pricesFile } }: Header): string | undefined {
  return pricesFile !== undefined && !isUrl(pricesFile) && existsSync(pricesFile) ? pricesFile : undefined;
}

/** A card for each model that the run's requests named: from `prices` if given, else as the journal holds it. */
export async function namedPricesOf(
  { header, attempts, end }: Pick<RunRecord, "header" | "attempts" | "end">,
  prices?: PricesSource,
): Promise<PriceCard[]> {
  const saved = (prices === undefined && end?.namedPrices) || undefined;
  const names = new Set(allCalls(attempts).flatMap((call) => modelNamedBy(call, header) ?? []));
  for (const { name } of saved ?? []) names.delete(name);
  if (names.size === 0) return saved ?? [];
  const { loadPriceBook } = await import("./price-book.ts");
  const book = await loadPriceBook(prices ?? savedPricesFile(header));
  const found = [...names].flatMap((name) => {
    const card = book.logged(name, undefined, false);
    return card ? { ...card, name } : [];
  });
  return [...(saved ?? []), ...found];
}

/** The record with those cards, where it is priced as `own`. */
export async function withNamedPrices(record: RunRecord, source?: PricesSource): Promise<RunRecord> {
  const { header } = record;
  if (!header.prices.some(({ name }) => name === OWN_PRICE)) return record;
  const named = await namedPricesOf(record, source);
  const only = named.length === 1 ? named[0] : undefined;
  const prices = header.prices.map((card) =>
    card.name === OWN_PRICE ? (card.followsRun && only) || { ...card, named } : card,
  );
  return { ...record, header: { ...header, prices } };
}
