import type { Tokenizer } from "../../conversation/tokenizer.ts";
import { OWN_PRICE, type PriceCard } from "../../core/price-card.ts";
import type { Call, Header } from "../../journal/events.ts";
import { type Counted, countExchanges } from "../count-exchanges.ts";
import { type Bill, NO_BILL } from "../prices/charge.ts";
import { cardFor, lacksBreakpoints, modelNamedBy } from "../prices/own-price.ts";
import type { PriceProblem } from "./types.ts";

export interface Accounting {
  readonly header: Header;
  readonly prices: readonly PriceCard[];
  readonly tokenizer: Tokenizer;
}

export interface Billed extends Counted {
  /** For each price: what a reader of the dollars must know, if anything. */
  readonly problems: readonly (PriceProblem | undefined)[];
}

function problemOf(call: Call, card: PriceCard | undefined, bill: Bill): PriceProblem | undefined {
  if (!card) return "unpriced";
  if (bill.inputTokens > (card.contextWindow ?? Number.POSITIVE_INFINITY)) return "window";
  return lacksBreakpoints(call, card) ? "breakpoints" : undefined;
}

/** Call the result for each answered request of one arm in one trial. */
export function billCalls({
  header,
  prices,
  tokenizer,
}: Accounting): (call: Call, atSeconds: number, outputTokens: number) => Billed {
  const counterFor = (cards: readonly PriceCard[]) =>
    countExchanges(cards, tokenizer, header.settings.cacheMinPrefix);
  const count = counterFor(prices);
  const counters = new Map<string, typeof count>();

  /** Each model has its own cache, which a request without the breakpoints that it needs cannot use. */
  function countApart(price: number, card: PriceCard, ...[call, ...rest]: Parameters<typeof count>): Bill {
    const isUncached = lacksBreakpoints(call, card);
    const key = `${price} ${card.model} ${isUncached}`;
    const counter = counters.get(key) ?? counterFor([isUncached ? { ...card, cache: null } : card]);
    counters.set(key, counter);
    return counter(call, ...rest).bills[0] ?? NO_BILL;
  }

  return (call, atSeconds, outputTokens) => {
    const counted = count(call, atSeconds, outputTokens);
    const cards = prices.map((price) => cardFor(price, modelNamedBy(call, header)));
    const bills = counted.bills.map((bill, at) => {
      const card = cards[at];
      if (prices[at]?.name !== OWN_PRICE && !(card && lacksBreakpoints(call, card))) return bill;
      return card
        ? countApart(at, card, call, atSeconds, outputTokens)
        : { ...NO_BILL, inputTokens: bill.inputTokens, outputTokens };
    });
    return { ...counted, bills, problems: bills.map((bill, at) => problemOf(call, cards[at], bill)) };
  };
}
