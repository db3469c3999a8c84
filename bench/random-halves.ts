import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { type Random, seededRandom, subset } from "../src/accounting/statistics/random.ts";
import { costSessions } from "../src/analysis/analyze.ts";
import { effectsBetween } from "../src/analysis/change/change.ts";
import { observe } from "../src/analysis/change/observed.ts";
import type { SessionCosts } from "../src/analysis/session/costs.ts";

const SESSIONS = 180;
const MODELS = ["claude-opus-4-6", "claude-opus-4-6", "claude-opus-4-8", "claude-sonnet-4-6"];

const logNormal = (random: Random, median: number, sigma: number): number =>
  median * Math.exp(sigma * Math.sqrt(-2 * Math.log(1 - random())) * Math.cos(2 * Math.PI * random()));

/** As in real logs, sessions differ widely in length, in their first request and in pace, and now and then lose the cache. */
function generatedLog(session: number, random: Random): string {
  const model = MODELS[Math.floor(random() * MODELS.length)];
  const growth = logNormal(random, 1100, 0.5);
  const taskLength = Math.ceil(logNormal(random, 7, 0.8));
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
      { type: "user", timestamp, isMeta: turn % taskLength > 0, message: { content: "Go on." } },
      { type: "assistant", timestamp, message: { id: `${session}-${turn}`, model, usage, content: "Done." } },
    ];
  })
    .flat()
    .map((line) => JSON.stringify(line))
    .join("\n");
}

async function sessionsIn(path: string): Promise<readonly SessionCosts[]> {
  return (await costSessions({ paths: [path], cache: false })).sessions;
}

async function generatedSessions(): ReturnType<typeof sessionsIn> {
  const [folder, random] = [mkdtempSync(join(tmpdir(), "halves-")), seededRandom(1)];
  for (let session = 0; session < SESSIONS; session++)
    writeFileSync(join(folder, `${session}.jsonl`), generatedLog(session, random));
  return sessionsIn(folder).finally(() => rmSync(folder, { recursive: true }));
}

/** Each is a share of the splits. */
export interface Halves {
  /** Where nothing changed: a verdict on the cost of a request, an answer of lower or higher, and a setting said to show. */
  readonly falseVerdicts: number;
  readonly falseAnswers: number;
  readonly falseSettings: number;
  /** A lower cost of a request where one half costs 30% less, and an answer of lower where it costs 60% less. */
  readonly found: number;
  readonly answered: number;
}

/** Splits 180 logs at random, many times. The logs are generated, unless a path is given. */
export async function simulateHalves(splits: number, path?: string): Promise<Halves> {
  const all = await (path ? sessionsIn(path) : generatedSessions());
  const random = seededRandom(2);
  const counts = { falseVerdicts: 0, falseAnswers: 0, falseSettings: 0, found: 0, answered: 0 };
  for (let split = 0; split < splits; split++) {
    const sessions = subset(all, Math.min(SESSIONS, all.length), random);
    const after = subset(sessions, sessions.length >> 1, random);
    const before = sessions.filter((session) => !after.includes(session));
    const effectsAt = (factor: number) =>
      effectsBetween(
        before,
        after.map((each) => ({ ...each, levelledUsd: each.levelledUsd.map((usd) => usd * factor) })),
      );
    const same = effectsAt(1);
    counts.falseVerdicts += Number(same.usdPerRequest.verdict !== "unclear");
    counts.falseAnswers += Number(same.answer === "lower" || same.answer === "higher");
    counts.falseSettings += Number(observe(before, after).settingsShown > 0);
    counts.found += Number(effectsAt(0.7).usdPerRequest.verdict === "lower");
    counts.answered += Number(effectsAt(0.4).answer === "lower");
  }
  for (const key of Object.keys(counts) as (keyof Halves)[]) counts[key] /= splits;
  return counts;
}
