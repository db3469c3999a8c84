import { basename, dirname, isAbsolute, relative, resolve, sep } from "node:path";
import { NO_USAGE } from "../accounting/prices/charge.ts";
import { oneLine } from "../core/text.ts";
import { usualPlaces } from "../logs/find-logs.ts";
import { costLogs } from "./batch/cost-logs.ts";
import type { Grouping } from "./defaults.ts";
import type { Totals } from "./findings.ts";
import { assumedPricesIn, effortName, localDate, modelName, projectLabels } from "./names.ts";
import { notesOnTotals } from "./notes.ts";
import type { ReadOptions } from "./options.ts";
import { checkProjects } from "./projects.ts";
import type { RequestCost } from "./session/recorded.ts";

const MAX_KEY_LENGTH = 80;

function monday(at: Date): Date {
  return new Date(at.getFullYear(), at.getMonth(), at.getDate() - ((at.getDay() + 6) % 7));
}

/** The first folder under the given path that holds a log. For a log that lies in no such folder, that path's own name. */
function folderOf(source: string, roots: readonly string[]): string {
  const [steps = []] = roots
    .map((root) => relative(root, source))
    .filter((path) => !isAbsolute(path))
    .map((path) => path.split(sep))
    .filter(([first]) => first !== "..")
    .sort((a, b) => a.length - b.length);
  return (steps.length > 1 && steps[0]) || basename(dirname(resolve(source)));
}

type Place = Readonly<Record<"project" | "client" | "folder", string>>;

const KEYS: Readonly<Record<Grouping, (request: RequestCost, place: Place) => string>> = {
  project: (_, { project }) => project,
  folder: (_, { folder }) => oneLine(folder, MAX_KEY_LENGTH),
  effort: ({ effort }) => effortName(effort),
  model: ({ model }) => modelName(model),
  client: (_, { client }) => client,
  branch: ({ branch }) => oneLine(branch || "(no branch)", MAX_KEY_LENGTH),
  day: ({ atMs }) => localDate(new Date(atMs)),
  week: ({ atMs }) => localDate(monday(new Date(atMs))),
  month: ({ atMs }) => localDate(new Date(atMs)).slice(0, -3),
};

/** Recorded usage and its dollars, in groups. It tokenizes and simulates nothing. */
export async function totalLogs(by: Grouping, options: ReadOptions = {}): Promise<Totals> {
  const logs = await costLogs(options);
  checkProjects(options, logs);
  const roots = options.paths?.length ? options.paths : usualPlaces().map(({ folder }) => folder);
  const projects = projectLabels(logs.sessions);
  const empty = (key: string) => ({
    key,
    requests: 0,
    unpricedRequests: 0,
    recorded: { ...NO_USAGE },
    recordedUsd: 0,
    missingOutputUsd: 0,
  });
  const groups = new Map<string, ReturnType<typeof empty>>();
  for (const [index, session] of logs.sessions.entries()) {
    const folder = by === "folder" ? folderOf(session.source, roots) : "";
    const place = { project: projects[index] ?? "", client: session.client, folder };
    for (const request of session.requests) {
      const { usage, requests, usd, isPriced } = request;
      if (!usage) continue;
      const key = KEYS[by](request, place);
      const group = groups.get(key) ?? empty(key);
      groups.set(key, group);
      group.requests += requests;
      group.unpricedRequests += isPriced ? 0 : requests;
      group.recordedUsd += usd;
      group.missingOutputUsd += request.missing?.usd ?? 0;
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
