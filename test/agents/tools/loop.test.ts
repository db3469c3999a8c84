import { readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { getEncoding } from "js-tiktoken";
import { describe, expect, test } from "vitest";
import { report } from "../../../src/index.ts";
import { journalPath } from "../../../src/journal/folders.ts";
import { expectValid, quizModel, resultsInStep } from "../../support/tool-model.ts";
import { folderWith, QUIZ, quizScenario, runQuietly, serve } from "../../support/workspace.ts";

const ONE_STEP = { steps: QUIZ.steps.slice(0, 1) };
const NATIVE = { strategy: ["native"] };

/** Gives each reply in turn. */
const script = (...replies) => serve((_, index) => replies[index] ?? "ANSWER: 11");

test("--agent tools runs its three presets, and counts what the model received", async () => {
  const { options, requests } = await serve(quizModel);
  const { results } = await runQuietly({ ...options, agent: "tools", scenario: quizScenario() });
  expect(results.variants).toMatchObject([
    {
      name: "native",
      agent: "tools",
      passed: true,
      calls: 12,
      toolCalls: { list: 4, grep: 4, read: 4 },
      rereads: 0,
    },
    { name: "briefed", passed: true, helperCalls: 4 },
    { name: "bounded", passed: true, helperCalls: 7 },
  ]);
  expect(results.variants[0].steps[0]).toMatchObject({ calls: 3, toolCalls: 3, broke: [] });

  const encoding = getEncoding("o200k_base");
  const count = (text = "") => encoding.encode(text).length;
  const received = requests.flatMap(({ body, messages }) => [
    3 + count(JSON.stringify(body.tools)),
    ...messages.map(({ role, content }) => 3 + count(role) + count(content)),
    ...messages.flatMap(({ tool_calls = [] }) =>
      tool_calls.map((call) => count(call.function.name) + count(call.function.arguments)),
    ),
  ]);
  const counted = results.variants.reduce((sum, { inputTokens }) => sum + inputTokens, 0);
  expect(counted / received.reduce((a, b) => a + b)).toBeCloseTo(1, 1);
});

describe("each protocol gets its parallel calls back, with their results and the model's thinking", () => {
  const calls = [
    ["read", { path: "alpha.py" }],
    ["list", { path: "bravo.py" }],
  ];
  const read = "alpha.py, lines 1 to 1 of 1:\nALPHA = 11";
  const inChat = (field) => [
    {
      [field]: "hm",
      tool_calls: [
        { id: "call_0", function: { name: "read", arguments: '{"path":"alpha.py"}' } },
        { id: "call_1" },
      ],
    },
    { role: "tool", tool_call_id: "call_0", content: read },
    { role: "tool", tool_call_id: "call_1", content: "bravo.py" },
  ];
  test.each([
    ["groq", inChat("reasoning")],
    ["openai-compatible", inChat("reasoning_content")],
    [
      "ollama",
      [
        { thinking: "hm", tool_calls: [{ function: { name: "read", arguments: { path: "alpha.py" } } }, {}] },
        { role: "tool", tool_name: "read", content: read },
        { role: "tool", tool_name: "list" },
      ],
    ],
    [
      "gemini",
      [
        {
          role: "model",
          parts: [
            { functionCall: { name: "read", args: { path: "alpha.py" } }, thoughtSignature: "hm" },
            { functionCall: { name: "list" } },
          ],
        },
        {
          role: "user",
          parts: [
            { functionResponse: { name: "read", response: { output: read } } },
            { functionResponse: { name: "list" } },
          ],
        },
      ],
    ],
  ])("%s", async (provider, expected) => {
    const { url, requests } = await script({ calls, thinking: "hm" });
    const baseUrl = provider === "openai-compatible" ? `${url}/v1` : url;
    const env = { GROQ_API_KEY: "made-up", GEMINI_API_KEY: "made-up" };
    const { results } = await runQuietly(
      { ...NATIVE, provider, baseUrl, scenario: quizScenario(ONE_STEP) },
      { env },
    );
    const { messages, contents, tools } = requests[1].body;
    expect((messages ?? contents).slice(-expected.length)).toMatchObject(expected);
    expect(tools[0].functionDeclarations ?? tools).toHaveLength(6);
    expect(results.variants[0].passed).toBe(true);
  });
});

test.each([
  '{"name": "read", "arguments": {"path": "alpha.py"}}',
  'Let me look.\n```json\n{"name": "read", "parameters": {"path": "alpha.py"}}\n```',
  '<tool_call>[{"name": "read", "arguments": "{\\"path\\": \\"alpha.py\\"}"}]</tool_call>',
])("a call written as text is a call: %s", async (written) => {
  const { options, requests } = await script(written);
  const { results } = await runQuietly({ ...options, ...NATIVE, scenario: quizScenario(ONE_STEP) });
  expect(requests[1].messages.at(-1).content).toContain("ALPHA = 11");
  expectValid(requests[1].messages);
  expect(results.variants[0].toolCalls).toEqual({ read: 1 });
});

test.each([
  [400, "registry.ollama.ai/library/gemma:2b does not support tools"],
  [500, "tools param requires --jinja flag"],
  [400, '"auto" tool choice requires --enable-auto-tool-choice and --tool-call-parser to be set'],
])("a server that cannot call tools is refused at once, with a remedy: %i %s", async (status, error) => {
  const { options, requests } = await serve(() => ({ status, body: { error } }));
  const { stoppedBecause } = await runQuietly({ ...options, ...NATIVE, scenario: quizScenario() });
  expect(stoppedBecause).toContain("--agent one-shot");
  expect(requests).toHaveLength(1);
});

test("every request is valid and holds its task, whatever the history part does", async () => {
  const scenario = quizScenario(
    {},
    {
      "reverse.ts":
        "export default { history: ({ history }) => history.map(({ index, entries }) => ({ index, entries: entries.filter(({ kind }) => kind === 'tool').map(({ kind, name, call, result }) => ({ kind, name, call, result })) })) }",
    },
  );
  const parts = [
    "none",
    "window:1",
    "window:2",
    "mask:1",
    "summary:0",
    "memory:1",
    "cap:30+at-rest:1",
    "cache-aware:1",
  ];
  const strategy = [...parts.map((part) => `history=${part}`), join(dirname(scenario), "reverse.ts")];
  const { options, requests } = await serve(quizModel);
  const { results } = await runQuietly({ ...options, agent: "tools", strategy, scenario, content: false });
  for (const { messages } of requests) expectValid(messages);
  expect(results.variants.filter(({ passed }) => !passed)).toEqual([]);
});

test("a step past --max-requests is graded as it stands, and a cut-off reply changes nothing", async () => {
  const check = {
    command: [
      process.execPath,
      "-e",
      "process.exit(+(fs.readFileSync('alpha.py', 'utf8') !== 'ALPHA = 12\\n'))",
    ],
  };
  const scenario = quizScenario({ steps: [{ id: "set", task: "Set ALPHA to 12.", check }] });
  const write = (text) => [["write", { path: "alpha.py", text }]];
  const { options, requests } = await script(
    { calls: write("ALPHA = 12\n") },
    { calls: write("ALP"), isCutOff: true },
  );
  const { results } = await runQuietly({
    ...options,
    ...NATIVE,
    scenario,
    maxRequests: 2,
    allowCommands: true,
  });
  expect(requests).toHaveLength(2);
  expect(results.variants[0].steps).toMatchObject([{ passed: true, hitRequestLimit: true }]);
  expect(results.notes.join()).toContain("native reached --max-requests in set");
});

test("markers in checks and references reach no request, whatever the model lists, greps, reads or runs", async () => {
  const dump =
    "for (const f of fs.readdirSync('.', { recursive: true })) if (fs.statSync(f).isFile()) console.log(fs.readFileSync(f, 'utf8'))";
  const steps = [
    {
      id: "a",
      task: "Do a.",
      check: { python: "SECRET_1 = 1; assert False, 'SECRET_2'" },
      needs: ["SECRET_3"],
      reference: "SECRET_4",
    },
    { id: "b", task: "Do b.", check: { equals: "SECRET_5" } },
  ];
  const other = "repo: .\nsteps:\n  - reference: SECRET_6\n";
  const scenario = quizScenario(
    { repo: ".", test: [process.execPath, "-e", dump], steps },
    { "old.yaml": other },
  );
  const code =
    "import glob, linecache, os\nprint(linecache.getlines('<check>'))\nfor f in glob.glob('/repo/**', recursive=True) + glob.glob('/tmp/*'):\n  if os.path.isfile(f): print(open(f).read())";
  const calls = [
    ["list", {}],
    ["grep", { pattern: "SECRE[T]" }],
    ["read", { path: "scenario.yaml" }],
    ["python", { code }],
    ["test", {}],
  ];
  const { options, requests } = await serve(({ messages }) =>
    resultsInStep(messages).length > 0 ? "Done." : { calls },
  );
  await runQuietly({
    ...options,
    ...NATIVE,
    scenario,
    allowCommands: true,
    resultsDir: join(dirname(scenario), "out"),
  });
  expect(
    resultsInStep(requests.at(-1).messages)
      .slice(-2)
      .map(({ content }) => content.includes("ALPHA = 11")),
  ).toEqual([true, true]);
  expect(JSON.stringify(requests.map(({ body }) => body))).not.toContain("SECRET");
});

test("a journal cut after any line resumes with no call repeated and every tool result kept, then replays", async () => {
  const scenario = quizScenario({ ...ONE_STEP, test: [process.execPath, "-p", "Math.random()"] });
  const rounds = [
    [
      ["test", {}],
      ["write", { path: "alpha.py", text: "ALPHA = 12\n" }],
      ["test", {}],
    ],
    [["read", { path: "alpha.py" }]],
  ];
  const { options, requests } = await serve(({ messages }) => {
    const calls = rounds[messages.filter(({ tool_calls }) => tool_calls).length];
    return calls ? { calls } : "ANSWER: 11";
  });
  const { folder, resultsDir } = await runQuietly({
    ...options,
    ...NATIVE,
    scenario,
    allowCommands: true,
    content: false,
  });
  const lines = readFileSync(journalPath(folder), "utf8").trimEnd().split("\n");
  const textOf = (hash) => lines.map((line) => JSON.parse(line)).find((line) => line.hash === hash).text;
  let resumed: Awaited<ReturnType<typeof runQuietly>>;
  for (const [at, line] of lines.entries()) {
    if (!/^\{"type":"(call|tool)"/.test(line)) continue;
    const kept = lines.slice(0, at + 1).map((each) => JSON.parse(each));
    writeFileSync(journalPath(folder), `${lines.slice(0, at + 1).join("\n")}\n{"type":"te`);
    const before = requests.length;
    resumed = await runQuietly({ resume: true, resultsDir, content: false });
    expect(requests.length - before).toBe(3 - kept.filter(({ type }) => type === "call").length);
    if (requests.length === before) continue;
    const given = resultsInStep(requests.at(-1).messages).map(({ content }) => content);
    const recorded = kept.filter(({ type }) => type === "tool").map(({ result }) => textOf(result));
    expect(given.slice(0, recorded.length)).toEqual(recorded);
    expect(given.at(-1)).toContain("ALPHA = 12");
  }
  const replayed = await runQuietly({ provider: "replay", from: folder });
  expect(replayed.results.variants).toEqual(resumed.results.variants);
  expect(await report(folder, { resultsDir: folderWith() })).toEqual(resumed.results);
});

test("shards of a loop merge into one run's figures, and --ablate takes a preset apart", async () => {
  const { options } = await serve(quizModel);
  const base = {
    ...options,
    scenario: quizScenario(),
    strategy: ["native", "bounded"],
    ablate: true,
    trials: 2,
    content: false,
  };
  const shards = [1, 2].map(
    async (index) => (await runQuietly({ ...base, shard: { index, count: 2 } })).folder,
  );
  const resultsDir = folderWith();
  await report(await Promise.all(shards), { resultsDir });
  const { variants } = await report(resultsDir, { resultsDir });
  expect(variants).toEqual((await runQuietly(base)).results.variants);
  expect(variants.map(({ recipe }) => /select=(\w+).*session=(\w+)/.exec(recipe).slice(1).join())).toEqual([
    "none,continue",
    "brief,continue",
    "none,memory",
    "brief,memory",
  ]);
});

test("a request over the priced model's own window is called fiction", async () => {
  const prices = join(
    folderWith({ "p.yaml": "models:\n  small: { like: gpt-4, input: 1, output: 1 }\n" }),
    "p.yaml",
  );
  const scenario = quizScenario(ONE_STEP, { "repo/big.txt": "word ".repeat(9000) });
  const { results } = await runQuietly({
    scenario,
    prices,
    price: ["small", "gpt-4o-mini"],
    strategy: ["naive", "native"],
  });
  expect(results.notes.filter((note) => note.includes("fiction"))).toEqual([
    expect.stringMatching(/window of small \(8,192\).*for naive\./),
  ]);
});
