import { expect, test } from "vitest";
import { MAKER_ENV, overhearBridge, ownHeaders, startMaker } from "../support/maker-server.ts";
import { QUIZ, quizScenario, runQuietly } from "../support/workspace.ts";

const SHELL_CALLS = {
  Bash: { command: "seq 3000" },
  exec_command: { cmd: "seq 3000" },
  exec: { input: 'text((await tools.exec_command({ cmd: "seq 3000" })).output)' },
};

/** One shell command for each task, and then the answer. */
function oneCommand({ request: { messages, tools = [] } }, number: number) {
  const name = Object.keys(SHELL_CALLS).find((each) => tools.some((tool) => tool.name === each));
  const last = messages.findLast(({ role, content }) => role === "tool" || /What is \w+\?/.test(content));
  if (!name || last?.role === "tool") return {};
  return {
    text: "",
    thinking: "Hmm.",
    calls: [{ id: `call_${number}`, name, arguments: JSON.stringify(SHELL_CALLS[name]) }],
  };
}

async function run(provider: string, agent: string, strategy: string[], steps = 1) {
  const [server, heard] = [await startMaker(oneCommand), overhearBridge()];
  const scenario = quizScenario({ steps: QUIZ.steps.slice(0, steps) });
  const options = {
    provider,
    baseUrl: server.url,
    maxUsd: 20,
    agent,
    strategy,
    scenario,
    allowCommands: true,
  };
  const { results, stoppedBecause } = await runQuietly(options, { env: MAKER_ENV });
  expect(stoppedBecause).toBeUndefined();
  expect(results.variants.map(({ passed }) => passed)).not.toContain(false);
  expect(results.run.spentUsd).toBeCloseTo(server.state.owedUsd, 12);
  return { arrived: server.requests, heard, results };
}

test("Claude Code's requests arrive byte for byte", async () => {
  const { arrived, heard, results } = await run("anthropic", "claude-code", ["native"], 2);
  expect(arrived.length).toBeGreaterThanOrEqual(4);
  const whole = (request) => [request.url, ownHeaders(request), request.raw];
  expect(arrived.map(whole)).toEqual(heard.map(whole));
  expect(arrived.at(-1).raw).toMatch(/"thinking":"Hmm\.".*cache_control/s);
  expect(results.variants[0].costs[0].model).toBe("claude-opus-5-6");
});

test("Codex's arrive as sent but for web search and an output limit, each arm's with its own effort", async () => {
  const efforts = ["high", "low"];
  const { arrived, heard } = await run(
    "openai",
    "codex",
    efforts.map((effort) => `agent=codex+effort:${effort}`),
  );
  const withoutSearch = (key, value) =>
    key === "tools" ? value.filter(({ type }) => type !== "web_search") : value;
  expect(arrived.map(({ body }) => body)).toEqual(
    heard.map(({ raw }) => ({ ...JSON.parse(raw, withoutSearch), max_output_tokens: 32_000 })),
  );
  expect(arrived.map(ownHeaders)).toEqual(heard.map(ownHeaders));
  expect(arrived.map(({ body }) => body.reasoning.effort)).toEqual(["high", "high", "low", "low"]);
});

test.each([
  ["anthropic", "claude-code", "claude-haiku-4-5"],
  ["openai", "codex", "gpt-6.1-terra"],
])("on %s, a history part and a model of the arm's own apply to %s", async (provider, agent, model) => {
  const { arrived, heard } = await run(provider, agent, [`history=cap:100,model=${model}`]);
  expect(JSON.parse(heard[0].raw).model).toBe(model);
  const [sent, last] = [heard.at(-1).raw, arrived.at(-1).raw];
  expect([sent.includes("[... cut"), last.includes("[... cut"), last.includes("Hmm.")]).toEqual([
    false,
    true,
    true,
  ]);
  expect(last.match(/cache_control/g)).toEqual(sent.match(/cache_control/g));
});

test("two Claude Code arms that differ in effort send different efforts", async () => {
  const { arrived } = await run("anthropic", "claude-code", [
    "agent=claude-code+effort:high",
    "agent=claude-code+effort:low",
  ]);
  expect(new Set(arrived.map(({ body }) => body.output_config.effort))).toEqual(new Set(["high", "low"]));
});

test("a limit that no request came near is ruled out, however cheap its arm was", async () => {
  const { results } = await run("anthropic", "claude-code", [
    "native",
    "agent=claude-code+compact-window:283000,model=claude-haiku-4-5",
  ]);
  expect(results.recommendation[0]).toMatchObject({
    variant: "native",
    why: expect.stringContaining("never reached compact-window:283000"),
  });
});
