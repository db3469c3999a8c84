import { join } from "node:path";
import { median } from "../src/accounting/statistics/sample.ts";
import { packagePath } from "../src/core/package-path.ts";
import { shellQuote } from "../src/core/text.ts";
import { writeLog, writeProjects } from "./claude-logs.ts";
import { type Comparison, elapsedMs, formatMs, inScratchFolder, type Suite } from "./measure.ts";
import { type Command, canReadMemory, peakMb, run, usageOf } from "./processes.ts";
import { cached } from "./selection-inputs.ts";

const CCUSAGE = "ccusage@20.0.24";
/** The last release that tokenized every message. */
const EARLIER = { name: "release 0.1.0", commit: "bf27176" };
const LOGS_MB = 160;
const ROUNDS = 3;
const FEW_REQUESTS = 5000;
const MEMORY_LIMIT_MB = 1000;

const analyzeWith = (project: string, ...args: string[]): Command => [
  process.execPath,
  join(project, "dist/cli/bin.js"),
  "analyze",
  ...args,
];
const analyze = (logs: string): Command => analyzeWith(packagePath("."), logs, "--json");

const envIn = (home: string): NodeJS.ProcessEnv => ({ ...process.env, HOME: home, XDG_CACHE_HOME: home });

function ratioRow(name: string, oursMs: number, peer: string, peerMs: number, most: number): Comparison {
  return {
    name,
    ours: formatMs(oursMs),
    peer: `${peer} ${formatMs(peerMs)}`,
    result: `${(oursMs / peerMs).toFixed(2)}× the time`,
    target: `at most ${most}×`,
    met: oursMs <= most * peerMs,
  };
}

/** TOKEN_BENCH_EARLIER names a built copy of it. Without that, one is built from this clone's history. */
function findEarlier(): string | undefined {
  const build = `git clone ${shellQuote(packagePath("."))} . && git checkout ${EARLIER.commit} && npm ci`;
  return process.env.TOKEN_BENCH_EARLIER || cached(EARLIER.name, [["sh", "-c", build]]);
}

/** TOKEN_BENCH_CLAUDE_LOGS names a folder with real logs in its `projects/`, to use in place of generated ones. */
async function compareWithPeers(folder: string, ccusageFolder: string): Promise<Comparison[]> {
  const real = process.env.TOKEN_BENCH_CLAUDE_LOGS;
  const logs = real || writeProjects(join(folder, "claude"), LOGS_MB);
  const [projects, own, earlier] = [join(logs, "projects"), packagePath("."), findEarlier()];
  const ccusage = join(ccusageFolder, "node_modules/ccusage/src/cli.js");
  const commands: Record<string, Command> = {
    ccusage: [process.execPath, ccusage, "claude", "monthly", "--offline", "--json"],
    totals: analyzeWith(own, projects, "--by", "month"),
    plain: analyzeWith(own, projects),
    json: analyzeWith(own, projects, "--json"),
    again: analyzeWith(own, projects, "--json"),
    ...(earlier && {
      earlier: analyzeWith(earlier, projects, "--json"),
      earlierAgain: analyzeWith(earlier, projects, "--json"),
    }),
  };
  const runs: ({ name: string } & Awaited<ReturnType<typeof usageOf>>)[] = [];
  for (let round = 0; round < ROUNDS; round++) {
    // Each round starts with an empty cache. Only the same command can use what another has put there.
    const env = { ...envIn(join(folder, `round-${round}`)), CLAUDE_CONFIG_DIR: logs };
    for (const [name, command] of Object.entries(commands))
      runs.push({ name, ...(await usageOf(command, env, join(folder, "usage.json"))) });
  }
  const of = (name: string, figure: "wallMs" | "processorMs" | "peakMb" = "wallMs"): number =>
    median(runs.flatMap((each) => (each.name === name ? each[figure] : [])));
  const subject = real ? "real logs" : `${LOGS_MB} MB of generated logs`;
  const rows = [
    ratioRow(`analyze --by month, ${subject}`, of("totals"), CCUSAGE, of("ccusage"), 3),
    ratioRow(`analyze, ${subject}`, of("plain"), CCUSAGE, of("ccusage"), 8),
    ratioRow(`analyze --json again, ${subject}`, of("again"), CCUSAGE, of("ccusage"), 2),
  ];
  if (!earlier) return rows;
  const [oursMb, earlierMb] = [of("json", "peakMb"), of("earlier", "peakMb")];
  return [
    ...rows,
    ratioRow(
      "analyze --json: processor time",
      of("json", "processorMs"),
      EARLIER.name,
      of("earlier", "processorMs"),
      0.5,
    ),
    ratioRow(
      "analyze --json again: processor time",
      of("again", "processorMs"),
      EARLIER.name,
      of("earlierAgain", "processorMs"),
      1,
    ),
    {
      name: "analyze --json: peak memory",
      ours: `${oursMb.toFixed(0)} MB`,
      peer: `${EARLIER.name} ${earlierMb.toFixed(0)} MB`,
      result: `${(oursMb / earlierMb).toFixed(2)}× the memory`,
      target: "at most 1×",
      met: oursMb <= earlierMb,
    },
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
    ...(await compareWithPeers(folder, peerFolder)),
    ...(await compareLengths(folder)),
    ...(await measureManyLogs(folder)),
  ]);
};
