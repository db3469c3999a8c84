import { addBills } from "../accounting/prices/charge.ts";
import { loadPriceBook } from "../accounting/prices/price-book.ts";
import { describePrice } from "../accounting/prices/resolve.ts";
import { loadTokenizer } from "../conversation/tokenizer.ts";
import { sum } from "../core/sum.ts";
import { type LoggedSession, readSessions } from "../logs/read-sessions.ts";
import { advise } from "./advising/advice.ts";
import { outcomeOf } from "./advising/what-if-totals.ts";
import { DEFAULT_SUMMARY_TOKENS, DEFAULT_WHAT_IFS } from "./defaults.ts";
import { createSpendingBook } from "./explaining/spending.ts";
import { quickCount } from "./measuring/quick-count.ts";
import { sessionNames } from "./names.ts";
import { notesOnAnalysis } from "./notes.ts";
import { type AnalyzeOptions, checkOptions } from "./options.ts";
import { loggedPricing, namedPricing } from "./pricing/prices.ts";
import { loadPlan } from "./rewriting/strategies.ts";
import { finishSession } from "./session.ts";
import { type Batch, type Replay, startReplay } from "./session-costs.ts";
import type { Analysis } from "./types.ts";

export type { AnalyzeOptions };

/** What agent logs cost, where the money went, and what to change. Only reads. */
export async function analyzeLogs(options: AnalyzeOptions = {}): Promise<Analysis> {
  checkOptions(options);
  const { strategy: named = [], summaryTokens = DEFAULT_SUMMARY_TOKENS } = options;
  const strategies = await Promise.all(
    [...new Set(named.length > 0 ? named : DEFAULT_WHAT_IFS)].map(loadPlan),
  );
  const book = await loadPriceBook(options.prices);
  const priceNames = [...new Set(options.price)];
  const ownPricing = loggedPricing(book);
  const [primary = ownPricing, ...others] = priceNames.map((name) => namedPricing(book, name));
  const batch: Batch = {
    strategies,
    ownPricing,
    pricings: [primary, ...others],
    tokenize: quickCount((await loadTokenizer("o200k_base")).count),
    summaryTokens,
    spending: createSpendingBook(options.showText ?? false),
  };

  const replays = new Map<LoggedSession, Replay>();
  const replayOf = (session: LoggedSession): Replay => {
    const replay = replays.get(session) ?? startReplay(session.format, batch);
    replays.set(session, replay);
    return replay;
  };
  const read = await readSessions(options, (arrival) => replayOf(arrival.session).add(arrival));
  const names = sessionNames(read.sessions);
  const logs = read.sessions.map((logged, index) =>
    finishSession(logged, names[index] ?? "", replayOf(logged).result, batch),
  );

  const sessions = logs.map(({ session }) => session);
  const recorded = logs.flatMap((log) => log.recorded ?? []);
  const cards = [...new Set(logs.flatMap(({ charges }) => charges.flat().flatMap(({ card }) => card ?? [])))];
  const unpriced = logs.flatMap(({ charges: [first = []] }) =>
    first.flatMap((each) => (each.isPriced ? [] : each.charge)),
  );
  const outcomeAt = (price: number, group = logs) =>
    outcomeOf(
      group.flatMap(({ outcomes }) => outcomes[price] ?? []),
      strategies,
    );
  const outcome = outcomeAt(0);
  return {
    schemaVersion: 1,
    ...advise(logs, outcome, named.length > 0, batch.tokenize),
    prices: [...new Set(cards.map(describePrice))],
    pricedAs: priceNames[0] ?? null,
    requests: sum(sessions, ({ requests }) => requests),
    recorded: recorded.length > 0 ? recorded.reduce(addBills) : null,
    ...batch.spending.totals(),
    cacheBreaks: sessions.flatMap(({ cacheBreaks }) => cacheBreaks).sort((a, b) => b.usd - a.usd),
    summaryTokens,
    ...outcome,
    byFormat: [...new Set(sessions.map(({ format }) => format))].sort().map((format) => ({
      format,
      ...outcomeAt(
        0,
        logs.filter(({ session }) => session.format === format),
      ),
    })),
    otherPrices: priceNames.slice(1).map((price, index) => ({ price, ...outcomeAt(index + 1) })),
    sessions,
    skipped: read.skipped,
    notes: notesOnAnalysis(
      { ...read, unpriced, isOwnPrice: primary === ownPricing },
      sessions,
      cards,
      outcome.whatIf,
    ),
  };
}
