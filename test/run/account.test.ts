import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { openBridge } from "../../src/agents/program/bridge.ts";
import { connect } from "../../src/backends/connect.ts";
import { InputError } from "../../src/core/errors.ts";
import { packagePath } from "../../src/core/package-path.ts";
import { sum } from "../../src/core/sum.ts";
import { report } from "../../src/index.ts";
import { runSweep } from "../../src/library/sweep.ts";
import { closedAddress, startCli } from "../support/cli.ts";
import {
  apiError,
  MAKER_ENV,
  MAKER_KEY,
  overhearBridge,
  ownHeaders,
  startMaker,
} from "../support/maker-server.ts";
import { standIn } from "../support/stand-in.ts";
import { folderWith, QUIZ, quizScenario, runQuietly, runWithReports } from "../support/workspace.ts";

const MAKERS = [
  { provider: "anthropic", protocol: "messages", model: "claude-opus-5-6", cheaper: "claude-haiku-4-5" },
  { provider: "openai", protocol: "responses", model: "gpt-6.3-astra", cheaper: "gpt-6.1-terra" },
];

const steps = (count: number, files = {}) => quizScenario({ steps: QUIZ.steps.slice(0, count) }, files);

const paid = (server, options, run = runQuietly) =>
  run(
    {
      provider: "anthropic",
      baseUrl: server.url,
      maxUsd: 5,
      scenario: steps(2),
      strategy: ["naive"],
      ...options,
    },
    { env: MAKER_ENV },
  );

const withProgram = (server, agent, options, run = runQuietly) =>
  paid(server, { agent, strategy: ["native"], scenario: steps(1), allowCommands: true, ...options }, run);

const shellCall = (command: string) => ({
  text: "",
  calls: [{ id: "call_1", name: "sh", arguments: JSON.stringify({ command }) }],
});

const everythingIn = (folder: string): string =>
  readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => readFileSync(join(entry.parentPath, entry.name), "utf8"))
    .join();

