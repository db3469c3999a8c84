import { createHash } from "node:crypto";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { hostOf } from "../../../src/library/host.ts";
import { report } from "../../../src/library/report.ts";
import { runSweep } from "../../../src/library/sweep.ts";
import { armsOf } from "../../../src/report/html/arms.ts";
import { stepCurve } from "../../../src/report/html/charts/tokens.ts";
import { tradeOffsOf } from "../../../src/report/html/charts/trade-offs.ts";
import { inputTokensChart } from "../../../src/report/html/readme-chart.ts";
import { perfectModel } from "../../support/perfect-model.ts";
import { folderWith, quizScenario, runWithReports, serve } from "../../support/workspace.ts";
import { hostileRun, readPage } from "./runs.ts";

const textOf = (page: string): string => page.replace(/<\/?[a-z][^>]*>/g, "");
const cellsOf = (page: string) => JSON.parse(/id="cells"[^>]*>(.*?)<\/script>/s.exec(page)[1]).cells;

test("without content, no prompt, reply, code, reason, path or address is in the file", async () => {
  const step = {
    id: "edit",
    task: "MARK_TASK",
    file: "mark_file.py",
    needs: ["MARK_NEED"],
    check: { python: "print('MARK_OUTPUT')\nraise ValueError('MARK_REASON')" },
  };
  const scenario = quizScenario(
    { steps: [step], smoke: { python: "raise ValueError('MARK_SMOKE')" } },
    {
      "repo/mark_file.py": "MARK_CODE = 1\n",
      "mark_folder/mine.mjs": "export default { layout: 'stable' };",
    },
  );
  const { options } = await serve((_, call) =>
    call < 2 ? "```python\nMARK_REPLY = 2\n```" : { status: 401, body: "MARK_ERROR" },
  );
  const strategy = ["naive", join(dirname(scenario), "mark_folder", "mine.mjs")];
  const { folder, resultsDir } = await runWithReports({ ...options, scenario, strategy, trials: 2 });
  const marks = ["TASK", "NEED", "OUTPUT", "REASON", "SMOKE", "CODE", "REPLY", "ERROR"].map(
    (name) => `MARK_${name}`,
  );
  const secrets = [...marks, "mark_file", "mark_folder", dirname(scenario), new URL(options.baseUrl).host];
  expect(secrets.filter((secret) => !readPage(resultsDir).includes(secret))).toEqual([]);

  const shared = folderWith();
  await report(folder, { resultsDir: shared, content: false });
  expect(secrets.filter((secret) => readPage(shared).includes(secret))).toEqual([]);
  expect(readPage(shared)).toContain("mine.mjs");
  expect(cellsOf(readPage(shared))[1].details[0].calls[0].note).toMatch(/^\d+ input tokens/);
});

test("without content, the page holds no folder of an add-on in a recipe", async () => {
  const file = join(folderWith({ "big deal/trim.yaml": "filter: [cat]\n" }), "big deal", "trim.yaml");
  const { resultsDir } = await runWithReports({
    scenario: quizScenario(),
    provider: "offline",
    strategy: [`agent=tools,add-on=${file}`],
    allowCommands: true,
    content: false,
  });
  expect(readPage(resultsDir)).toContain("add-on=trim.yaml");
  expect(readPage(resultsDir)).not.toContain("big deal");
});

test("200 trials of long, distinct replies stay under 10 MB, keeping the first trial and the failures", async () => {
  const scenario = quizScenario();
  const perfect = perfectModel(scenario);
  const { options } = await serve((request, call) => {
    const filler =
      `<${createHash("sha256").update(String(call)).digest("hex").slice(0, 6)}> ${"&".repeat(8)} `.repeat(
        200,
      );
    return `${filler}\n${request.body.seed === 200 ? "ANSWER: 0" : perfect(request)}`;
  });
  const { resultsDir } = await runWithReports({
    ...options,
    scenario,
    trials: 200,
    concurrency: 4,
    strategy: ["naive", "history=none"],
  });
  const page = readPage(resultsDir);
  expect(Buffer.byteLength(page)).toBeLessThan(10_000_000);
  expect(page).toMatch(/details are kept for \d+ of 1,600 outcomes/);
  expect(cellsOf(page)).toHaveLength(8);
  for (const { outcomes, details } of cellsOf(page)) {
    expect(outcomes).toBe(`${"p".repeat(199)}f`);
    expect(Object.keys(details)).toEqual(expect.arrayContaining(["0", "199"]));
  }
});

