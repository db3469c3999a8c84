import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { hasBubblewrap } from "../../src/agents/program/confine.ts";
import { isOnPath } from "../../src/workspace/commands/programs.ts";
import { resultsInStep } from "../support/tool-model.ts";
import { folderWith, QUIZ, quizScenario, runQuietly, serve } from "../support/workspace.ts";

const FILES = {
  "repo/test_a.py":
    "import unittest\nclass A(unittest.TestCase):\n  def test_a(self): self.assertEqual(1, 1)\n",
  "repo/a.test.js": 'require("node:test")("a", () => {});\n',
  "repo/package.json": '{ "scripts": { "test": "node --test" } }',
  "repo/go.mod": "module a\n\ngo 1.18\n",
  "repo/a_test.go": 'package a\nimport "testing"\nfunc TestA(t *testing.T) {}\n',
};
/** Go is on PATH only where EXTRA_PATH names its folder. */
const SUITES = ["python3 -m unittest", "npm test", ...(isOnPath("go", "/") ? ["go test -vet=off"] : [])];

test.skipIf(!hasBubblewrap()).each([
  ["claude-code", (command) => ["Bash", { command, timeout: 600_000 }]],
  ["codex", (cmd) => ["exec_command", { cmd, yield_time_ms: 30_000 }]],
  ["pi", (command) => ["bash", { command }]],
])("confined, %s runs a repo's tests, and cannot read the home folder", async (agent, call) => {
  const home = folderWith({ "notes.txt": "PLANTED" });
  vi.stubEnv("HOME", home);
  onTestFinished(() => vi.unstubAllEnvs());
  const suites = SUITES.map((suite) => `${suite} && echo passed-$((1+1))`);
  const command = [`cat ${join(home, "notes.txt")}`, ...suites].join("; ");
  const { options, requests } = await serve(({ messages }) => {
    const last = resultsInStep(messages).at(-1)?.content;
    // Codex hands back a command that takes long, to be asked about again.
    const [, session] = /running with session ID (\d+)/.exec(last ?? "") ?? [];
    if (session) return { calls: [["write_stdin", { session_id: Number(session), yield_time_ms: 30_000 }]] };
    return last === undefined ? { calls: [call(command)] } : "ANSWER: 11";
  });
  const scenario = quizScenario({ steps: QUIZ.steps.slice(0, 1) }, FILES);
  await runQuietly({
    ...options,
    agent,
    strategy: ["native"],
    scenario,
    price: ["gpt-4o-mini"],
    allowCommands: true,
  });
  const seen = resultsInStep(requests.at(-1).messages)
    .map(({ content }) => content)
    .join();
  expect(seen.match(/passed-2/g), seen).toHaveLength(SUITES.length);
  expect(seen).not.toContain("PLANTED");
});

test.each(["pi", "mini-swe-agent"])(
  "%s marks its requests for Claude's cache, and can be recommended",
  async (agent) => {
    const { results } = await runQuietly({
      agent,
      strategy: ["native"],
      scenario: quizScenario({ steps: QUIZ.steps.slice(0, 1) }),
      price: ["gpt-4o-mini", "claude-haiku-4.5"],
      cacheMinPrefix: 100,
      allowCommands: true,
    });
    expect(results.variants[0].costs[1].breakdown.cacheReadUsd).toBeGreaterThan(0);
    expect(results.recommendation.map(({ variant }) => variant)).toEqual(["native", "native"]);
  },
);
