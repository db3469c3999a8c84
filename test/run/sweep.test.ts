import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { report } from "../../src/index.ts";
import { runSweep } from "../../src/library/sweep.ts";
import { defaultGrid } from "../../src/strategies/grid.ts";
import { perfectModel } from "../support/perfect-model.ts";
import { editReply, folderWith, quizScenario, SMOKED, serve } from "../support/workspace.ts";

const host = { env: {}, notify() {}, progress: () => ({ update() {}, finish() {} }) };
const grid = { select: ["search:1", "search:200"], history: ["full", "none", "memory:2"] };
const WINNER = "select=search:200,history=none,layout=stable";

test("a sweep drops what loses context or is beaten, and recommends the cheapest that held on the model", async () => {
  const scenario = quizScenario();
  const perfect = perfectModel(scenario);
  const { options, requests } = await serve((request) =>
    / = \d/.test(JSON.stringify(request.messages)) ? perfect(request) : "No idea.",
  );
  const { sweep } = await runSweep({ ...options, ...grid, scenario, resultsDir: folderWith() }, host);

  expect(sweep.screened.map(({ reason }) => reason)).toEqual(
    [
      /baseline/,
      /loses needed/,
      /loses needed/,
      /loses needed/,
      /no better/,
      /unbeaten/,
      /only a model can judge/,
    ].map((cause) => expect.stringMatching(cause)),
  );
  expect(sweep.recommendations.map(({ strategy, held }) => [strategy, held])).toEqual([
    [WINNER, true],
    [WINNER, true],
  ]);
  expect(sweep.calls.used).toBe(requests.length);
  expect(sweep.calls.fullGrid).toBeGreaterThan(2 * sweep.calls.used);
});

test("a sweep that runs out of tokens keeps the baseline, and an offline one claims no model", async () => {
  const scenario = quizScenario();
  const { options } = await serve(perfectModel(scenario));
  const short = await runSweep(
    { ...options, ...grid, scenario, maxTokens: 8000, resultsDir: folderWith() },
    host,
  );
  expect(short.sweep.recommendations[0]).toMatchObject({
    strategy: "append-only",
    advice: expect.stringContaining("unproved"),
  });
  expect(short.results.recommendation[0].variant).toBe("append-only");
  expect(short.results.run.tokensUsed).toBeLessThanOrEqual(8000);

  const { sweep } = await runSweep(
    { provider: "offline", ...grid, scenario, resultsDir: folderWith() },
    host,
  );
  expect(sweep.recommendations[0]).toMatchObject({ strategy: WINNER, held: false });
  expect(sweep.calls.used).toBe(0);
});

test("report rebuilds a sweep from its journals", async () => {
  const [resultsDir, rebuilt] = [folderWith(), folderWith()];
  const { sweep } = await runSweep(
    { provider: "offline", ...grid, scenario: quizScenario(), resultsDir },
    host,
  );
  await report(resultsDir, { resultsDir: rebuilt });
  expect(JSON.parse(readFileSync(join(rebuilt, "sweep.json"), "utf8"))).toEqual(sweep);
});

test("a strategy that passes its steps but breaks the smoke test has not held", async () => {
  const { options } = await serve(({ messages }) =>
    editReply(JSON.stringify(messages).includes("BRAVO = 22") ? 22 : 0),
  );
  const settings = { scenario: quizScenario(SMOKED), strategy: ["append-only", WINNER], margin: 0.5 };
  const { sweep } = await runSweep({ ...options, ...settings, resultsDir: folderWith() }, host);
  expect([sweep.results.savings[0].verdict, sweep.recommendations[0].strategy]).toEqual([
    "pass",
    "append-only",
  ]);
});

test("a sweep widens a grid in which nothing keeps parity, and drops all that lacked files", async () => {
  const narrow = { select: ["search:1"], history: ["none", "memory:2"] };
  const options = { provider: "offline", ...narrow, scenario: quizScenario(), resultsDir: folderWith() };
  const { sweep } = await runSweep(options, host);
  expect(sweep.results.variants.map(({ name }) => /search:\d+/.exec(name)?.[0])).toEqual([
    undefined,
    "search:500",
    "search:500",
  ]);
});

test("the default grid follows the agent and the size of the repo", () => {
  const selections = (isOneShot: boolean, repoTokens: number) =>
    defaultGrid({ isOneShot, repoTokens, roomTokens: 100_000 }).select;
  expect(selections(true, 17_000)).toEqual(["changed", "search:2000", "search:4000", "map:4000"]);
  expect(selections(true, 400_000)).toEqual(["search:8000", "search:16000", "map:16000"]);
  expect(selections(false, 400_000)).toEqual(["none", "brief", "search:8000"]);
});
