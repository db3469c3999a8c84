import { availableParallelism } from "node:os";
import type { Tinypool } from "tinypool";
import { sum } from "../../core/sum.ts";
import type { LogCosts } from "./cache.ts";
import type { DoJob, Job, JobOptions } from "./job.ts";

/** Each worker compiles the code anew, which takes as much processor time as 100 MB of logs. Totals need far less code. */
const BYTES_PER_THREAD = { analysis: 128 * 2 ** 20, totals: 48 * 2 ** 20 };
/** Each thread has its own copy of the code, and holds one session. */
const MAX_THREADS = 4;
/** Longer logs are left to the main thread, so that only one of them is in memory at a time. */
const MAX_SHARED_BYTES = 64 * 2 ** 20;

export const bytesOf = ({ group }: Pick<Job, "group">): number => sum(group.files, ({ bytes }) => bytes);

function workerModule(): string {
  if (!import.meta.url.endsWith(".ts")) return new URL("./job.js", import.meta.url).href;
  // In a clone: on Node 20, a worker does not inherit the loader of TypeScript.
  const [loader, job] = ["../../../node_modules/tsx/dist/esm/api/index.mjs", "./job.ts"].map((path) =>
    JSON.stringify(new URL(path, import.meta.url)),
  );
  const code = `(await import(${loader})).register(); export const { jobAsJson } = await import(${job});`;
  return `data:text/javascript,${encodeURIComponent(code)}`;
}

async function openPool(threads: number): Promise<Tinypool> {
  const { Tinypool } = await import("tinypool");
  return new Tinypool({
    filename: workerModule(),
    name: "jobAsJson",
    minThreads: threads,
    maxThreads: threads,
    execArgv: [],
  });
}

/**
 * Does the jobs on this thread and, if they are large, on workers too. What a worker fails to do is done again here,
 * where any error is thrown as it is. A plug-in stays on this thread, as it may keep state from one log to the next.
 */
export async function runJobs(
  jobs: readonly Job[],
  options: JobOptions,
  prepare: () => Promise<DoJob>,
  onDone: (job: Job, costs: LogCosts) => void,
): Promise<void> {
  // Longest first, so that the threads end together.
  const waiting = jobs.toSorted((a, b) => bytesOf(b) - bytesOf(a));
  const own = waiting.splice(0, waiting.filter((job) => bytesOf(job) > MAX_SHARED_BYTES).length);
  const worthwhile = options.analysis?.hasPlugin
    ? 1
    : Math.floor(sum(jobs, bytesOf) / BYTES_PER_THREAD[options.analysis ? "analysis" : "totals"]);
  const workers =
    Math.min(worthwhile, jobs.length, waiting.length + 1, availableParallelism(), MAX_THREADS) - 1;
  const pool = workers > 0 ? await openPool(workers) : undefined;

  async function feed(pool: Tinypool): Promise<void> {
    for (let job = waiting.shift(); job; job = waiting.shift()) {
      const json: string | undefined = await pool.run({ options, job }).catch(() => undefined);
      if (json === undefined) return void own.push(job);
      onDone(job, JSON.parse(json));
    }
  }

  const feeders = pool ? Array.from({ length: workers }, () => feed(pool)) : [];
  try {
    const doJob = await prepare();
    const next = (): Job | undefined => own.shift() ?? waiting.shift();
    for (let job = next(); job; job = next()) onDone(job, await doJob(job));
    await Promise.all(feeders);
    for (const job of own) onDone(job, await doJob(job));
  } finally {
    await pool?.destroy();
  }
}
