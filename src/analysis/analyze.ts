import { usageOf } from "../accounting/ledger.ts";
import { addBills } from "../accounting/prices/charge.ts";
import { sum } from "../core/sum.ts";
import { advise } from "./advice/advice.ts";
import { whatIfResults } from "./advice/strategies.ts";
import { type CostedLogs, costLogs } from "./batch/cost-logs.ts";
import { DEFAULT_SUMMARY_TOKENS } from "./defaults.ts";
import type { Analysis, DailySpend, Overview, SessionSummary } from "./findings.ts";
import { limitsIn } from "./limits.ts";
import { assumedPricesIn, busiestModel, localDate, modelName, projectLabels, sessionNames } from "./names.ts";
import { notesOnAnalysis } from "./notes.ts";
import type { AnalyzeOptions } from "./options.ts";
import { checkProjects } from "./projects.ts";
import type { LabelledCosts, SessionCosts } from "./session/costs.ts";
import { addBreakdowns } from "./session/spending.ts";

export type { AnalyzeOptions };

export async function costSessions(
  options: AnalyzeOptions,
  showsStrategies = false,
): Promise<CostedLogs<SessionCosts>> {
  const { summaryTokens, showText = false } = options;
  const strategy = [...new Set(options.strategy)];
  const hasPlugin =
    strategy.length > 0 && strategy.some((await import("../strategies/recipe.ts")).isModulePath);
  const analysis = { strategy, showsStrategies, hasPlugin, summaryTokens, showText };
  return (await costLogs(options, analysis)) as CostedLogs<SessionCosts>;
}

function overviewOf(sessions: readonly LabelledCosts[]): Overview {
  const rows = new Map<string, DailySpend>();
  for (const { client, projectLabel, requests } of sessions) {
    for (const request of requests) {
      const row = {
        day: localDate(new Date(request.atMs)),
        client,
        project: projectLabel,
        model: modelName(request.model),
      };
      const key = `${row.day} ${client} ${row.project} ${row.model}`;
      rows.set(key, { ...row, usd: request.usd + (rows.get(key)?.usd ?? 0) });
    }
  }
  const daily = [...rows.values()].sort((a, b) => a.day.localeCompare(b.day));
  const [first, last] = [daily[0], daily.at(-1)];
  return { period: first && last ? { from: first.day, to: last.day } : null, daily };
}

function summaryOf(costs: SessionCosts, name: string): SessionSummary {
  const { requests, recorded, totalsOnly, cacheBreaks } = costs;
  const [{ edits, fit, whatIf }] = costs.atEachPrice;
  const isPriced = requests.some((each) => each.isPriced);
  const missing = requests.flatMap((each) => each.missing ?? []);
  const main = requests.filter(({ depth, isSubagent }) => depth > 0 && !isSubagent);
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
    placeholderOutputs: {
      requests: missing.length,
      tokens: sum(missing, ({ tokens }) => tokens),
      usd: sum(missing, ({ usd }) => usd),
    },
    fit,
    whatIf,
    cacheBreaks,
    passedOver: costs.passedOver,
    spending: costs.spending,
    requestTokens: main.map(({ usage }) => usage?.inputTokens ?? 0),
    compactedAt: main.flatMap(({ followsCompaction }, at) => (followsCompaction ? at : [])),
    brokeAt: cacheBreaks.flatMap(({ isSubagent, turn }) => (isSubagent ? [] : turn - 1)),
    subagentUsd: sum(requests, ({ isSubagent, usd }) => (isSubagent ? usd : 0)),
  };
}

/**
 * What agent logs cost, where the money went, and what to change. It writes nothing but its cache. Strategies take
 * much of the time, so a caller that will not show them says so.
 */
export async function analyzeLogs(options: AnalyzeOptions = {}, showsStrategies = true): Promise<Analysis> {
  const weigh = options.addOn?.length
    ? await (await import("./add-ons/add-ons.ts")).prepareAddOns(options)
    : undefined;
  const compare =
    options.changedOn !== undefined || options.versus?.length
      ? (await import("./change/change.ts")).prepareComparison(options, costSessions)
      : undefined;
  const logs = await costSessions(options, showsStrategies);
  // With --versus, a project may be on either side.
  if (!options.versus?.length) checkProjects(options, logs);
  const projects = projectLabels(logs.sessions);
  const costs = logs.sessions.map(
    (each, at): LabelledCosts => ({ ...each, projectLabel: projects[at] ?? "" }),
  );
  const strategies = costs.every((each) => each.strategies.length > 0) ? (costs[0]?.strategies ?? []) : [];
  const priceNames = [...new Set(options.price)];
  const names = sessionNames(costs);
  const sessions = costs.map((each, index) => summaryOf(each, names[index] ?? ""));
  const recorded = costs.flatMap((each) => each.recorded ?? []);
  const resultsAt = (price: number, group = costs) =>
    whatIfResults(
      group.flatMap(({ atEachPrice, projectLabel: project }) =>
        atEachPrice.slice(price, price + 1).map((each) => ({ ...each, project })),
      ),
      strategies,
    );
  const results = resultsAt(0);
  const formats = [...new Set(costs.map(({ client }) => client))].sort();
  const named = <Event>(events: readonly Event[], index: number) =>
    events.map((event) => ({ ...event, session: names[index] ?? "" }));
  return {
    schemaVersion: 1,
    ...advise(costs, results, options),
    ...(compare && { change: await compare(logs) }),
    ...(weigh && { addOns: await weigh(costs) }),
    limits: limitsIn(logs, names),
    ...overviewOf(costs),
    prices: [...new Set(costs.flatMap(({ prices }) => prices))],
    assumedPrices: assumedPricesIn(costs),
    pricedAs: priceNames[0] ?? null,
    requests: sum(sessions, ({ requests }) => requests),
    recorded: recorded.length > 0 ? recorded.reduce(addBills) : null,
    ...addBreakdowns(
      costs.map(({ spending, dearestOutputs }, index) => ({
        spending,
        dearestOutputs: named(dearestOutputs, index),
      })),
    ),
    cacheBreaks: costs
      .flatMap(({ cacheBreaks }, index) => named(cacheBreaks, index))
      .sort((a, b) => b.usd - a.usd),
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
