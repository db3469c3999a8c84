import { InputError } from "../../core/errors.ts";
import { sum } from "../../core/sum.ts";
import { countOnce, type Share } from "../../logs/count-once.ts";
import { findLogs, type LogGroup, type Skipped, usualPlaces } from "../../logs/find-logs.ts";
import type { Period, ReadOptions } from "../options.ts";
import { isInProjects } from "../projects.ts";
import type { RecordedCosts } from "../session/recorded.ts";
import { type LogCosts, loadCosts, openCache, pruneCache } from "./cache.ts";
import type { DoJob, Job, JobOptions } from "./job.ts";
import { bytesOf, runJobs } from "./threads.ts";

export interface CostedLogs<Costs extends RecordedCosts = RecordedCosts> {
  /** Oldest first. Each has something counted. */
  readonly sessions: readonly Costs[];
  /** Those with nothing counted. */
  readonly idle: readonly RecordedCosts[];
  /** Both, and those of other projects. */
  readonly found: readonly RecordedCosts[];
  readonly period: Period;
  readonly skipped: readonly Skipped[];
  readonly copiedRequests: number;
}

const BEFORE_SINCE = "older than --since";
const ALL_TIME: Period = { sinceMs: Number.NEGATIVE_INFINITY, untilMs: Number.POSITIVE_INFINITY };
const MAX_NAMED_FILES = 10;

function nothingFound(paths: readonly string[], skipped: readonly Skipped[]): InputError {
  const places = paths.length > 0 ? paths : usualPlaces().map(({ folder }) => folder);
  const named = skipped.slice(0, MAX_NAMED_FILES).map(({ source, reason }) => `\n  ${source}: ${reason}`);
  const more = skipped.length > MAX_NAMED_FILES ? `\n  and ${skipped.length - MAX_NAMED_FILES} more` : "";
  return new InputError(
    `Found no agent log in ${places.join(", ")}.${named.join("")}${more}\n` +
      "Give files or folders of logs from Claude Code, Codex, pi, Gemini CLI, Copilot CLI, opencode, " +
      "SWE-agent, mini-swe-agent or ATIF, a run's journal, or JSON arrays of chat messages.",
  );
}

function whyEmpty({ tooEarly, copies }: RecordedCosts, outsidePeriod: string): string {
  if (tooEarly > 0) return outsidePeriod;
  return copies > 0 ? "all of its requests are in another log" : "no request in it";
}

/**
 * Each log's costs, from the cache or else from the log. A log is first costed as if it were the only one. Its claims
 * then show whether another log holds some of its requests, and only such a log is costed again.
 */
async function costGroups(
  groups: readonly LogGroup[],
  { sinceMs, untilMs }: Period,
  options: JobOptions,
  { cache = true, onProgress }: ReadOptions,
): Promise<LogCosts[]> {
  // A named price has the rates of today, which can change overnight.
  const day = options.price.length > 0 ? new Date().toISOString().slice(0, 10) : undefined;
  // A module may depend on anything, and may keep state from one log to the next.
  const slotOf =
    cache && !options.analysis?.hasPlugin && !options.analysis?.showText
      ? openCache({ ...options, day })
      : undefined;
  const slots = groups.map((group) => slotOf?.(group));
  const results = slots.map((slot) => slot && loadCosts(slot));
  const totalBytes = sum(groups, (group) => bytesOf({ group }));
  const largestBytes = groups.reduce((most, group) => Math.max(most, bytesOf({ group })), 0);
  let doneBytes = sum(
    groups.filter((_, index) => results[index]),
    (group) => bytesOf({ group }),
  );
  let prepared: Promise<DoJob> | undefined;
  let reportedBytes = 0;

  function report(bytes: number): void {
    reportedBytes = Math.max(reportedBytes, Math.min(bytes, totalBytes));
    onProgress?.(reportedBytes, totalBytes, largestBytes);
  }

  /** This thread also reports how far it is within a log. */
  async function prepare(): Promise<DoJob> {
    prepared ??= import("./job.ts").then(({ prepareJobs }) => prepareJobs(options));
    const doJob = await prepared;
    return (job) => {
      let readBytes = 0;
      return doJob(job, (bytes) => {
        readBytes += bytes;
        report(doneBytes + Math.min(readBytes, bytesOf(job)));
      });
    };
  }

  async function cost(isDue: (index: number) => boolean, shares: readonly Share[][] = []): Promise<void> {
    const indexes = new Map<Job, number>();
    for (const [index, group] of groups.entries())
      if (isDue(index)) indexes.set({ group, sinceMs, shares: shares[index], slot: slots[index] }, index);
    // With no log at all, a bad price is still refused.
    if (indexes.size === 0 && groups.length > 0) return;
    await runJobs([...indexes.keys()], options, prepare, (job, costs) => {
      results[indexes.get(job) as number] = costs;
      doneBytes += bytesOf(job);
      report(doneBytes);
    });
  }

  await cost((index) => !results[index]);
  const shares = countOnce(
    results.map((costs) => costs?.claims ?? []),
    sinceMs,
  ).map((own, index) =>
    // A request after the period is left out as one before it is.
    own.map((share, at): Share => ((results[index]?.claims[at]?.[0] ?? 0) >= untilMs ? "too early" : share)),
  );
  await cost(
    (index) => shares[index]?.some((share, at) => share !== results[index]?.shares[at]) ?? false,
    shares,
  );
  if (slotOf && prepared) pruneCache();
  return results as LogCosts[];
}

/** Finds the logs, and costs each session in them. With `analysis`, the costs are `SessionCosts`. */
export async function costLogs(options: ReadOptions, analysis?: JobOptions["analysis"]): Promise<CostedLogs> {
  const { paths = [], since, until } = options;
  const prices =
    options.prices === undefined
      ? undefined
      : await (await import("../../accounting/prices/prices-source.ts")).readPricesSource(options.prices);
  const period =
    (since ?? until) === undefined ? ALL_TIME : (await import("../options.ts")).parsePeriod(options);
  const { sinceMs } = period;
  const outsidePeriod =
    until === undefined
      ? BEFORE_SINCE
      : `${since === undefined ? "" : `${BEFORE_SINCE}, or `}not before --until`;
  const found = await findLogs(paths);
  const skipped = [...found.skipped];
  const groups = found.groups.flatMap(({ source, files }) => {
    for (const { path, modifiedMs } of files)
      if (modifiedMs < sinceMs) skipped.push({ source: path, reason: BEFORE_SINCE });
    const recent = files.filter(({ modifiedMs }) => modifiedMs >= sinceMs);
    return recent.length > 0 ? [{ source, files: recent }] : [];
  });
  const logs = await costGroups(
    groups,
    period,
    { price: [...new Set(options.price)], prices, analysis },
    options,
  );

  const read = logs.flatMap(({ sessions }) => sessions);
  const all = read.filter((session) => isInProjects(session, options));
  const sessions = all.filter(({ requests }) => requests.length > 0);
  const idle = all.filter(({ requests }) => requests.length === 0);
  for (const log of logs) skipped.push(...log.skipped);
  for (const session of idle)
    skipped.push({ source: session.source, reason: whyEmpty(session, outsidePeriod) });
  if (
    read.every(({ requests, tooEarly }) => requests.length + tooEarly === 0) &&
    !skipped.some(({ reason }) => reason === BEFORE_SINCE)
  )
    throw nothingFound(paths, skipped);
  return { sessions, idle, found: read, period, skipped, copiedRequests: sum(all, ({ copies }) => copies) };
}
