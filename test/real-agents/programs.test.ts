import { readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { packagePath } from "../../src/core/package-path.ts";
import { readJournal } from "../../src/journal/read.ts";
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

test("Codex passes six-step in code mode, whose tool definitions count", async () => {
  const options = { agent: "codex", strategy: ["native"], price: ["gpt-6-astra"], allowCommands: true };
  const { results, folder } = await runQuietly(options);
  expect(results.variants[0]).toMatchObject({ passed: true, toolCalls: { exec: expect.any(Number) } });
  expect(readJournal(folder).attempts[0].calls[0].tools.map(({ name }) => name)).toContain("exec");
});

test.each([
  ["claude-code", ["Bash", "Edit", "Read"]],
  ["pi", ["bash", "edit", "read"]],
])("the script uses the read and edit tools of %s", async (agent, tools) => {
  const { results } = await runQuietly({ agent, strategy: ["native"], allowCommands: true });
  expect(Object.keys(results.variants[0].toolCalls).sort()).toEqual(tools);
});

test.each([
  { extends: "claude-code", args: ["--model", "mine-1"] },
  { extends: "claude-code", env: { ANTHROPIC_MODEL: "mine-1" } },
  { extends: "claude-code", files: { ".claude/settings.json": '{"model": "mine-1"}' } },
  { extends: "codex", args: ["-m", "mine-1"] },
  { extends: "codex", args: ["-c", 'model="mine-1"'] },
  { extends: "codex", files: { ".codex/config.toml": 'model = "mine-1"' } },
  { extends: "pi", args: ["--model", "mine-1"] },
])("the model that %j sets is the one that is named", async (file) => {
  const agent = join(folderWith({ "agent.yaml": JSON.stringify(file) }), "agent.yaml");
  const scenario = quizScenario({ steps: QUIZ.steps.slice(0, 1) });
  const { folder } = await runQuietly({ agent, strategy: ["native"], scenario, allowCommands: true });
  expect(readJournal(folder).attempts[0].calls[0].namedModel).toBe("mine-1");
});
