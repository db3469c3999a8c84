import fc from "fast-check";
import { expect, test } from "vitest";
import { overheadCost } from "../../src/analysis/overhead-cost.ts";
import { report } from "../../src/library/report.ts";
import { drawPauses } from "../../src/run/habits.ts";
import { claudeLines, jsonl, steadyRounds } from "../analysis/synthetic-logs.ts";
import { folderWith, quizScenario, runQuietly } from "../support/workspace.ts";

const log = (name, model, gapSeconds, more = {}, tasks = 4) =>
  jsonl(
    claudeLines(
      steadyRounds(3 * tasks, 10).map((round, at) => ({
        ...round,
        ...more,
        model,
        seconds: Math.floor(at / 3) * gapSeconds + 2 * (at % 3),
        task: at % 3 === 0 ? "next" : undefined,
      })),
      name,
    ),
  );
const scenario = () => quizScenario({}, { "repo/notes.txt": "word ".repeat(2000) });
const costsOf = ({ variants }) => variants.map(({ costs }) => costs);
const STRATEGY = ["append-only", "select=all,history=at-rest:1"];

test("--like on logs of one model with tasks 20 minutes apart is that --price with --think-time 1200", async () => {
  const like = folderWith({ "a.jsonl": log("a", "claude-sonnet-4-6", 1200) });
  const run = (options) => runQuietly({ scenario: scenario(), strategy: STRATEGY, ...options });
  const price = ["claude-sonnet-4-6"];
  const [liked, typed, brisk] = [
    await run({ like }),
    await run({ price, thinkTime: 1200 }),
    await run({ price }),
  ];
  expect(costsOf(liked.results)).toEqual(costsOf(typed.results));
  expect(costsOf(liked.results)).not.toEqual(costsOf(brisk.results));
  expect(liked.results.run.command).toContain("--like");

  const resultsDir = folderWith();
  expect(costsOf(await report(brisk.folder, { like, resultsDir }))[0]).toEqual(costsOf(typed.results)[0]);
  expect(costsOf(await report(liked.folder, { thinkTime: 30, resultsDir }))[0]).toEqual(
    costsOf(brisk.results)[0],
  );
});

test("the two models with the most spend are the prices, with their cache lifetime, and a copy counts once", async () => {
  const haiku = log("h", "claude-haiku-4-5-20251001", 60, {}, 8);
  const like = folderWith({
    "a.jsonl": log("a", "claude-opus-9", 60, { hour: true }),
    "s.jsonl": log("s", "claude-sonnet-4-6", 60),
    "h1.jsonl": haiku,
    "h2.jsonl": haiku,
    "h3.jsonl": haiku,
  });
  const { results } = await runQuietly({ scenario: quizScenario(), like });
  expect(results.prices.map(({ name }) => name)).toEqual(["claude-opus-9:1h", "claude-sonnet-4-6"]);
  expect(results.notes.join()).toContain("claude-opus-9 has no known price");
});

test("a folder with no logs is refused", async () => {
  await expect(runQuietly({ like: folderWith({ "a.txt": "hello" }) })).rejects.toThrow(/no .*log/i);
});

test("the drawn pauses have the logs' share of long ones", () => {
  fc.assert(
    fc.property(fc.array(fc.nat(900), { minLength: 1 }), fc.integer({ min: 1, max: 40 }), (pauses, count) => {
      const share = (some) => some.filter((seconds) => seconds >= 300).length / some.length;
      const drawn = drawPauses(
        pauses.toSorted((a, b) => a - b),
        count,
      );
      expect(Math.abs(share(drawn) - share(pauses))).toBeLessThanOrEqual(0.5 / count + 1e-9);
    }),
    { seed: 1 },
  );
});

test("overhead's tokens are written at a session's start, and read from then on", async () => {
  const like = folderWith({ "a.jsonl": log("a", "claude-sonnet-4-6", 60) });
  expect(await overheadCost(10_000, "claude-code", like)).toMatchObject({
    requests: 12,
    usd: expect.closeTo((10_000 * (3.75 + 11 * 0.3)) / 1e6, 9),
  });
});

test("a model with no price is named, in a run and in overhead's dollars", async () => {
  const like = folderWith({ "a.jsonl": log("a", "house-model", 60) });
  const { results } = await runQuietly({ scenario: quizScenario(), like });
  expect(results.warnings.join()).toContain("house-model in your logs has no price");
  expect(await overheadCost(1000, "claude-code", like)).toMatchObject({
    requests: 0,
    unpriced: ["house-model"],
  });
});
