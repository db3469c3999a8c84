import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { report } from "../../../src/index.ts";
import { renderRun } from "../../../src/report/run/report.ts";
import { perfectModel } from "../../support/perfect-model.ts";
import { standIn } from "../../support/stand-in.ts";
import {
  folderWith,
  QUIZ,
  quizScenario,
  runQuietly,
  runWithReports,
  serve,
} from "../../support/workspace.ts";

const twoSteps = (files = {}) => quizScenario({ steps: QUIZ.steps.slice(0, 2) }, files);
const resultsOf = async (options) => (await runQuietly({ scenario: twoSteps(), ...options })).results;
const adviceOn = async (strategy, options = {}) =>
  (await resultsOf({ strategy, ...options })).recommendation[0];

test("a saving that may come from another agent says so", async () => {
  expect(await adviceOn(["native", "append-only"])).toMatchObject({
    variant: "append-only",
    reason: expect.stringContaining(
      "another agent, one-shot against tools, which may be the whole difference.",
    ),
  });
});

test("offline, a strategy that forgets is only called the cheapest, with why and the way to test it", async () => {
  const { results, folder } = await runWithReports({ scenario: twoSteps(), strategy: ["naive", "none"] });
  expect(results.recommendation[0]).toMatchObject({
    variant: "none",
    tested: false,
    reason: expect.stringMatching(/fewer input tokens.*quality is untested.*--scenario long-session/),
  });
  const page = readFileSync(join(folder, "report.html"), "utf8").split('<div id="pieces"')[0];
  for (const output of [
    JSON.stringify(results),
    renderRun(results, { width: 100, all: true }),
    page.split("</style>")[1],
  ])
    expect(output).not.toMatch(/\buse\b/i);
});

test("a real run names the model that ran beside the one whose prices it shows", async () => {
  const scenario = twoSteps();
  const { options } = await serve(perfectModel(scenario), ["tiny-1"]);
  const results = await resultsOf({
    ...options,
    scenario,
    strategy: ["naive", "none"],
    price: ["gpt-4o-mini"],
  });
  expect(results.recommendation[0]).toMatchObject({
    tested: true,
    reason: expect.stringContaining("tiny-1"),
  });
  expect(results.conclusion).toBe("At gpt-4o-mini prices (tested on tiny-1), use none.");
});

test("parts that never came into play are named, and an arm that costs the same leaves the baseline", async () => {
  const strategy = ["history=full", "mask:9", "cap:9000+window:1"];
  const { notes, variants } = await resultsOf({ agent: "tools", strategy });
  expect(variants.map(({ idleParts }) => idleParts)).toEqual([[], ["mask:9"], ["cap:9000"]]);
  expect(notes).toContain("In mask:9, mask:9 never came into play, so this run does not test it.");
  expect(await adviceOn(strategy.slice(0, 2), { agent: "tools" })).toMatchObject({
    variant: "history=full",
    savingPct: null,
  });
});

test("a saving under 2% leaves the baseline", async () => {
  const scenario = quizScenario(
    { steps: QUIZ.steps.slice(0, 1) },
    { "repo/notes.txt": "word ".repeat(3000) },
  );
  const module = `export default { select: ({ repo }) => ({ excerpts: [...repo.values()]
    .filter(({ path }) => path !== "hotel.py").map(({ path, text }) => ({ path, text, scope: "whole" })) }) };`;
  const strategy = ["naive", join(folderWith({ "less.mjs": module }), "less.mjs")];
  const { savings, recommendation } = await resultsOf({ scenario, strategy });
  expect(savings[0].costWithCachePct).toBeGreaterThan(0);
  expect(recommendation[0]).toMatchObject({ variant: "naive", why: expect.stringContaining("within 2%") });
});

test("an arm that passes half of the steps is no candidate, even as the baseline", async () => {
  const [first, second] = QUIZ.steps;
  const scenario = quizScenario({ steps: [first, { ...second, reference: "ANSWER: 0" }] });
  expect(await adviceOn(["naive", "none"], { scenario })).toMatchObject({
    variant: null,
    why: expect.stringContaining("naive passed only 1 of 2 steps"),
  });
});

test("requests too long for a price's window rule an arm out at that price alone", async () => {
  const scenario = twoSteps({ "repo/notes.txt": "word ".repeat(9000) });
  const results = await resultsOf({ scenario, strategy: ["naive"], price: ["gpt-4", "gpt-4o-mini"] });
  expect(results.recommendation.map(({ variant }) => variant)).toEqual([null, "naive"]);
  expect(results.variants[0].costs.map(({ problem }) => problem)).toEqual(["window", null]);
});

const PROGRAM = { allowCommands: true, cacheMinPrefix: 100, scenario: undefined };

test("a program that sends no breakpoints pays the cost without cache at a price that needs them", async () => {
  const options = { ...PROGRAM, scenario: twoSteps(), agent: standIn("responses"), strategy: ["native"] };
  const [openAi, claude] = (await resultsOf(options)).variants[0].costs;
  expect(openAi.withCacheUsd).toBeLessThan(openAi.noCacheUsd);
  expect(claude).toMatchObject({
    withCacheUsd: claude.noCacheUsd,
    cacheReadTokens: 0,
    problem: "breakpoints",
  });
});

test("--price own bills each request as the model that it named, with the breakpoints that it sent", async () => {
  const models = ["gpt-5.5", "claude-haiku-4-5", "house-model"];
  const strategy = [...models.map((MODEL) => `agent=${standIn("chat", { MODEL })}`), "native"];
  const scenario = quizScenario({ steps: QUIZ.steps.slice(0, 1) });
  const { variants, savings, recommendation, notes } = await resultsOf({
    ...PROGRAM,
    scenario,
    strategy,
    price: ["own", "gpt-5.5", "claude-haiku-4.5"],
  });
  const [gpt, claude, unknown, builtIn] = variants.map(({ costs }) => costs);
  expect(gpt[0]).toMatchObject({ model: "own", withCacheUsd: gpt[1].withCacheUsd });
  expect(claude[0].withCacheUsd).toBeCloseTo(claude[2].noCacheUsd, 12);
  expect(builtIn[0]).toMatchObject({ models: ["gpt-5.5"], withCacheUsd: builtIn[1].withCacheUsd });
  expect([unknown[0].problem, savings[1].costWithCachePct]).toEqual(["unpriced", 0]);
  expect(notes.join()).toContain("house-model has no known price");
  expect(recommendation[0]).toMatchObject({
    variant: strategy[1],
    why: expect.stringContaining("It runs claude"),
  });
});

test("a part that is of two axes needs its axis", async () => {
  await expect(adviceOn(["memory:4"])).rejects.toThrow("history=memory:4 or session=memory:4");
});

test("a run at its own prices reports the same once its prices file is gone", async () => {
  const prices = join(folderWith({ "rates.yaml": "models: { any: { input: 7, output: 9 } }" }), "rates.yaml");
  const options = { ...PROGRAM, scenario: twoSteps(), agent: standIn(), strategy: ["native"] };
  const { results, folder } = await runQuietly({ ...options, price: ["own", "gpt-5.5"], prices });
  rmSync(prices);
  expect(results.prices[0].named).toMatchObject([{ name: "any", rates: [{ input: 7 }] }]);
  expect((await report(folder, { resultsDir: folderWith() })).variants).toEqual(results.variants);
});
