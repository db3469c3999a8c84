import { join } from "node:path";
import { median } from "../src/accounting/statistics/sample.ts";
import { packagePath } from "../src/core/package-path.ts";
import { writeLog, writeProjects } from "./claude-logs.ts";
import { type Comparison, elapsedMs, formatMs, inScratchFolder, type Suite } from "./measure.ts";
import { type Command, canReadMemory, peakMb, run } from "./processes.ts";
import { cached } from "./selection-inputs.ts";

const CCUSAGE = "ccusage@20.0.24";
const LOGS_MB = 160;
const ROUNDS = 3;
const FEW_REQUESTS = 5000;
const MEMORY_LIMIT_MB = 1000;

const analyze = (...args: string[]): Command => [
  process.execPath,
  packagePath("dist/cli/bin.js"),
  "analyze",
  "--json",
  ...args,
];

const envIn = (home: string): NodeJS.ProcessEnv => ({ ...process.env, HOME: home, XDG_CACHE_HOME: home });

function ratioRow(name: string, oursMs: number, peer: string, peerMs: number, most: number): Comparison {
  return {
    name,
    ours: formatMs(oursMs),
    peer: `${peer} ${formatMs(peerMs)}`,
    result: `${(oursMs / peerMs).toFixed(1)}× the time`,
    target: `at most ${most}×`,
    met: oursMs <= most * peerMs,
  };
}

/** TOKEN_BENCH_CLAUDE_LOGS names a folder with real logs in its `projects/`, to use in place of generated ones. */
async function compareWithCcusage(folder: string, peerFolder: string): Promise<Comparison[]> {
  const real = process.env.TOKEN_BENCH_CLAUDE_LOGS;
  const logs = real || writeProjects(join(folder, "claude"), LOGS_MB);
  const peer = join(peerFolder, "node_modules/ccusage/src/cli.js");
  const commands: Command[] = [
    [process.execPath, peer, "claude", "monthly", "--offline", "--json"],
    analyze(join(logs, "projects"), "--by", "month"),
    analyze(join(logs, "projects")),
    analyze(join(logs, "projects")),
  ];
  const times = commands.map((): number[] => []);
  for (let round = 0; round < ROUNDS; round++) {
    // Each round starts with an empty cache, which its first whole analysis fills.
    const env = { ...envIn(join(folder, `round-${round}`)), CLAUDE_CONFIG_DIR: logs };
    for (const [index, command] of commands.entries())
      times[index]?.push(await elapsedMs(() => run(command, env)));
  }
  const [peerMs = 0, totalsMs = 0, wholeMs = 0, againMs = 0] = times.map(median);
  const subject = real ? "real logs" : `${LOGS_MB} MB of generated logs`;
  return [
    ratioRow(`analyze --by month, ${subject}`, totalsMs, CCUSAGE, peerMs, 3),
    ratioRow(`analyze, ${subject}`, wholeMs, CCUSAGE, peerMs, 8),
    ratioRow(`analyze again, ${subject}`, againMs, CCUSAGE, peerMs, 2),
  ];
}

async function measure(logs: string, folder: string): Promise<{ ms: number; peak: number }> {
  let peak = 0;
  const ms = await elapsedMs(async () => {
    if (canReadMemory) peak = await peakMb((watch) => run(analyze(logs), envIn(folder), watch));
    else await run(analyze(logs), envIn(folder));
  });
  return { ms, peak };
}

function memoryRows(name: string, peak: number): Comparison[] {
  const memory = `${peak.toFixed(0)} MB`;
  const row = { name: `${name}: peak memory`, ours: memory, peer: "", result: memory };
  return canReadMemory ? [{ ...row, target: "under 1 GB", met: peak < MEMORY_LIMIT_MB }] : [];
}

/** The log never compacts, which is the worst case: every request carries all the earlier ones. */
async function compareLengths(folder: string): Promise<Comparison[]> {
  const logOf = (requests: number): string =>
    writeLog(join(folder, `${requests}.jsonl`), { requests, outputCharacters: 1000, compactEvery: requests });
  const few = await measure(logOf(FEW_REQUESTS), folder);
  const many = await measure(logOf(10 * FEW_REQUESTS), folder);
  const name = `analyze ${10 * FEW_REQUESTS} requests in one log`;
  return [ratioRow(name, many.ms, `${FEW_REQUESTS} requests`, few.ms, 12), ...memoryRows(name, many.peak)];
}

async function measureManyLogs(folder: string): Promise<Comparison[]> {
  const { peak } = await measure(writeProjects(join(folder, "many"), 10 * LOGS_MB), folder);
  return memoryRows(`analyze ${10 * LOGS_MB} MB of generated logs`, peak);
}

export const suite: Suite = async () => {
  const peerFolder = cached(CCUSAGE, [["npm", "install", "--prefix", ".", CCUSAGE]]);
  if (!peerFolder) return { skipped: `npm could not install ${CCUSAGE}` };
  return inScratchFolder(async (folder) => [
    ...(await compareWithCcusage(folder, peerFolder)),
    ...(await compareLengths(folder)),
    ...(await measureManyLogs(folder)),
  ]);
};
