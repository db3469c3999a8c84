import {
  appendFileSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  utimesSync,
  writeFileSync,
} from "node:fs";
import { availableParallelism } from "node:os";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { expect, onTestFinished, test, vi } from "vitest";
import { type AnalyzeOptions, analyzeLogs } from "../../src/analysis/analyze.ts";
import { type Job, prepareJobs } from "../../src/analysis/batch/job.ts";
import { runJobs } from "../../src/analysis/batch/threads.ts";
import { findLogs } from "../../src/logs/find-logs.ts";
import { folderWith } from "../support/workspace.ts";
import { at, claudeLines, jsonl, pluginPath, steadyRounds } from "./synthetic-logs.ts";

const ROUNDS = steadyRounds(8, 200).map((round) => ({ ...round, result: `zebra-secret${round.result}` }));
const logOf = (rounds: number, name = "a"): string => jsonl(claudeLines(ROUNDS.slice(0, rounds), name));

function setUp(
  files: Record<string, string> = { "a.jsonl": logOf(3), "b.jsonl": logOf(4, "b"), "empty.jsonl": "" },
) {
  const [logs, home] = [folderWith(files), folderWith()];
  vi.stubEnv("XDG_CACHE_HOME", home);
  onTestFinished(() => void vi.unstubAllEnvs());
  const cache = join(home, "token-optimization-benchmark", "analyze");

  /** Holds the result to one with no cache, and tells whether any log was read for it. */
  async function analyze(options: AnalyzeOptions = {}) {
    // A file that has only just changed is never cached.
    await setTimeout(30);
    let hasRead = false;
    const given = { paths: [logs], ...options };
    const analysis = await analyzeLogs({ ...given, onProgress: () => (hasRead = true) });
    expect(JSON.stringify(analysis)).toBe(JSON.stringify(await analyzeLogs({ ...given, cache: false })));
    return { ...analysis, hasRead };
  }
  return { logs, home, analyze, entries: () => readdirSync(cache).map((name) => join(cache, name)) };
}

test("a second analysis reads no log, and the cache holds none of their text", async () => {
  const { analyze, entries } = setUp();
  expect([(await analyze()).hasRead, (await analyze()).hasRead]).toEqual([true, false]);
  expect((await analyze({ showText: true })).dearestOutputs[0].text).toBeDefined();
  expect(entries()).toHaveLength(3);
  for (const entry of entries()) expect(readFileSync(entry, "utf8")).not.toMatch(/zebra| red|"text"/);
});

test("the cache follows a log that grows, is resumed in another file, and is deleted", async () => {
  const { logs, analyze } = setUp();
  const requests = async (options?: AnalyzeOptions) =>
    (await analyze(options)).sessions.map((each) => each.requests).sort();
  expect(await requests()).toEqual([3, 4]);
  appendFileSync(join(logs, "a.jsonl"), logOf(5).slice(logOf(3).length));
  expect(await requests()).toEqual([4, 5]);
  writeFileSync(join(logs, "resumed.jsonl"), logOf(8));
  expect(await requests()).toEqual([3, 4, 5]);
  expect((await analyze()).hasRead).toBe(false);
  expect(await requests({ since: at(35) })).toEqual([1, 3]);
  rmSync(join(logs, "a.jsonl"));
  expect(await requests()).toEqual([4, 8]);
});

test("a change that keeps a log's size and time, another option or other rates are not answered from the cache", async () => {
  const { logs, analyze } = setUp({ "a.jsonl": logOf(3) });
  const path = join(logs, "a.jsonl");
  utimesSync(path, 1e9, 1e9);
  await analyze();
  writeFileSync(path, logOf(3).replaceAll('"output_tokens":20', '"output_tokens":70'));
  utimesSync(path, 1e9, 1e9);
  expect((await analyze()).recorded?.outputTokens).toBe(210);

  for (const options of [{ price: ["gpt-4o-mini"] }, { strategy: ["mask:1"] }, { summaryTokens: 5 }])
    expect((await analyze(options)).hasRead).toBe(true);
  const prices = join(folderWith(), "prices.json");
  for (const output of [1, 2]) {
    writeFileSync(prices, JSON.stringify({ models: { "claude-opus-4-6": { input: 1, output } } }));
    expect((await analyze({ prices })).recorded?.outputUsd).toBeCloseTo((210 * output) / 1e6, 9);
  }
  const strategy = [pluginPath("({ history }) => history")];
  expect([(await analyze({ strategy })).hasRead, (await analyze({ strategy })).hasRead]).toEqual([
    true,
    true,
  ]);
});

test("a cache that is damaged, cannot be written or is shared costs only time, and no-cache leaves none", async () => {
  const { logs, home, analyze, entries } = setUp();
  await setTimeout(30);
  await analyzeLogs({ paths: [logs], cache: false });
  expect(readdirSync(home)).toEqual([]);
  await Promise.all([analyze(), analyze()]);
  const [first, second] = entries().filter((entry) => readFileSync(entry, "utf8").includes("outputTokens"));
  writeFileSync(first, readFileSync(first, "utf8").replace('"outputTokens":20', '"outputTokens":21'));
  writeFileSync(second, readFileSync(second).subarray(0, statSync(second).size / 2));
  expect((await analyze()).hasRead).toBe(true);
  vi.stubEnv("XDG_CACHE_HOME", first);
  expect((await analyze()).requests).toBe(7);
});

test.skipIf(availableParallelism() < 2)(
  "a worker gives the costs that the main thread does (skipped on one core)",
  async () => {
    const { groups } = await findLogs([
      setUp(Object.fromEntries([..."abcde"].map((name) => [name, logOf(3, name)]))).logs,
    ]);
    const options = {
      price: [],
      prices: undefined,
      analysis: {
        strategy: ["mask:1"],
        showsStrategies: true,
        hasPlugin: false,
        summaryTokens: 100,
        showText: false,
      },
    };
    // Stated as large, so that they are worth a worker.
    const jobs = groups.map(({ source, files }): Job => {
      const group = { source, files: files.map((file) => ({ ...file, bytes: 60e6 })) };
      return { group, sinceMs: 0, shares: undefined, slot: undefined };
    });
    const doJob = await prepareJobs(options);
    const results = new Map<Job, string>();
    // This thread stays out of it until the worker has done them all.
    const prepare = () => vi.waitUntil(() => results.size === jobs.length, 150_000).then(() => doJob);
    await runJobs(jobs, options, prepare, (job, costs) => results.set(job, JSON.stringify(costs)));
    for (const job of jobs) expect(results.get(job)).toBe(JSON.stringify(await doJob(job)));
  },
);
