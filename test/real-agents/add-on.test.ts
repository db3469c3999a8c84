import { expect, test } from "vitest";
import { analyzeLogs } from "../../src/analysis/analyze.ts";
import { codexLines, jsonl, steadyRounds } from "../analysis/synthetic-logs.ts";
import { folderWith, QUIZ, quizScenario, runQuietly } from "../support/workspace.ts";

test.each(["claude-code", "codex", "tools"])(
  "%s runs offline through lean-ctx, and replays",
  async (agent) => {
    const { results, folder } = await runQuietly({
      scenario: quizScenario({ steps: QUIZ.steps.slice(0, 2) }),
      strategy: [`agent=${agent}`, `agent=${agent},add-on=lean-ctx`],
      allowCommands: true,
    });
    expect(results.variants.map(({ passed }) => passed)).toEqual([true, true]);
    expect((await runQuietly({ provider: "replay", from: folder })).results.variants).toEqual(
      results.variants,
    );
  },
);

test("lean-ctx cuts repetitive shell output in a log, and is credited no more than that cost", async () => {
  const result = Array.from({ length: 250 }, (_, at) => `   Compiling crate${at} v0.1.0`).join("\n");
  const rounds = steadyRounds(6).map((round) => ({ ...round, result }));
  const paths = [folderWith({ "log.jsonl": jsonl(codexLines(rounds)) })];
  const [found] = (await analyzeLogs({ paths, addOn: ["lean-ctx"], allowCommands: true })).addOns;
  expect(found).toMatchObject({ outcome: "ran", failures: 0, sessionsRun: 1 });
  expect(found.usdSaved).toBeGreaterThan(0);
  expect(found.usdSaved).toBeLessThanOrEqual(found.ceilingUsd);
});
