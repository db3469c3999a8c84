import { closeSync, existsSync, mkdtempSync, openSync, rmSync, writeSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { textOf } from "../src/conversation/messages.ts";
import { packagePath } from "../src/core/package-path.ts";
import { findLogs } from "../src/logs/find-logs.ts";
import { readLog } from "../src/logs/read-log.ts";
import { loadScenario } from "../src/scenarios/load.ts";
import { analyzeLogs } from "../src/what-if/analyze.ts";
import { type Comparison, elapsedMs, formatMs, type Suite } from "./measure.ts";
import { canReadMemory, peakMb, run } from "./processes.ts";

const REAL_LOGS = packagePath("../shared/data/agent-logs");
const MB = 2 ** 20;
const BIG_LOG_MB = 500;
const MEMORY_LIMIT_MB = 1000;
const FEW_REQUESTS = 500;

interface Shape {
  readonly requests: number;
  readonly outputCharacters: number;
  readonly compactEvery: number;
}

/** A Claude Code log whose tool output is source code. As in real ones, each result is stored twice. */
function writeLog(path: string, { requests, outputCharacters, compactEvery }: Shape): string {
  const { repo } = loadScenario("long-session");
  const code = [...repo.values()].map(({ text }) => text).join("\n");
  const descriptor = openSync(path, "w");
  const write = (line: object): number => writeSync(descriptor, `${JSON.stringify(line)}\n`);
  const growth = Math.round(outputCharacters / 3.5) + 60;
  for (let index = 0; index < requests; index++) {
    const timestamp = new Date(Date.UTC(2026, 5, 1) + index * 10_000).toISOString();
    const turn = index % compactEvery;
    if (turn === 0 && index > 0) write({ type: "system", subtype: "compact_boundary", timestamp });
    if (turn % 20 === 0) write({ type: "user", timestamp, message: { content: `Now do part ${index}.` } });
    const read = turn === 0 ? 0 : 20_000 + (turn - 1) * growth;
    const usage = {
      input_tokens: 0,
      cache_read_input_tokens: read,
      cache_creation_input_tokens: turn === 0 ? 20_000 : growth,
      output_tokens: 40,
    };
    const call = { type: "tool_use", id: `call-${index}`, name: "Read", input: { part: index } };
    const content = [{ type: "text", text: `Reading part ${index}.` }, call];
    write({
      type: "assistant",
      timestamp,
      message: { id: `msg-${index}`, model: "claude-opus-4-6", content, usage },
    });
    const start = (index * 7919) % (code.length - outputCharacters);
    const output = code.slice(start, start + outputCharacters);
    const result = { type: "tool_result", tool_use_id: call.id, content: output };
    write({ type: "user", timestamp, message: { content: [result] }, toolUseResult: output });
  }
  closeSync(descriptor);
  return path;
}

async function textsOf(path: string): Promise<string[]> {
  const texts: string[] = [];
  for (const file of (await findLogs([path])).groups) {
    await readLog(file.source, {
      wantsText: true,
      async stretch({ requests }) {
        for (const { added } of requests) texts.push(...added.map(textOf));
      },
      progress() {},
    });
  }
  return texts;
}

/** Both sides load their own tables inside the timing. */
async function compareWithTokenizing(folder: string): Promise<Comparison> {
  const isReal = existsSync(REAL_LOGS);
  const path = isReal
    ? REAL_LOGS
    : writeLog(join(folder, "plain.jsonl"), { requests: 600, outputCharacters: 4000, compactEvery: 120 });
  const oursMs = await elapsedMs(() => analyzeLogs({ paths: [path] }));
  const texts = await textsOf(path);
  const peerMs = await elapsedMs(async () => {
    const encoder = (await import("js-tiktoken")).getEncoding("o200k_base");
    for (const text of texts) encoder.encode(text, [], []);
  });
  return {
    name: `analyze ${isReal ? "real" : "synthetic"} logs, default what-ifs`,
    ours: formatMs(oursMs),
    peer: `one js-tiktoken pass ${formatMs(peerMs)}`,
    result: `${(peerMs / oursMs).toFixed(1)}× faster`,
    target: "faster",
    met: oursMs < peerMs,
  };
}

/** The log never compacts, which is the worst case: every request carries all the earlier ones. */
async function compareLengths(folder: string): Promise<Comparison> {
  const timeFor = (requests: number): Promise<number> => {
    const path = writeLog(join(folder, `${requests}.jsonl`), {
      requests,
      outputCharacters: 2000,
      compactEvery: requests,
    });
    return elapsedMs(() => analyzeLogs({ paths: [path] }));
  };
  await timeFor(FEW_REQUESTS);
  const [fewMs, manyMs] = [await timeFor(FEW_REQUESTS), await timeFor(10 * FEW_REQUESTS)];
  return {
    name: `analyze ${10 * FEW_REQUESTS} requests in one log`,
    ours: formatMs(manyMs),
    peer: `${FEW_REQUESTS} requests ${formatMs(fewMs)}`,
    result: `${(manyMs / fewMs).toFixed(1)}× the time`,
    target: "at most 15×",
    met: manyMs <= 15 * fewMs,
  };
}

async function measureMemory(folder: string): Promise<Comparison> {
  const outputCharacters = 8000;
  const requests = Math.ceil((BIG_LOG_MB * MB) / (2 * outputCharacters));
  const path = writeLog(join(folder, "big.jsonl"), { requests, outputCharacters, compactEvery: 80 });
  const start = performance.now();
  const peak = await peakMb((watch) =>
    run([process.execPath, "--import", "tsx", "benchmark.ts", "analyze", path], process.env, watch),
  );
  return {
    name: `analyze one log of over ${BIG_LOG_MB} MB: peak memory`,
    ours: `${peak.toFixed(0)} MB in ${formatMs(performance.now() - start)}`,
    peer: "",
    result: `${peak.toFixed(0)} MB`,
    target: "under 1 GB",
    met: peak < MEMORY_LIMIT_MB,
  };
}

export const suite: Suite = async () => {
  const folder = mkdtempSync(join(tmpdir(), "token-bench-analyze-"));
  try {
    const timings = [await compareWithTokenizing(folder), await compareLengths(folder)];
    return canReadMemory ? [...timings, await measureMemory(folder)] : timings;
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
};
