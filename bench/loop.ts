import { once } from "node:events";
import { mkdirSync, statSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { packagePath } from "../src/core/package-path.ts";
import { run } from "../src/index.ts";
import { findRun, journalPath } from "../src/journal/folders.ts";
import { type Comparison, elapsedMs, formatMs, inScratchFolder, type Suite } from "./measure.ts";

const [FEW, MANY] = [100, 1000];
const BRIDGED_REQUESTS = 40;

/** A model that answers at once, without reading: `calls` calls of `read`, then the answer. */
async function withModel<T>(calls: number, work: (baseUrl: string) => Promise<T>): Promise<T> {
  let answered = 0;
  const server = createServer((request, response) =>
    request.resume().on("end", () => {
      if (request.method !== "POST") return response.writeHead(404).end();
      const given = { path: "values.py", from: ++answered, to: answered + 4 };
      const tool_calls = [
        { id: `call_${answered}`, function: { name: "read", arguments: JSON.stringify(given) } },
      ];
      const message = answered <= calls ? { tool_calls } : { content: "ANSWER: 1" };
      return response.end(JSON.stringify({ choices: [{ message, finish_reason: "stop" }] }));
    }),
  );
  await once(server.listen(0, "127.0.0.1"), "listening");
  return work(`http://127.0.0.1:${(server.address() as AddressInfo).port}/v1`).finally(() =>
    server.close().closeAllConnections(),
  );
}

function writeScenario(folder: string): string {
  mkdirSync(join(folder, "repo"));
  writeFileSync(
    join(folder, "repo/values.py"),
    Array.from({ length: 2 * MANY }, (_, at) => `VALUE_${at} = ${at}\n`).join(""),
  );
  const steps = [{ id: "ask", task: "What is VALUE_1?", check: { equals: 1 } }];
  writeFileSync(join(folder, "scenario.yaml"), JSON.stringify({ name: "loop", repo: "repo", steps }));
  return join(folder, "scenario.yaml");
}

/** A whole run, reports included. */
async function loopOf(
  requests: number,
  scenario: string,
  resultsDir: string,
): Promise<{ ms: number; bytes: number }> {
  const options = {
    provider: "openai-compatible",
    scenario,
    strategy: ["native"],
    maxRequests: requests,
    resultsDir,
  };
  const ms = await withModel(requests - 1, (baseUrl) => elapsedMs(() => run({ ...options, baseUrl })));
  return { ms, bytes: statSync(journalPath(findRun(resultsDir))).size };
}

async function loop(folder: string): Promise<Comparison[]> {
  const scenario = writeScenario(folder);
  await loopOf(FEW, scenario, folder);
  const [few, many] = [await loopOf(FEW, scenario, folder), await loopOf(MANY, scenario, folder)];
  const scaling = (name: string, ours: string, peer: string, ratio: number): Comparison => ({
    name: `A loop of ${MANY} requests: ${name}`,
    ours,
    peer: `${peer} (${FEW} requests)`,
    result: `${ratio.toFixed(1)}×`,
    target: "at most 12×",
    met: ratio <= 12,
  });
  const kilobytes = (bytes: number): string => `${Math.round(bytes / 1000)} kB`;
  const eachMs = many.ms / MANY;
  return [
    scaling("time", formatMs(many.ms), formatMs(few.ms), many.ms / few.ms),
    scaling("journal", kilobytes(many.bytes), kilobytes(few.bytes), many.bytes / few.bytes),
    {
      name: "Added to a request whose tool is read",
      ours: `${eachMs.toFixed(1)} ms`,
      peer: "a model that answers at once",
      result: `${eachMs.toFixed(1)} ms, HTTP and reports included`,
      target: "under 20 ms",
      met: eachMs < 20,
    },
  ];
}

/** The program times each request to the bridge, then the same request straight to the model. */
async function bridge(folder: string): Promise<Comparison> {
  const scenario = writeScenario(folder);
  const agent = join(folder, "agent.yaml");
  const { variants } = await withModel(0, (baseUrl) => {
    const start = [
      process.execPath,
      packagePath("bench/timing-agent.mjs"),
      "{url}/v1",
      baseUrl,
      "{key}",
      BRIDGED_REQUESTS,
      "{task}",
    ];
    writeFileSync(agent, JSON.stringify({ start }));
    const options = {
      provider: "openai-compatible",
      baseUrl,
      scenario,
      agent,
      strategy: ["native"],
      maxRequests: BRIDGED_REQUESTS,
    };
    return run({ ...options, allowCommands: true, resultsDir: folder });
  });
  const { reason = "", largestRequestTokens = 0 } = variants[0]?.steps[0] ?? {};
  const [bridgedMs = Number.NaN, directMs = 0] =
    /medians ([\d.]+) ([\d.]+)/.exec(reason)?.slice(1).map(Number) ?? [];
  return {
    name: `A request of ${Math.round(largestRequestTokens / 1000)},000 tokens through the bridge`,
    ours: `${bridgedMs.toFixed(1)} ms`,
    peer: `${directMs.toFixed(1)} ms (straight to the model)`,
    result: `adds ${(bridgedMs - directMs).toFixed(1)} ms`,
    target: "under 30 ms",
    met: bridgedMs - directMs < 30 && largestRequestTokens >= 100_000,
  };
}

export const suite: Suite = async () => [...(await inScratchFolder(loop)), await inScratchFolder(bridge)];
