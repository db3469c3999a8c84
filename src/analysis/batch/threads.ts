import { availableParallelism } from "node:os";
import { Worker } from "node:worker_threads";
import { sum } from "../../core/sum.ts";
import type { LogCosts } from "./cache.ts";
import type { DoJob, Job, JobOptions } from "./job.ts";

/** A worker takes as long to start as this much takes to analyse. Totals alone are several times as fast. */
const BYTES_PER_THREAD = { whatIfs: 12 * 2 ** 20, totals: 48 * 2 ** 20 };
/** Each thread has its own copy of the code and the tokenizer, and holds one session. */
const MAX_THREADS = 4;
/** Longer logs are left to the main thread, so that only one of them is in memory at a time. */
const MAX_SHARED_BYTES = 64 * 2 ** 20;

/** Each thread takes the next job by adding one to `taken`. */
export interface Work {
  readonly options: JobOptions;
  readonly jobs: readonly Job[];
  readonly taken: Int32Array;
}

export const bytesOf = ({ group }: Pick<Job, "group">): number => sum(group.files, ({ bytes }) => bytes);

function startWorker(workerData: Work): Worker {
  const isSource = import.meta.url.endsWith(".ts");
  const file = new URL(isSource ? "./worker.ts" : "./worker.js", import.meta.url);
  if (!isSource) return new Worker(file, { workerData });
  // In a clone: on Node 20, a worker does not inherit the loader of TypeScript.
  const [loader, entry] = [new URL("../../../node_modules/tsx/dist/esm/api/index.mjs", file), file].map(
    (url) => JSON.stringify(url),
  );
  const code = `import(${loader}).then(({ register }) => { register(); return import(${entry}); })`;
  return new Worker(code, { workerData, eval: true, execArgv: [] });
}

/**
 * Does the jobs on this thread and, if `maySpread` and they are large, on workers too. What a worker fails to do is
 * done again here, where any error is thrown as it is.
 */
export async function runJobs(
  jobs: readonly Job[],
  options: JobOptions,
  maySpread: boolean,
  prepare: () => Promise<DoJob>,
  onDone: (job: Job, costs: LogCosts) => void,
): Promise<void> {
  // Longest first, so that the threads end together.
  const sorted = jobs.toSorted((a, b) => bytesOf(b) - bytesOf(a));
  const shared = sorted.filter((job) => bytesOf(job) <= MAX_SHARED_BYTES);
  const worthwhile = Math.floor(
    sum(jobs, bytesOf) / BYTES_PER_THREAD[options.whatIfs ? "whatIfs" : "totals"],
  );
  const threads = maySpread
    ? Math.min(worthwhile, jobs.length, shared.length + 1, availableParallelism(), MAX_THREADS)
    : 1;
  const work = { options, jobs: shared, taken: new Int32Array(new SharedArrayBuffer(4)) };
  const workers = Array.from({ length: threads - 1 }, () => startWorker(work));

  const waiting = new Set(jobs);
  let resolve = (): void => {};
  const allDone = new Promise<void>((done) => {
    resolve = done;
  });
  function finish(job: Job, costs: LogCosts): void {
    waiting.delete(job);
    onDone(job, costs);
    if (waiting.size === 0) resolve();
  }
  const exits = workers.map((worker) => {
    worker.on("message", ([index, json]: [number, string]) => finish(shared[index] as Job, JSON.parse(json)));
    return new Promise((exited) => worker.on("error", () => {}).on("exit", exited));
  });

  try {
    const doJob = await prepare();
    for (const job of sorted.slice(0, sorted.length - shared.length)) finish(job, await doJob(job));
    const next = (): Job | undefined => shared[Atomics.add(work.taken, 0, 1)];
    for (let job = next(); job; job = next()) finish(job, await doJob(job));
    await Promise.race([allDone, Promise.all(exits)]);
    for (const job of waiting) finish(job, await doJob(job));
  } finally {
    for (const worker of workers) void worker.terminate();
  }
}
