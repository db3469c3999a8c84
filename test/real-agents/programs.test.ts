import { readdirSync } from "node:fs";
import { expect, test } from "vitest";
import { packagePath } from "../../src/core/package-path.ts";
import { BUILT_IN_PROGRAMS } from "../../src/strategies/agent-names.ts";
import { cli } from "../support/cli.ts";
import { folderWith, QUIZ, quizScenario, runQuietly } from "../support/workspace.ts";

test.each(BUILT_IN_PROGRAMS)("%s passes six-step offline, and its run replays without it", async (agent) => {
  const { results, folder } = await runQuietly({ agent, strategy: ["native"], allowCommands: true });
  expect(results.variants[0].steps.filter(({ passed }) => !passed)).toEqual([]);
  expect(results.variants[0]).toMatchObject({
    passed: true,
    agentVersion: expect.stringMatching(/^\d+\.\d+/),
  });
  expect((await runQuietly({ provider: "replay", from: folder })).results.variants).toEqual(results.variants);
});

const REMEMBERING = [
  { ...QUIZ.steps[0], task: `Remember the word zebra. ${QUIZ.steps[0].task}` },
  { ...QUIZ.steps[1], needs: ["zebra"] },
];

test.each(["claude-code", "codex", "pi"])(
  "%s resumes its conversation, and a history part rewrites it",
  async (agent) => {
    const scenario = quizScenario({ steps: REMEMBERING });
    const strategy = ["native", "history=mask:1", "history=none", "session=fresh"];
    const { results } = await runQuietly({ agent, strategy, scenario, allowCommands: true });
    expect(results.variants.map(({ stepsPassed }) => stepsPassed)).toEqual([2, 2, 1, 1]);
  },
);

test.each(readdirSync(packagePath("examples/agents")))("the example %s runs", async (name) => {
  const scenario = quizScenario({ steps: QUIZ.steps.slice(0, 1) });
  const agent = packagePath(`examples/agents/${name}`);
  const { results } = await runQuietly({ agent, strategy: ["native"], scenario, allowCommands: true });
  expect(results.variants[0].passed).toBe(true);
});

test("doctor lists the four, with their versions", async () => {
  const { stdout } = await cli(["doctor", "--provider", "offline"], folderWith(), { PATH: process.env.PATH });
  for (const agent of BUILT_IN_PROGRAMS) expect(stdout).toMatch(new RegExp(`${agent}: version \\d+\\.\\d+`));
});