describe.each(MAKERS)("$provider", ({ provider, protocol, model, cheaper }) => {
  test("the bill is the provider's counts at each arm's own model, and the answer rests on it", async () => {
    const server = await startMaker();
    const strategy = ["naive", `model=${cheaper}`];
    const { results, said, folder } = await paid(server, { provider, strategy, trials: 2 });
    for (const [at, name] of [model, cheaper].entries()) {
      const own = server.requests.filter(({ body }) => body.model === name);
      const mean = (...kinds) => sum(own, ({ counts }) => sum(kinds, (kind) => counts[kind])) / 2;
      expect(own).toHaveLength(4);
      expect(results.variants[at].billed).toEqual({
        inputTokens: mean("fresh", "read", "write", "hour"),
        cacheReadTokens: mean("read"),
        cacheWriteTokens: mean("write", "hour"),
        outputTokens: mean("output"),
        usd: expect.closeTo(sum(own, ({ usd }) => usd) / 2, 12),
      });
      expect(results.variants[at].costs[0].models).toEqual([name]);
    }
    const [dear, cheap] = results.variants.map(({ billed }) => billed.usd);
    expect(results.run.spentUsd).toBeCloseTo(server.state.owedUsd, 12);
    expect(results.recommendation[0]).toMatchObject({
      variant: strategy[1],
      savingPct: expect.closeTo(100 * (1 - cheap / dear)),
    });
    expect(said).toMatch(/\$0\.0\d+ of \$5\.00 spent/);

    const repriced = await report(folder, { price: ["gpt-4o-mini"], resultsDir: folderWith() });
    expect(repriced.variants[0].billed).toEqual(results.variants[0].billed);
    const replayed = (await runQuietly({ provider: "replay", from: folder })).results;
    expect([replayed.run.spentUsd, replayed.variants[0].billed]).toEqual([null, null]);
  });

  test("the built-in loop gives the model its thinking back, and is priced as the model that ran", async () => {
    const call = { id: "call_1", name: "list", arguments: "{}" };
    const server = await startMaker((_, number) =>
      number === 1 ? { text: "", calls: [call], thinking: "Hmm." } : {},
    );
    const { results } = await paid(server, {
      provider,
      model: cheaper,
      strategy: ["native"],
      scenario: steps(1),
    });
    expect(results.variants[0]).toMatchObject({
      passed: true,
      toolCalls: { list: 1 },
      costs: [{ model: cheaper }],
    });
    expect(server.requests[1].raw).toMatch(/"(thinking|encrypted_content)":"Hmm\.".*call_1.*alpha\.py/s);
  });

  test("a program's requests arrive as it sent them, and it never sees the key", async () => {
    const server = await startMaker((_, number) =>
      number === 1 ? shellCall("env") : { text: `${MAKER_KEY}\nANSWER: 11` },
    );
    const heard = overhearBridge();
    const agent = standIn(protocol, { STREAM: 1, CACHE: "1h", MODEL: cheaper });
    const { results, resultsDir, said } = await withProgram(server, agent, { provider }, runWithReports);
    expect(results.variants[0]).toMatchObject({ passed: true, costs: [{ model: cheaper }] });
    expect(results.run).toMatchObject({ model: cheaper, spentUsd: expect.closeTo(server.state.owedUsd, 12) });
    expect(heard).toHaveLength(2);
    for (const [at, sent] of heard.entries()) {
      const arrived = server.requests[at];
      const limit = provider === "openai" ? { max_output_tokens: 32_000 } : {};
      expect(arrived.body).toEqual({ ...JSON.parse(sent.raw), ...limit });
      expect(ownHeaders(arrived)).toEqual(ownHeaders(sent));
      expect(JSON.stringify(arrived.headers)).toContain(MAKER_KEY);
    }
    expect(results.notes.join().includes("32,000 tokens")).toBe(provider === "openai");
    expect(everythingIn(resultsDir)).toMatch(
      /Billed for one trial.*billed_usd|billed_usd.*Billed for one trial/s,
    );
    expect(results.run.command).not.toMatch(/--model|--max-output-tokens/);
    expect(everythingIn(resultsDir) + said + JSON.stringify(heard)).not.toContain(MAKER_KEY);
  });

  test("a history part changes only the tool's result, and the run's model is swapped in", async () => {
    const server = await startMaker((_, number) =>
      number === 1 ? { ...shellCall("seq 3000"), thinking: "Hmm." } : {},
    );
    const heard = overhearBridge();
    const options = { provider, model: cheaper, strategy: ["history=cap:100"], maxOutputTokens: 100 };
    await withProgram(server, standIn(protocol, { CACHE: "5m" }), options);
    const blanked = (raw) =>
      JSON.parse(raw, (key, value) => {
        if (typeof value === "string" && value.startsWith("1\n2\n")) return "result";
        return key === "content" && typeof value === "string" ? [{ type: "text", text: value }] : value;
      });
    const limit = provider === "openai" ? { max_output_tokens: 100 } : {};
    expect(server.requests[1].raw).toContain("[... cut");
    expect(blanked(server.requests[1].raw)).toEqual({ ...blanked(heard[1].raw), model: cheaper, ...limit });
  });

  test("a repo's secret is masked on its way out, and is whole again in a reply that splits its mask", async () => {
    const secret = `ghp_${"aB3dE5gH7".repeat(4)}`;
    const inPieces = (events) =>
      events.flatMap((event) => {
        const { delta } = event.data;
        const whole = delta?.partial_json ?? (typeof delta === "string" && delta);
        if (!whole) return event;
        return [...whole].map((piece) => ({
          ...event,
          data: { ...event.data, delta: delta.type ? { ...delta, partial_json: piece } : piece },
        }));
      });
    const server = await startMaker(({ raw }, number) => {
      if (number === 1) return shellCall("cat config.py");
      return number === 2
        ? { ...shellCall(`printf %s ${/MASKED_\d+_SECRET/.exec(raw)} | wc -c`), events: inPieces }
        : {};
    });
    const scenario = steps(1, { "repo/config.py": `TOKEN = "${secret}"\n` });
    await withProgram(server, standIn(protocol, { STREAM: 1 }), { provider, model, scenario });
    expect(server.requests[2].request.messages.at(-1).content.trim()).toBe(String(secret.length));
    expect(server.requests.map(({ raw }) => raw).join()).not.toContain(secret);
  });

  test("an error in mid-stream counts at its worst case, and stops the run if the program gives up", async () => {
    const error =
      provider === "openai"
        ? {
            name: "response.failed",
            data: {
              type: "response.failed",
              response: { error: { code: "server_error", message: "Overloaded" } },
            },
          }
        : { name: "error", data: apiError(0, "overloaded_error", "Overloaded").body };
    const server = await startMaker((_, number) =>
      number === 1 ? shellCall("ls") : { events: ([first]) => [first, error] },
    );
    const { results, stoppedBecause } = await withProgram(server, standIn(protocol, { STREAM: 1 }), {
      provider,
      model,
    });
    expect(stoppedBecause).toMatch(/an error in the reply: Overloaded\. The API is overloaded/);
    expect(results.run.callsMade).toBe(1);
    expect(results.run.spentUsd).toBeGreaterThan(server.state.owedUsd);
    expect(results.notes.join()).toContain("1 request got no counts back");
  });
});

