import { spawnSync } from "node:child_process";
import { readdirSync } from "node:fs";
import { expect, onTestFinished, test } from "vitest";
import { COMMAND, isolatedEnv } from "../support/cli.ts";
import { startModelServer } from "../support/model-server.ts";
import { perfectModel } from "../support/perfect-model.ts";
import { editReply, folderWith, quizScenario, runQuietly, SMOKED, serve } from "../support/workspace.ts";
import { setUp } from "./setup.ts";

async function runAgainst(fault, changes = {}) {
  const scenario = quizScenario(changes);
  const perfect = perfectModel(scenario);
  const { options, requests } = await serve((request, index) => fault(request, index) ?? perfect(request));
  return { requests, ...(await runQuietly({ ...options, scenario, strategy: ["naive"], content: false })) };
}

const replying = (content: string, more = {}, finish_reason = "stop") => ({
  status: 200,
  body: { choices: [{ message: { content }, finish_reason }], ...more },
});

test("refused parameters are sent in the form that the server takes, and named", async () => {
  const { results, requests } = await runAgainst(({ body }) => {
    if (body.max_tokens)
      return {
        status: 400,
        body: { error: { message: "Use 'max_completion_tokens'.", param: "max_tokens" } },
      };
    if (body.seed)
      return {
        status: 422,
        body: {
          detail: [
            {
              type: "extra_forbidden",
              loc: ["body", "seed"],
              input: { temperature: 1, note: "temperature" },
            },
          ],
        },
      };
  });
  expect(results.variants[0].passed).toBe(true);
  expect(requests).toHaveLength(2 + 4);
  expect(requests.at(-1).body).toMatchObject({ max_completion_tokens: 1024, temperature: 0.2 });
  expect(results.notes.join()).toMatch(/refused max_tokens.*refused seed/);
});

test.each([
  ["a cap that is too large", "max_tokens must be less than 512", 1],
  ["a complaint that adapting does not mend", "unknown field: seed", 2],
])("%s stops the run", async (_, error, attempts) => {
  const { stoppedBecause, requests } = await runAgainst(() => ({ status: 400, body: { error } }));
  expect(stoppedBecause).toContain(error);
  expect(requests).toHaveLength(attempts);
});

test.each([
  "Failed to parse input at pos 0: <tool",
  "The model produced output that does not match the expected peg-native format",
])("output that the server cannot parse fails its step alone: %s", async (message) => {
  const { results } = await runAgainst((_, index) =>
    index === 1 ? { status: 500, body: { error: { code: 500, message } } } : undefined,
  );
  expect(results.variants[0].steps.map(({ passed }) => passed)).toEqual([true, false, true, true]);
});

const chatOf = async (messages, refuses = (_roles) => undefined) => {
  const { server, open } = await setUp("openai-compatible", {
    respond: ({ body }) => {
      const error = refuses(body.messages.map(({ role }) => role).join());
      return error ? { status: 500, body: { error } } : "fine";
    },
  });
  const backend = await open();
  const sent = messages.map(([role, content]) => ({ role, content }));
  await backend.chat({ model: backend.model, messages: sent, maxOutputTokens: 9, temperature: 0, seed: 1 });
  return server.requests.at(-1).body.messages.map(({ role, content }) => [role, content]);
};
const SCATTERED = [
  ["system", "a"],
  ["system", "b"],
  ["user", "c"],
  ["system", "d"],
];

test("several system messages reach the model as one, and a later one keeps its place", async () => {
  expect(await chatOf(SCATTERED)).toEqual([
    ["system", "a\n\nb"],
    ["user", "c"],
    ["user", "d"],
  ]);
});

test("a template that wants roles to alternate, or takes no system message, still gets every word", async () => {
  const alternating = (roles) =>
    roles.includes("user,user") ? "Conversation roles must alternate" : undefined;
  expect(await chatOf(SCATTERED, alternating)).toEqual([
    ["system", "a\n\nb"],
    ["user", "c\n\nd"],
  ]);
  const noSystem = (roles) => (roles.includes("system") ? "System role not supported" : undefined);
  expect(await chatOf(SCATTERED, noSystem)).toEqual([["user", "a\n\nb\n\nc\n\nd"]]);
});

