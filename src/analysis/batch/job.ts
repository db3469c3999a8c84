import { loadPriceBook } from "../../accounting/prices/price-book.ts";
import type { PricesSource } from "../../accounting/prices/prices-source.ts";
import type { Share } from "../../logs/count-once.ts";
import type { LogGroup } from "../../logs/find-logs.ts";
import { readSessions } from "../../logs/read-sessions.ts";
import type { Session } from "../../logs/session.ts";
import { loggedPricing, namedPricing } from "../pricing/prices.ts";
import { priceRecorded, type RecordedCosts, recordedCosts } from "../pricing/recorded.ts";
import { type CacheSlot, type LogCosts, saveCosts } from "./cache.ts";

/** Every option that a log's costs depend on, as plain data. It goes to each thread, and into the cache's key. */
export interface JobOptions {
  readonly price: readonly string[];
  readonly prices: PricesSource | undefined;
  /** Undefined where only recorded totals are wanted. */
  readonly whatIfs:
    | { readonly strategy: readonly string[]; readonly summaryTokens: number; readonly showText: boolean }
    | undefined;
}

/** One log to read and price. */
export interface Job {
  readonly group: LogGroup;
  readonly sinceMs: number;
  readonly shares: readonly Share[] | undefined;
  readonly slot: CacheSlot | undefined;
}

export type DoJob = (job: Job, onBytes?: (bytes: number) => void) => Promise<LogCosts>;

async function loadCoster({
  price,
  prices,
  whatIfs,
}: JobOptions): Promise<(session: Session) => Promise<RecordedCosts>> {
  const book = await loadPriceBook(prices);
  const ownPricing = loggedPricing(book);
  const [first = ownPricing, ...others] = price.map((name) => namedPricing(book, name));
  if (!whatIfs)
    return async (session) => recordedCosts(session, [priceRecorded(session, first, first === ownPricing)]);

  const [{ costSession }, { loadWhatIf }, { quickCount }, { loadTokenizer }] = await Promise.all([
    import("../session-costs.ts"),
    import("../rewriting/strategies.ts"),
    import("../measuring/quick-count.ts"),
    import("../../conversation/tokenizer.ts"),
  ]);
  const strategies = await Promise.all(whatIfs.strategy.map(loadWhatIf));
  const tokenize = quickCount((await loadTokenizer("o200k_base")).count);
  return (session) =>
    costSession(session, { ...whatIfs, strategies, tokenize, ownPricing, pricings: [first, ...others] });
}

/** Loads what one thread needs. A bad price or strategy is refused here. */
export async function prepareJobs(options: JobOptions): Promise<DoJob> {
  const cost = await loadCoster(options);
  return async ({ group, sinceMs, shares, slot }, onBytes) => {
    const read = await readSessions(group, {
      wantsText: options.whatIfs !== undefined,
      sinceMs,
      shares,
      onBytes,
    });
    const sessions: RecordedCosts[] = [];
    for (const session of read.sessions) sessions.push(await cost(session));
    const costs = { ...read, sessions };
    if (slot && read.isFinal) saveCosts(slot, costs);
    return costs;
  };
}
