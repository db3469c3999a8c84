import { setTimeout } from "node:timers/promises";
import { expect, test } from "vitest";
import { perfectModel } from "../support/perfect-model.ts";
import { quizScenario, runQuietly, serve } from "../support/workspace.ts";

const strategy = ["naive", "history=none,layout=stable"];
const isVariant = ({ messages }) => !messages.at(-1).content.startsWith("What is");

async function automatic(respond: (request, right: string) => string, extra = {}) {
  const scenario = quizScenario();
  const perfect = perfectModel(scenario);
  const { options } = await serve((request) => respond(request, perfect(request)));
  return runQuietly({ ...options, scenario, strategy, trials: "auto", ...extra });
}

test("the order of the arms rotates, and each trial gives all its arms one seed", async () => {
  const { options, requests } = await serve(() => "ANSWER: 1");
  await runQuietly({ ...options, scenario: quizScenario(), strategy, trials: 2, seed: 7 });
  const firstSteps = requests.filter((_, index) => index % 4 === 0);
  expect(firstSteps.map((request) => [isVariant(request), request.body.seed])).toEqual([
    [false, 7],
    [true, 7],
    [true, 8],
    [false, 8],
  ]);
});

test("auto stops with a pass for equal arms, and says after five trials what it expects", async () => {
  const { results, said } = await automatic((_, right) => right);
  expect(results.savings[0].verdict).toBe("pass");
  expect(results.run.trials).toSatisfy((trials: number) => trials >= 29 && trials <= 45);
  expect(said).toMatch(/After 5 trials, expect about \d+ more trials, [\d,]+ tokens and \d+ minute/);
});

test("auto stops with a fail for an arm that loses half its steps, and names them", async () => {
  const { results } = await automatic((request, right) =>
    isVariant(request) && /11|22/.test(right) ? "ANSWER: 0" : right,
  );
  expect(results.savings[0]).toMatchObject({
    verdict: "fail",
    parity: false,
    keepsLosing: [{ id: "alpha" }, { id: "bravo" }],
  });
  expect(results.run.trials).toBeLessThanOrEqual(16);
  expect(results.savings[0].parityNote).toContain("did worse, passing 2 of 4 steps against 4");
});

test("a baseline that passes no more than the margin cannot be matched to any purpose", async () => {
  const { results } = await automatic(
    (request, right) => (!isVariant(request) && right.endsWith("11") ? right : "ANSWER: 0"),
    { margin: 0.5 },
  );
  expect(results.savings[0]).toMatchObject({
    verdict: "inconclusive",
    verdictReason: expect.stringContaining("no more than the margin"),
  });
});

test("temperature 0 gives no verdict, however many trials agree", async () => {
  const { results } = await automatic((_, right) => right, { temperature: 0, trials: 45 });
  expect(results.savings[0]).toMatchObject({
    verdict: "inconclusive",
    verdictReason: expect.stringContaining("temperature 0"),
    totalInterval: null,
  });
});

test("auto spends one trial where no verdict is possible, and five on a baseline that passes nothing", async () => {
  expect((await automatic((_, right) => right, { temperature: 0, concurrency: 4 })).results.run.trials).toBe(
    1,
  );
  const { results } = await automatic(() => "ANSWER: 0");
  expect([results.run.trials, results.savings[0].verdict]).toEqual([5, "inconclusive"]);
});

test("auto stays inside --max-tokens, also with trials in flight, and inside --max-trials", async () => {
  const { run } = (
    await automatic((_, right) => right, { maxTokens: 10_000, maxOutputTokens: 16, concurrency: 4 })
  ).results;
  expect(run).toMatchObject({ complete: true, lostTrials: 0 });
  expect(run.tokensUsed).toSatisfy((tokens: number) => tokens > 8000 && tokens <= 10_000);
  expect((await automatic((_, right) => right, { maxTrials: 3 })).results.run.trials).toBe(3);
});

test("concurrent trials overlap up to the limit, and give the figures of serial ones", async () => {
  const scenario = quizScenario();
  let [inFlight, most] = [0, 0];
  const { options } = await serve(async ({ body }) => {
    most = Math.max(most, ++inFlight);
    await setTimeout(20);
    inFlight--;
    return `ANSWER: ${11 * Number(body.seed)}`;
  });
  const serial = await runQuietly({ ...options, scenario, strategy, trials: 5 });
  expect(most).toBe(1);
  const concurrent = await runQuietly({ ...options, scenario, strategy, trials: 5, concurrency: 3 });
  expect(most).toBe(3);
  expect(concurrent.results.variants).toEqual(serial.results.variants);
});

test("a failure says whether the context lacked something or the model got it wrong", async () => {
  const { options } = await serve(() => "ANSWER: 0");
  const { results } = await runQuietly({
    ...options,
    scenario: quizScenario(),
    strategy: ["naive", "select=search:1"],
  });
  expect(results.variants.map(({ steps: [step] }) => [step.needsMet, step.missingNeeds])).toEqual([
    [true, []],
    [false, ["ALPHA = 11"]],
  ]);
});

test("a need that exists nowhere is not blamed on the strategy", async () => {
  const steps = ["ALPHA = 11", "ALPHA = 12"].map((need) => ({
    id: need,
    task: "And now?",
    check: { equals: 1 },
    needs: [need],
    reference: "1",
  }));
  const { results } = await runQuietly({ scenario: quizScenario({ steps }), strategy: ["select=search:1"] });
  expect(
    results.variants[0].steps.map(({ needsMet, needsUnmeetable }) => [needsMet, needsUnmeetable]),
  ).toEqual([
    [false, false],
    [false, true],
  ]);
});

test("an ablation runs the baseline, each technique alone, and all together", async () => {
  const { results } = await runQuietly({ scenario: quizScenario(), ablate: true });
  expect(results.variants.map(({ name }) => name)).toEqual([
    "naive",
    "select=search:2000,history=full,layout=plain",
    "select=all,history=summary:600,layout=plain",
    "select=all,history=full,layout=stable",
    "optimized",
  ]);
});
