import { sum } from "../core/sum.ts";
import { localDate, modelName, projectLabels } from "./names.ts";
import type { SessionCosts } from "./session-costs.ts";
import type { DailySpend, Overview, SessionDetail } from "./types.ts";

export function overviewOf(sessions: readonly SessionCosts[]): Overview {
  const projects = projectLabels(sessions);
  const rows = new Map<string, DailySpend>();
  for (const [index, { client, requests }] of sessions.entries()) {
    for (const request of requests) {
      const row = {
        day: localDate(new Date(request.atMs)),
        client,
        project: projects[index] ?? "",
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

export function detailOf({ requests, spending, cacheBreaks, source }: SessionCosts): SessionDetail {
  const main = requests.filter(({ depth, isSubagent }) => depth > 0 && !isSubagent);
  const broken = new Set(cacheBreaks.filter((each) => each.source === source).map(({ turn }) => turn));
  return {
    spending,
    requestTokens: main.map(({ usage }) => usage?.inputTokens ?? 0),
    compactedAt: main.flatMap(({ followsCompaction }, at) => (followsCompaction ? at : [])),
    brokeAt: main.flatMap(({ turn }, at) => (broken.has(turn) ? at : [])),
    subagentUsd: sum(requests, ({ isSubagent, usd }) => (isSubagent ? usd : 0)),
  };
}