test("a stream reaches the program as it arrives, byte for byte", async () => {
  let release: (value?: unknown) => void;
  const afterFirstEvent = new Promise((resolve) => {
    release = resolve;
  });
  const server = await startMaker(() => ({ afterFirstEvent }));
  const backend = await connect("anthropic", { baseUrl: server.url, env: MAKER_ENV, notify() {} });
  const bridge = await openBridge({
    answer: async (request, verbatim) =>
      void (await backend.chat({ ...request, model: backend.model }, { verbatim })),
  });
  const hosted = [
    { type: "web_search_20260318", name: "web_search" },
    { name: "sh", input_schema: {} },
  ];
  const body = {
    model: backend.model,
    max_tokens: 9,
    stream: true,
    tools: hosted,
    messages: [{ role: "user", content: "Hi" }],
  };
  const response = await fetch(`${bridge.url}/v1/messages?beta=true`, {
    method: "POST",
    headers: { "x-api-key": bridge.key, "anthropic-beta": "one,two" },
    body: JSON.stringify(body),
  });
  let received = "";
  for await (const chunk of response.body) {
    received += Buffer.from(chunk);
    release();
  }
  await bridge.close();
  expect([received, response.headers.get("request-id")]).toEqual([server.requests[0].reply, "req_1"]);
  expect(server.requests[0]).toMatchObject({
    url: "/v1/messages?beta=true",
    headers: { "anthropic-beta": "one,two" },
  });
  expect(server.requests[0].body).toEqual({ ...body, tools: hosted.slice(1) });
});

test("a built-in agent marks its fixed prefix, what it shares with its last request, and its end", async () => {
  const server = await startMaker();
  await paid(server, { strategy: ["append-only"], scenario: steps(3) });
  const marks = server.requests.map(({ request }) =>
    request.caching.breakpoints.map(({ messages }) => messages),
  );
  expect(marks).toEqual([
    [1, 2],
    [1, 2, 4],
    [1, 4, 6],
  ]);
});

