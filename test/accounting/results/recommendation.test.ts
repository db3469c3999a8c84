import { expect, test } from "vitest";
import { QUIZ, quizScenario, runQuietly } from "../../support/workspace.ts";

async function adviceOn(strategy: string[]) {
  const scenario = quizScenario({ steps: QUIZ.steps.slice(0, 2) });
  return (await runQuietly({ scenario, strategy })).results.recommendation[0];
}

test("a saving that may come from another agent says so", async () => {
  expect(await adviceOn(["native", "append-only"])).toMatchObject({
    variant: "append-only",
    reason: expect.stringMatching(
      /another agent, one-shot against tools, which may be the whole difference\.$/,
    ),
  });
});

test("a strategy that forgets is advised with the way to test that", async () => {
  expect(await adviceOn(["naive", "history=none"])).toMatchObject({
    variant: "history=none",
    reason: expect.stringContaining("--scenario long-session"),
  });
});