test.each([
  ["gemini-3.5-flash-lite", true],
  ["google/gemini-4-pro", true],
  ["gemini-3.5-flash", false],
])(
  "the results say whether %s ignores temperature, and its trials are then samples",
  async (model, ignores) => {
    const scenario = quizScenario();
    const routes = { "/v1/models": { status: 200, body: { data: [{ id: model }] } } };
    const server = await startModelServer({ routes, respond: perfectModel(scenario) });
    onTestFinished(() => server.close());
    const backend = { provider: "openai-compatible", baseUrl: `${server.url}/v1`, model };
    const { results } = await runQuietly({ ...backend, scenario, temperature: 0, content: false });
    expect(results.notes.join().includes(`${model} ignores temperature`)).toBe(ignores);
    expect(results.savings[0].verdictReason.includes("not new samples")).toBe(!ignores);
  },
);

test("an impossible output count is flagged, and not billed", async () => {
  const { results } = await runAgainst(() => replying("11", { usage: { completion_tokens: 50_000_000 } }));
  expect(results.variants[0].outputTokens).toBe(4);
  expect(results.notes.join()).toContain("50,000,000 output tokens for one reply, above the cap of 1,024");
});

test("an enormous reply fails its step, and is not sent on as history", async () => {
  const { results, requests } = await runAgainst((_, index) =>
    index === 0 ? replying("11 ".repeat(200_000)) : undefined,
  );
  expect(results.variants[0].steps[0]).toMatchObject({ passed: false, outputTokens: 1024 });
  expect(JSON.stringify(requests.at(-1).body).length).toBeLessThan(5000);
});

test("a reply that was cut off changes no file", async () => {
  const { results } = await runAgainst(() => replying(editReply(0), {}, "length"), SMOKED);
  expect(results.variants[0]).toMatchObject({
    smokePassed: true,
    steps: [{ passed: false, reason: expect.stringContaining("cut off") }],
  });
});

test("OpenRouter: a routing suffix is taken, a 402 that names a wait is retried, and ignored settings are noted", async () => {
  const data = [{ id: "maker/model", supported_parameters: ["max_tokens", "seed"] }];
  const server = await startModelServer({
    routes: { "/v1/models": { status: 200, body: { data } } },
    respond: (_, index) => (index === 0 ? { status: 402, headers: { "retry-after": "0" } } : "11"),
  });
  onTestFinished(() => server.close());
  const run = (model) =>
    runQuietly({
      provider: "openai-compatible",
      baseUrl: `${server.url}/v1`,
      model,
      scenario: quizScenario(),
      content: false,
    });
  const { results } = await run("maker/model:nitro");
  expect([results.run.complete, server.requests[1].model]).toEqual([true, "maker/model:nitro"]);
  expect(results.notes.filter((note) => note.includes("ignores"))).toEqual([
    expect.stringContaining("ignores temperature"),
  ]);
  await expect(run("maker/model:free")).rejects.toThrow("unknown or retired");
});

test.skipIf(spawnSync("prlimit", ["--version"]).error).each([
  [0, 2, /Cannot write to the results folder/],
  [4000, 3, /Cannot write the journal .*larger than the system allows.*--resume/],
  [30_000, 3, /Cannot write .*report\.html.*\nThe journal is saved in/],
])(
  "with room for %i bytes a file, the run exits %i and leaves nothing half written (needs prlimit)",
  (bytes, code, message) => {
    const cwd = folderWith();
    const command = [process.execPath, ...COMMAND, "--provider", "offline", "--scenario", quizScenario()];
    const env = isolatedEnv();
    const { status, stderr } = spawnSync("prlimit", [`--fsize=${bytes}`, ...command], {
      cwd,
      env,
      encoding: "utf8",
    });
    expect([status, stderr]).toEqual([code, expect.stringMatching(message)]);
    expect(
      readdirSync(cwd, { recursive: true }).filter((name) => /write-test|\.tmp$|\.lock$/.test(name)),
    ).toEqual([]);
  },
);
