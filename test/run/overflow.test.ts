import { expect, test } from "vitest";
import { perfectModel } from "../support/perfect-model.ts";
import { quizScenario, runQuietly, serve } from "../support/workspace.ts";

const strategy = ["naive", "history=none"];

test("a request over the window fails its step, and savings cover only the steps before it", async () => {
  const scenario = quizScenario();
  const whole = (await runQuietly({ scenario, strategy })).results.variants;
  const { results } = await runQuietly({ scenario, strategy, contextWindow: whole[0].steps[1].inputTokens });

  expect(results.variants[0].steps.map(({ overflow, passed }) => [overflow, passed])).toEqual([
    [false, true],
    [false, true],
    [true, false],
    [true, false],
  ]);
  const [naive, lean] = whole.map(({ steps }) => steps[0].inputTokens + steps[1].inputTokens);
  expect(results.variants[0].inputTokens).toBe(naive);
  expect(results.savings[0]).toMatchObject({
    stepsCompared: 2,
    parity: false,
    inputPct: 100 * (1 - lean / naive),
  });
  expect(results.recommendation[0]).toMatchObject({
    variant: strategy[1],
    reason: expect.stringContaining("4 of 4 steps. Ruled out: naive sent a request that was too long"),
  });
});

test("an arm whose every request is refused is not credited with a saving", async () => {
  const scenario = quizScenario();
  const perfect = perfectModel(scenario);
  const { options } = await serve((request, index) => (index < 4 ? perfect(request) : { overflow: true }));
  const { results } = await runQuietly({ ...options, scenario, strategy });
  expect(results.variants[1]).toMatchObject({ inputTokens: 0, stepsPassed: 0 });
  expect(results.savings[0]).toMatchObject({ totalPct: 0, costWithCachePct: 0, parity: false });
  expect(results.cheapest[0].variant).toBe("naive");
});

test("a refused helper call fails its step as an overflow", async () => {
  const { options } = await serve(({ messages }) =>
    messages[0].role === "system" ? "ANSWER: 11" : { overflow: true },
  );
  const { results } = await runQuietly({
    ...options,
    scenario: quizScenario(),
    strategy: ["history=summary:0"],
  });
  expect(results.variants[0].steps[1]).toMatchObject({
    overflow: true,
    reason: expect.stringContaining("the summary call"),
  });
});

test("a repo that cannot fit the window is warned of before the first call", async () => {
  const { said, results } = await runQuietly({ scenario: quizScenario(), strategy, contextWindow: 10 });
  expect(said).toMatch(/over the context window of 10.*\[trial 1\]/s);
  expect(results.conclusion).toContain("Raise --context-window");
});
