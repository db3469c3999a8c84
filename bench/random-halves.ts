import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { type Random, seededRandom, subset } from "../src/accounting/statistics/random.ts";
import { costLogs } from "../src/analysis/batch/cost-logs.ts";
import { requestTallies } from "../src/analysis/change/change.ts";
import { effectOf } from "../src/analysis/change/effect.ts";
import type { RequestCost } from "../src/analysis/session/recorded.ts";

const SESSIONS = 180;
const MODELS = ["claude-opus-4-6", "claude-opus-4-6", "claude-opus-4-8", "claude-sonnet-4-6"];

const logNormal = (random: Random, median: number, sigma: number): number =>
  median * Math.exp(sigma * Math.sqrt(-2 * Math.log(1 - random())) * Math.cos(2 * Math.PI * random()));

/** As in real logs, sessions differ widely in length, in their first request and in pace, and now and then lose the cache. */
function generatedLog(session: number, random: Random): string {
  const model = MODELS[Math.floor(random() * MODELS.length)];
  const growth = logNormal(random, 1100, 0.5);
  let [input, cached] = [Math.round(logNormal(random, 35_000, 0.3)), 0];
  return Array.from({ length: Math.min(600, Math.ceil(logNormal(random, 35, 1.1))) }, (_, turn) => {
    const read = random() < 0.03 ? 0 : cached;
    const usage = {
      input_tokens: 0,
      cache_read_input_tokens: read,
      cache_creation_input_tokens: input - read,
      output_tokens: Math.ceil(logNormal(random, 200, 1)),
    };
    [cached, input] =
      input > 400_000 ? [0, 40_000] : [input, input + Math.ceil(logNormal(random, growth, 1))];
    const timestamp = new Date(Date.UTC(2026, 5, 1, session, 0, turn)).toISOString();
    return [
      { type: "user", timestamp, message: { content: "Go on." } },
      { type: "assistant", timestamp, message: { id: `${session}-${turn}`, model, usage, content: "Done." } },
    ];
  })
    .flat()
    .map((line) => JSON.stringify(line))
    .join("\n");
}

async function sessionsIn(path: string): Promise<(readonly RequestCost[])[]> {
  return (await costLogs({ paths: [path], cache: false })).sessions.map(({ requests }) => requests);
}

async function generatedSessions(): ReturnType<typeof sessionsIn> {
  const [folder, random] = [mkdtempSync(join(tmpdir(), "halves-")), seededRandom(1)];
  for (let session = 0; session < SESSIONS; session++)
    writeFileSync(join(folder, `${session}.jsonl`), generatedLog(session, random));
  return sessionsIn(folder).finally(() => rmSync(folder, { recursive: true }));
}

/**
 * Splits 180 logs at random. Gives the share of splits with a verdict on dollars a request where nothing changed, and
 * the share that say "lower" once one half costs 30% less. The logs are generated, unless a path is given.
 */
export async function simulateHalves(
  splits: number,
  path?: string,
): Promise<{ falseVerdicts: number; found: number }> {
  const all = await (path ? sessionsIn(path) : generatedSessions());
  const random = seededRandom(2);
  let [falseVerdicts, found] = [0, 0];
  for (let split = 0; split < splits; split++) {
    const sessions = subset(all, Math.min(SESSIONS, all.length), random);
    const half = new Set(subset(sessions, sessions.length >> 1, random));
    const before = sessions.filter((session) => !half.has(session)).map(requestTallies);
    const verdictAt = (factor: number): string =>
      effectOf(
        before,
        [...half].map((requests) =>
          requestTallies(requests.map((each) => ({ ...each, usd: each.usd * factor }))),
        ),
      ).verdict;
    if (verdictAt(1) !== "unclear") falseVerdicts++;
    if (verdictAt(0.7) === "lower") found++;
  }
  return { falseVerdicts: falseVerdicts / splits, found: found / splits };
}