test("a run with no complete trial gets a page that says so, with no chart", async () => {
  const { options } = await serve(() => ({ status: 401 }));
  const page = readPage((await runWithReports({ ...options, scenario: quizScenario() })).resultsDir);
  expect(page).toContain("No trial is complete");
  expect(page).not.toContain("<svg");
});

test.each([
  ["one arm", { strategy: ["naive"] }],
  ["an overflow at every step", { contextWindow: 10 }],
  ["an ablation", { ablate: true }],
])("the page of %s has every chart and no broken figure", async (_, options) => {
  const page = readPage((await runWithReports({ scenario: quizScenario(), ...options })).resultsDir);
  expect(page.match(/<svg/g)).toHaveLength(6);
  expect(page.slice(0, page.indexOf("<script"))).not.toMatch(/NaN|undefined|Infinity|\[object/);
});

test("an overflow is neither drawn as a drop in tokens nor marked as a best trade-off", async () => {
  const given = { scenario: quizScenario(), strategy: ["naive", "history=none"] };
  const [, { steps }] = (await runWithReports(given)).results.variants;
  const contextWindow = Math.max(...steps.map(({ inputTokens }) => inputTokens));
  const { results, resultsDir } = await runWithReports({ ...given, contextWindow });
  const arms = armsOf(results);
  expect(stepCurve(arms[0], results.run.stepIds).tokens).toEqual([steps[0].inputTokens, null, null, null]);
  const [naive, lean] = tradeOffsOf(arms, 0);
  expect(naive.usd).toBeLessThan(lean.usd);
  expect([naive.best, lean.best]).toEqual([false, true]);
  expect(readPage(resultsDir)).toContain("until the baseline overflowed");
});

test.each([
  ["dearer and no better", [1, 1, true], [2, 1, true], [true, false]],
  ["dearer and better", [1, 0.5, true], [2, 1, true], [true, true]],
  ["as dear and worse", [1, 1, true], [1, 0.5, true], [true, false]],
  ["equal", [1, 1, true], [1, 1, true], [true, true]],
  ["dearer, beside one that passed nothing", [1, 0, true], [2, 1, true], [false, true]],
  ["dearer, beside one that broke the smoke test", [1, 1, false], [2, 1, true], [true, true]],
])("best trade-offs, where the second arm is %s", (_, first, second, expected) => {
  const arms = [first, second].map(([withCacheUsd, passRate, smokePassed]) => ({
    variant: { costs: [{ withCacheUsd }], passRate, trials: [{ smokePassed }] },
  }));
  expect(tradeOffsOf(arms, 0).map(({ best }) => best)).toEqual(expected);
});

test("a sweep's page has its recommendations, its call count and every screened strategy", async () => {
  const resultsDir = folderWith();
  const options = {
    scenario: quizScenario(),
    provider: "offline",
    resultsDir,
    select: ["all"],
    history: ["full", "none"],
  };
  const { sweep } = await runSweep(options, hostOf({}));
  const expected = [
    ...sweep.results.recommendation.flatMap(({ why, flags }) => [why.split(". ")[0], flags]),
    sweep.calls.summary,
    ...sweep.screened.map(({ name }) => name),
  ];
  expect(expected.length).toBeGreaterThan(4);
  for (const text of expected) expect(textOf(readPage(resultsDir))).toContain(text);
});

test("the standalone chart has its own colours, no background, and escaped names", async () => {
  const svg = await inputTokensChart((await hostileRun()).results);
  expect(svg).toMatch(/^<svg xmlns="http:\/\/www.w3.org\/2000\/svg"/);
  expect(svg).not.toMatch(/var\(|undefined|<rect|<i>|<svg onload/);
  expect(svg).toContain("&lt;i&gt;quiz");
  expect(svg).toContain(">none stable<");
});
