import { NO_USAGE } from "../accounting/prices/charge.ts";
import { oneLine } from "../core/text.ts";
import { costLogs } from "./batch/cost-logs.ts";
import type { Grouping } from "./defaults.ts";
import type { Totals } from "./findings.ts";
import { assumedPricesIn, localDate, modelName, projectLabels } from "./names.ts";
import { notesOnTotals } from "./notes.ts";
import type { ReadOptions } from "./options.ts";
import type { RequestCost } from "./session/recorded.ts";

const MAX_BRANCH_LENGTH = 80;

function monday(at: Date): Date {
  return new Date(at.getFullYear(), at.getMonth(), at.getDate() - ((at.getDay() + 6) % 7));
}

const KEYS: Readonly<Record<Grouping, (request: RequestCost, project: string, client: string) => string>> = {
  project: (_, project) => project,
  model: ({ model }) => modelName(model),
  client: (_, __, client) => client,
  branch: ({ branch }) => oneLine(branch || "(no branch)", MAX_BRANCH_LENGTH),
  day: ({ atMs }) => localDate(new Date(atMs)),
  week: ({ atMs }) => localDate(monday(new Date(atMs))),
  month: ({ atMs }) => localDate(new Date(atMs)).slice(0, -3),
};

/** Recorded usage and its dollars, in groups. It tokenizes and simulates nothing. */
export async function totalLogs(by: Grouping, options: ReadOptions = {}): Promise<Totals> {
  const logs = await costLogs(options);
  const projects = projectLabels(logs.sessions);
  const empty = (key: string) => ({
    key,
    requests: 0,
    unpricedRequests: 0,
    recorded: { ...NO_USAGE },
    recordedUsd: 0,
  });
  const groups = new Map<string, ReturnType<typeof empty>>();
  for (const [index, session] of logs.sessions.entries()) {
    for (const request of session.requests) {
      const { usage, requests, usd, isPriced } = request;
      if (!usage) continue;
      const key = KEYS[by](request, projects[index] ?? "", session.client);
      const group = groups.get(key) ?? empty(key);
      groups.set(key, group);
      group.requests += requests;
      group.unpricedRequests += isPriced ? 0 : requests;
      group.recordedUsd += usd;
      group.recorded.inputTokens += usage.inputTokens;
      group.recorded.cacheReadTokens += usage.cacheReadTokens;
      group.recorded.cacheWriteTokens += usage.cacheWriteTokens;
      group.recorded.outputTokens += usage.outputTokens;
    }
  }

  const isByTime = by === "day" || by === "week" || by === "month";
  return {
    schemaVersion: 1,
    by,
    assumedPrices: assumedPricesIn(logs.sessions.filter(({ recorded }) => recorded)),
    pricedAs: options.price?.[0] ?? null,
    prices: [...new Set(logs.sessions.flatMap(({ prices, recorded }) => (recorded ? prices : [])))],
    groups: [...groups.values()].sort(
      (a, b) => (isByTime ? 0 : b.recordedUsd - a.recordedUsd) || a.key.localeCompare(b.key),
    ),
    skipped: logs.skipped,
    notes: notesOnTotals(logs, !options.price?.length),
  };
}
