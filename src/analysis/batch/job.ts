import { loadPriceBook } from "../../accounting/prices/price-book.ts";
import type { PricesSource } from "../../accounting/prices/prices-source.ts";
import type { Share } from "../../logs/count-once.ts";
import type { LogGroup } from "../../logs/find-logs.ts";
import { readSessions } from "../../logs/read-sessions.ts";
import type { Session } from "../../logs/session.ts";
import { DEFAULT_WHAT_IFS } from "../defaults.ts";
import type { Costing } from "../session/costs.ts";
import { loggedPricing, namedPricing } from "../session/pricing.ts";
import { priceRecorded, type RecordedCosts, recordedCosts } from "../session/recorded.ts";
import { type CacheSlot, type LogCosts, saveCosts } from "./cache.ts";

/** Every option that a log's costs depend on, as plain data. It goes to each thread, and into the cache's key. */
export interface JobOptions {
  readonly price: readonly string[];
  readonly prices: PricesSource | undefined;
  /** Undefined where only recorded totals are wanted. */
  readonly analysis:
    | (Pick<Costing, "showsStrategies" | "summaryTokens" | "showText"> & {
        /** As the user named them. */
        readonly strategy: readonly string[];
        readonly hasPlugin: boolean;
      })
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
  analysis,
}: JobOptions): Promise<(session: Session) => Promise<RecordedCosts>> {
  const book = await loadPriceBook(prices);
  const ownPricing = loggedPricing(book);
  const [first = ownPricing, ...others] = price.map((name) => namedPricing(book, name));
  if (!analysis)
    return async (session) => recordedCosts(session, [priceRecorded(session, first, first === ownPricing)]);

  const { costSession } = await import("../session/costs.ts");
  const names = analysis.strategy.length > 0 ? analysis.strategy : DEFAULT_WHAT_IFS;
  let strategies: ReturnType<Costing["loadStrategies"]> | undefined;
  function loadStrategies(): ReturnType<Costing["loadStrategies"]> {
    strategies ??= import("../session/load-strategy.ts").then(({ loadWhatIf }) =>
      Promise.all(names.map(loadWhatIf)),
    );
    return strategies;
  }
  if (analysis.strategy.length > 0) await loadStrategies();
  return (session) =>
    costSession(session, { ...analysis, loadStrategies, ownPricing, pricings: [first, ...others] });
}

/** Loads what one thread needs. A bad price or strategy is refused here. */
export async function prepareJobs(options: JobOptions): Promise<DoJob> {
  const cost = await loadCoster(options);
  const { analysis } = options;
  const detail = analysis?.hasPlugin || analysis?.showText ? "text" : analysis ? "sizes" : "usage";
  return async ({ group, sinceMs, shares, slot }, onBytes) => {
    const read = await readSessions(group, {
      detail,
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

let prepared: Promise<DoJob> | undefined;

/** What a worker runs. JSON is read back several times as fast as a cloned object. */
export async function jobAsJson({ options, job }: { options: JobOptions; job: Job }): Promise<string> {
  prepared ??= prepareJobs(options);
  return JSON.stringify(await (await prepared)(job));
}
