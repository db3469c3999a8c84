import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readFileSync } from "node:fs";
import { setTimeout } from "node:timers/promises";
import { promisify } from "node:util";
import { packagePath } from "../src/core/package-path.ts";
import { elapsedMs } from "./measure.ts";

const SAMPLE_EVERY_MS = 20;

export const canReadMemory = existsSync("/bin/ps") || existsSync("/usr/bin/ps");

export type Command = readonly [program: string, ...args: string[]];
export type Watch = (pid: number, isRunning: () => boolean) => Promise<void>;

export async function run([program, ...args]: Command, env: NodeJS.ProcessEnv, watch?: Watch): Promise<void> {
  const child = spawn(program, args, { cwd: packagePath("."), env, stdio: ["ignore", "ignore", "pipe"] });
  let stderr = "";
  child.stderr.on("data", (text) => {
    stderr += text;
  });
  const isRunning = (): boolean => child.exitCode === null && child.signalCode === null;
  const [[code]] = await Promise.all([once(child, "close"), child.pid && watch?.(child.pid, isRunning)]);
  if (code !== 0) throw new Error(`${program} ${args.join(" ")} exited with ${code}:\n${stderr}`);
}

const REPORT_USAGE = `import { writeFileSync } from "node:fs"; import { isMainThread } from "node:worker_threads";
if (isMainThread) process.on("exit", () => writeFileSync(process.env.USAGE_FILE, JSON.stringify(process.resourceUsage())));`;

/** Runs a Node script. Its processor time and peak memory are those of all its threads, without child processes. */
export async function usageOf(
  [program, ...args]: Command,
  env: NodeJS.ProcessEnv,
  usageFile: string,
): Promise<{ wallMs: number; processorMs: number; peakMb: number }> {
  const preload = `--import=data:text/javascript,${encodeURIComponent(REPORT_USAGE)}`;
  const wallMs = await elapsedMs(() => run([program, preload, ...args], { ...env, USAGE_FILE: usageFile }));
  const { userCPUTime, systemCPUTime, maxRSS }: NodeJS.ResourceUsage = JSON.parse(
    readFileSync(usageFile, "utf8"),
  );
  return { wallMs, processorMs: (userCPUTime + systemCPUTime) / 1000, peakMb: (maxRSS * 1024) / 1e6 };
}

/** Resident memory summed over a process and its descendants. Pages that they share count in each. */
async function treeMb(rootPid: number): Promise<number> {
  const { stdout } = await promisify(execFile)("ps", ["-A", "-o", "pid=,ppid=,rss="]);
  const rows = stdout.split("\n").map((line) => line.trim().split(/\s+/).map(Number));
  const tree = new Set<number | undefined>([rootPid]);
  for (const pid of tree) {
    for (const [child, parent] of rows) if (parent === pid) tree.add(child);
  }
  const kibibytes = rows.reduce((sum, [pid, , rss = 0]) => (tree.has(pid) ? sum + rss : sum), 0);
  return (kibibytes * 1024) / 1e6;
}

export async function peakMb(start: (watch: Watch) => Promise<void>): Promise<number> {
  let peak = 0;
  await start(async (pid, isRunning) => {
    while (isRunning()) {
      peak = Math.max(peak, await treeMb(pid));
      await setTimeout(SAMPLE_EVERY_MS);
    }
  });
  return peak;
}