test.each([
  [{ maxUsd: undefined }, /Add --max-usd/],
  [{ provider: "openai", maxUsd: undefined }, /Add --max-usd/],
  [{ model: "claude-opus-9" }, /claude-opus-9" has no known price/],
  [{ strategy: ["naive", "model=mine"] }, /"mine" has no known price/],
  [{ helperModel: "mine" }, /"mine" has no known price/],
  [{ provider: "ollama,anthropic" }, /stands in no chain/],
  [{ provider: "openai-compatible", model: "mine" }, /"mine" has no known price/],
])("%j is refused, and nothing is sent", async (options, message) => {
  const server = await startMaker();
  const error = await paid(server, options).catch((thrown) => thrown);
  expect([error instanceof InputError, error.message, server.requests]).toEqual([
    true,
    expect.stringMatching(message),
    [],
  ]);
});

test("a program that asks for a model with no price is refused, and nothing is sent", async () => {
  const server = await startMaker();
  const error = await withProgram(server, standIn("messages", { MODEL: "mine" }), {}).catch(
    (thrown) => thrown,
  );
  expect([error instanceof InputError, error.message, server.requests]).toEqual([
    true,
    expect.stringContaining('"mine" has no known price'),
    [],
  ]);
});

test("auto picks no maker, although both keys are set", async () => {
  const server = await startMaker();
  const env = {
    ...MAKER_ENV,
    ANTHROPIC_BASE_URL: server.url,
    OPENAI_BASE_URL: server.url,
    OLLAMA_HOST: await closedAddress(),
  };
  const { results } = await runQuietly({ provider: "auto", maxUsd: 5, scenario: steps(1) }, { env });
  expect([results.run.provider, results.run.spentUsd, results.variants[0].billed, server.requests]).toEqual([
    "offline",
    null,
    null,
    [],
  ]);
});

test("openai-compatible is billed under a cap, and without one says that it may cost money", async () => {
  const server = await startMaker();
  const options = { provider: "openai-compatible", model: "gpt-6.1-terra", apiKeyEnv: "OPENAI_API_KEY" };
  const capped = await paid(server, options);
  expect(capped.results.variants[0]).toMatchObject({
    billed: { usd: expect.closeTo(server.state.owedUsd, 12) },
    costs: [{ model: options.model }],
  });
  const open = await paid(server, { ...options, maxUsd: undefined });
  expect([open.results.run.spentUsd, open.said]).toEqual([
    null,
    expect.stringMatching(/may cost money.*--max-usd/),
  ]);
});

test("a cap that is too low names one that would do, and a resumed run may raise it and repeats no call", async () => {
  const server = await startMaker();
  const { stoppedBecause, resultsDir } = await paid(server, { maxUsd: 0.001 });
  const least = Number(/least cap .* --max-usd ([\d.]+)\.$/.exec(stoppedBecause)[1]);
  expect(server.requests).toEqual([]);
  const resume = (maxUsd) => runQuietly({ resume: true, resultsDir, maxUsd }, { env: MAKER_ENV });
  const second = await resume(least);
  expect([server.requests.length, second.stoppedBecause]).toEqual([
    1,
    expect.stringMatching(/raise --max-usd/),
  ]);
  expect(second.results.notes.join()).toMatch(/one trial would cost about \$/);
  const { results } = await resume(1);
  expect([server.requests.length, results.run.complete]).toEqual([2, true]);
  expect(results.run.spentUsd).toBeCloseTo(server.state.owedUsd, 12);
});

test("when the money ends before a verdict, the results say about what one would cost", async () => {
  const server = await startMaker();
  const { results } = await paid(server, {
    strategy: ["naive", "append-only"],
    trials: "auto",
    maxUsd: 0.08,
    concurrency: 3,
  });
  expect([results.run.complete, server.state.owedUsd <= 0.08]).toEqual([false, true]);
  expect(results.warnings.join()).toMatch(
    /no verdict on correctness after \d trials?.*about \d+ more trials, or \$/,
  );
});

test("a sweep screens for nothing, and its round on the model is under the cap", async () => {
  const server = await startMaker();
  const options = {
    provider: "anthropic",
    baseUrl: server.url,
    maxUsd: 0.05,
    scenario: steps(2),
    strategy: ["naive", "append-only"],
    resultsDir: folderWith(),
  };
  const host = { env: MAKER_ENV, notify() {}, progress: () => ({ update() {}, finish() {} }) };
  const { results } = await runSweep(options, host);
  expect(results.run).toMatchObject({
    callsMade: server.requests.length,
    spentUsd: expect.closeTo(server.state.owedUsd, 12),
  });
  expect([server.requests.length > 0, server.state.owedUsd <= 0.05]).toEqual([true, true]);
});

test("shards each take their own cap, and merged, their spending adds up", async () => {
  const [server, scenario] = [await startMaker(), steps(1)];
  const shards = await Promise.all(
    [1, 2].map((index) => paid(server, { scenario, trials: 2, shard: { index, count: 2 } })),
  );
  expect(shards[0].said).toContain("for this shard alone");
  const resultsDir = folderWith();
  await report(
    shards.map(({ folder }) => folder),
    { resultsDir },
  );
  expect((await report(resultsDir, { resultsDir })).run).toMatchObject({
    maxUsd: 10,
    spentUsd: expect.closeTo(server.state.owedUsd, 12),
  });
});

test("a saved capped run, with a lost reply, still gives its bill", async () => {
  const folder = packagePath("test/fixtures/capped-run");
  const { run, variants } = await report(folder, { resultsDir: folderWith() });
  expect(run).toMatchObject({ maxUsd: 5, spentUsd: expect.closeTo(0.0357999, 9) });
  expect(variants[0].billed).toEqual({
    inputTokens: 522,
    cacheReadTokens: 300,
    cacheWriteTokens: 120,
    outputTokens: 20,
    usd: expect.closeTo((102 * 4 + 300 * 0.2 + 50 * 5 + 70 * 8 + 20 * 20) / 1e6, 12),
  });
});

const AT_ONCE = { "retry-after": "0" };

test.each([
  [
    apiError(401, "authentication_error", `invalid x-api-key ${MAKER_KEY}`),
    /HTTP 401.*Check the key in ANTHROPIC_API_KEY/,
  ],
  [
    apiError(400, "invalid_request_error", "Your credit balance is too low to access the Anthropic API."),
    /no credit left/,
  ],
  [apiError(402, "billing_error", "Payment is needed."), /no credit left/],
  [apiError(429, "insufficient_quota", "You exceeded your current quota."), /no credit left/],
  [
    apiError(429, "rate_limit_error", "Too many tokens a minute.", AT_ONCE),
    /6 attempts.*rate limit was reached/,
  ],
  [apiError(529, "overloaded_error", "Overloaded", AT_ONCE), /HTTP 529: Overloaded.*API is overloaded/],
])(
  "$body.error.type stops the run with its cause, costs nothing, and loses no finished call",
  async (error, message) => {
    const server = await startMaker((_, number) => (number === 1 ? {} : error));
    const { results, stoppedBecause, said, resultsDir } = await paid(server, {});
    expect(stoppedBecause).toMatch(message);
    expect(results.run).toMatchObject({ callsMade: 1, spentUsd: expect.closeTo(server.state.owedUsd, 12) });
    expect(everythingIn(resultsDir) + said).not.toContain(MAKER_KEY);
  },
);

test("a program is spared a rate limit, and told of a refusal, which stops the run if it gives up", async () => {
  const errors = [
    apiError(429, "rate_limit_error", "Wait.", AT_ONCE),
    apiError(400, "invalid_request_error", "No such beta."),
  ];
  const server = await startMaker((_, number) => errors[number - 1]);
  const heard = overhearBridge();
  const { stoppedBecause, results } = await withProgram(server, standIn("messages"), {
    model: "claude-opus-5-6",
  });
  expect([heard.length, server.requests.length, results.run.spentUsd]).toEqual([1, 2, 0]);
  expect(stoppedBecause).toContain("HTTP 400: No such beta.");
});

test("a request that was in flight at kill -9 still counts when the run is resumed", async () => {
  let running: ReturnType<typeof startCli>;
  const server = await startMaker(() => {
    running.child.kill("SIGKILL");
    return { mishap: "hang", counts: { output: 1024 } };
  });
  const folder = folderWith();
  const flags = [
    "--provider",
    "anthropic",
    "--base-url",
    server.url,
    "--scenario",
    steps(1),
    "--max-usd",
    "0.05",
  ];
  running = startCli(flags, folder, MAKER_ENV);
  await running.finished;
  const { code, stderr } = await startCli([...flags, "--resume"], folder, MAKER_ENV).finished;
  expect([code, server.requests.length]).toEqual([3, 1]);
  expect(stderr).toMatch(/Spent \$0\.0[34]\d of \$0\.050/);
});
