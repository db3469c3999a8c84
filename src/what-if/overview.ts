import { sum } from "../core/sum.ts";
import { localDate, modelName, projectLabels } from "./names.ts";
import type { SessionCosts } from "./session-costs.ts";

/** One session's recorded spend on one day and model. */
export interface DailySpend {
  /** A local date. */
  readonly day: string;
  readonly client: string;
  readonly project: string;
  readonly model: string;
  readonly usd: number;
}

export interface Overview {
  /** The first and last local date with a request; null where there is none. */
  readonly period: { readonly from: string; readonly to: string } | null;
  readonly daily: readonly DailySpend[];
}

/** Why one session cost what it did. */
export interface SessionDetail extends Pick<SessionCosts, "spending"> {
  /** The input of each request of the main conversation, in order. */
  readonly requestTokens: readonly number[];
  /** Places in that list. */
  readonly compactedAt: readonly number[];
  readonly brokeAt: readonly number[];
  readonly subagentUsd: number;
}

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
