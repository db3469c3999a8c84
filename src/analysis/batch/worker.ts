import { parentPort, workerData } from "node:worker_threads";
import { type Job, prepareJobs } from "./job.ts";
import type { Work } from "./threads.ts";

const { options, jobs, taken }: Work = workerData;
const doJob = await prepareJobs(options);
for (let index = Atomics.add(taken, 0, 1); index < jobs.length; index = Atomics.add(taken, 0, 1)) {
  // JSON is read back several times as fast as a cloned object.
  parentPort?.postMessage([index, JSON.stringify(await doJob(jobs[index] as Job))]);
}
