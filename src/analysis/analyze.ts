import { usageOf } from "../accounting/ledger.ts";
import { addBills } from "../accounting/prices/charge.ts";
import { sum } from "../core/sum.ts";
import { advise } from "./advising/advice.ts";
import { whatIfResults } from "./advising/what-if-totals.ts";
import { type CostedLogs, costLogs } from "./batch/cost-logs.ts";
import { withChecks } from "./comparing/check.ts";
import { DEFAULT_SUMMARY_TOKENS, DEFAULT_WHAT_IFS } from "./defaults.ts";
import { addBreakdowns } from "./explaining/spending.ts";
import { busiestModel, sessionNames } from "./names.ts";
import { notesOnAnalysis } from "./notes.ts";
import type { AnalyzeOptions } from "./options.ts";
import { detailOf, overviewOf } from "./overview.ts";
import { assumedPricesIn } from "./pricing/recorded.ts";
import type { SessionCosts } from "./session-costs.ts";
import type { Analysis, SessionSummary } from "./types.ts";

export type { AnalyzeOptions };

export async function costSessions(options: AnalyzeOptions): Promise<CostedLogs<SessionCosts>> {
  const { strategy: named = [], summaryTokens = DEFAULT_SUMMARY_TOKENS, showText = false } = options;
  const strategy = [...new Set(named.length > 0 ? named : DEFAULT_WHAT_IFS)];
  const hasPlugin = named.length > 0 && named.some((await import("../strategies/recipe.ts")).isModulePath);
  return (await costLogs(
    options,
    { strategy, summaryTokens, showText },
    hasPlugin,
  )) as CostedLogs<SessionCosts>;
}

function summaryOf(costs: SessionCosts, name: string): SessionSummary {
  const { requests, recorded, totalsOnly } = costs;
  const [{ edits, fit, whatIf }] = costs.atEachPrice;
  const isPriced = requests.some((each) => each.isPriced);
  return {
    source: costs.source,
    name,
    format: costs.client,
    model: busiestModel(costs),
    requests: sum(requests, (each) => each.requests),
    unpricedRequests: sum(requests, (each) => (each.isPriced ? 0 : each.requests)),
    edits,
    totalsOnly,
    recorded: recorded ? usageOf(recorded) : null,
    recordedUsd: recorded && isPriced ? recorded.withCacheUsd : null,
    simulated: costs.simulated,
    simulatedUsd: isPriced && !totalsOnly ? costs.simulatedUsd : null,
    placeholderOutputs: costs.placeholderOutputs,
    fit,
    whatIf,
    cacheBreaks: costs.cacheBreaks,
    passedOver: costs.passedOver,
    ...detailOf(costs),
  };
}

/** What agent logs cost, where the money went, and what to change. It writes nothing but its cache. */
export async function analyzeLogs(options: AnalyzeOptions = {}): Promise<Analysis> {
  const weigh = options.addOn?.length
    ? await (await import("./add-ons/add-ons.ts")).prepareAddOns(options)
    : undefined;
  const compare =
    options.changedOn !== undefined || options.versus?.length
      ? (await import("./comparing/prepare.ts")).prepareComparison(options, costSessions)
      : undefined;
  const logs = await costSessions(options);
  const costs = logs.sessions;
  const strategies = costs[0]?.strategies ?? [];
  const priceNames = [...new Set(options.price)];
  const names = sessionNames(costs);
  const sessions = costs.map((each, index) => summaryOf(each, names[index] ?? ""));
  const recorded = costs.flatMap((each) => each.recorded ?? []);
  const resultsAt = (price: number, group = costs) =>
    whatIfResults(
      group.flatMap(({ atEachPrice }) => atEachPrice[price] ?? []),
      strategies,
    );
  const results = resultsAt(0);
  const formats = [...new Set(costs.map(({ client }) => client))].sort();
  const advised = advise(costs, results, !!options.strategy?.length);
  return {
    schemaVersion: 1,
    ...advised,
    advice: withChecks(advised.advice, costs, options.paths),
    ...(compare && { change: await compare(costs) }),
    ...(weigh && { addOns: await weigh(costs) }),
    ...overviewOf(costs),
    prices: [...new Set(costs.flatMap(({ prices }) => prices))],
    assumedPrices: assumedPricesIn(costs),
    pricedAs: priceNames[0] ?? null,
    requests: sum(sessions, ({ requests }) => requests),
    recorded: recorded.length > 0 ? recorded.reduce(addBills) : null,
    ...addBreakdowns(costs),
    cacheBreaks: sessions.flatMap(({ cacheBreaks }) => cacheBreaks).sort((a, b) => b.usd - a.usd),
    summaryTokens: options.summaryTokens ?? DEFAULT_SUMMARY_TOKENS,
    ...results,
    byFormat: formats.map((format) => ({
      format,
      ...(formats.length === 1
        ? results
        : resultsAt(
            0,
            costs.filter(({ client }) => client === format),
          )),
    })),
    otherPrices: priceNames.slice(1).map((price, index) => ({ price, ...resultsAt(index + 1) })),
    sessions,
    skipped: logs.skipped,
    notes: notesOnAnalysis(logs, priceNames.length === 0, results.whatIf, !!options.versus?.length),
  };
}
