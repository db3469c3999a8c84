import { describe, expect, test } from "vitest";
import { compareRuns } from "../../../src/accounting/results/compare.ts";
import { loadTokenizer } from "../../../src/conversation/tokenizer.ts";
import { readJournal } from "../../../src/journal/read.ts";
import { comparisonMarkdown } from "../../../src/report/comparison-text.ts";
import { perfectModel } from "../../support/perfect-model.ts";
import { editReply, QUIZ, quizScenario, runQuietly, SMOKED, serve } from "../../support/workspace.ts";

const tokenizer = await loadTokenizer("o200k_base");
const gate = { maxCostIncreasePct: 5, margin: 0.1, alpha: 0.05 };

async function compare(base: object, next: object) {
  const recordOf = async (options: object) =>
    readJournal((await runQuietly({ scenario: quizScenario(), strategy: ["optimized"], ...options })).folder);
  return compareRuns(await recordOf(base), await recordOf(next), gate, tokenizer);
}

describe("two offline runs", () => {
  test("pass when equal, at the base's rates whatever the new run was priced at", async () => {
    expect(await compare({}, { price: ["gpt-4o"] })).toMatchObject({
      verdict: "pass",
      variants: [{ cost: { increasePct: 0 }, behaviour: { changed: [] } }],
    });
  });

  test("fail on a higher cost, and say what behaviour changed", async () => {
    const { verdict, variants } = await compare({ cacheMinPrefix: 1 }, { summaryThreshold: 0 });
    expect([verdict, variants[0].correctness.verdict, variants[0].cost.verdict]).toEqual([
      "fail",
      "pass",
      "fail",
    ]);
    expect(variants[0].behaviour.changed).toContainEqual({ measure: "calls", base: 4, new: 7 });
  });

  test("fail on a lost step, though that is cheaper", async () => {
    const { verdict, variants } = await compare({}, { contextWindow: 150 });
    expect([verdict, variants[0].correctness.verdict, variants[0].cost.verdict]).toEqual([
      "fail",
      "fail",
      "pass",
    ]);
  });
});

describe("two runs on a model", () => {
  test("are undecided after one trial, pass after many, and fail on a drop", async () => {
    const good = (await serve(perfectModel(quizScenario()))).options;
    const bad = (await serve(() => "ANSWER: 11")).options;
    expect((await compare(good, good)).verdict).toBe("inconclusive");
    expect((await compare({ ...good, trials: 40 }, { ...good, trials: 40 })).verdict).toBe("pass");
    const drop = await compare({ ...good, trials: 15 }, { ...bad, trials: 15 });
    expect(drop.verdict).toBe("fail");
    expect(drop.variants[0].behaviour.changed.map(({ measure }) => measure)).toContain("steps passed");
  });
});

test("a smoke test that breaks fails the gate, though every step still passes", async () => {
  const runOf = async (bravo: number) => ({
    ...(await serve(() => editReply(bravo))).options,
    scenario: quizScenario(SMOKED),
    trials: 6,
  });
  const { verdict, variants } = await compare(await runOf(22), await runOf(0));
  expect([verdict, variants[0].correctness]).toMatchObject([
    "fail",
    { base: 1, new: 1, smoke: { base: 1, new: 0 } },
  ]);
});

test("runs of different scenarios or models, or with no variant in common, are refused", async () => {
  await expect(compare({}, { scenario: quizScenario({ steps: QUIZ.steps.slice(1) }) })).rejects.toThrow(
    /different scenarios/,
  );
  await expect(compare({}, (await serve(() => "")).options)).rejects.toThrow(/different models/);
  await expect(compare({}, { strategy: ["naive"] })).rejects.toThrow(/no strategy in common/);
});

test("an edited recipe cannot slip past the gate, while an added or removed strategy is only noted", async () => {
  const beside = (recipe: string) => ({ strategy: ["optimized", recipe] });
  await expect(compare(beside("select=search:2000"), beside("select=search:1"))).rejects.toThrow(
    /only the base has select=search:2000, and only the new run has select=search:1/,
  );
  expect((await compare({}, beside("naive"))).notes.join()).toContain("only one run has them: naive");
});

test("a name cannot become markup or a mention in a pull request", async () => {
  const named = { scenario: quizScenario({ name: "<img> | @team [x](y)" }) };
  expect(comparisonMarkdown(await compare(named, named))).toContain(
    "&#60;img&#62; \\| @&#8203;team \\[x\\](y)",
  );
});
