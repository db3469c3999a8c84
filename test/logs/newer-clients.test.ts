import { describe, expect, it } from "vitest";
import { outlineOfCall } from "../../src/analysis/session/call-outline.ts";
import { totalLogs } from "../../src/analysis/totals.ts";
import { textOfPart } from "../../src/logs/parts.ts";
import { readSessions } from "../../src/logs/read-sessions.ts";
import { projectOf } from "../../src/logs/worktrees.ts";
import {
  analyzeFiles,
  analyzeOne,
  at,
  claudeLines,
  codexLines,
  jsonl,
  words,
} from "../analysis/synthetic-logs.ts";
import { folderWith } from "../support/workspace.ts";

const DAY = 86_400;

const totals = (by, files, options = {}) =>
  totalLogs(by, {
    paths: [
      folderWith(Object.fromEntries(Object.entries(files).map(([name, lines]) => [name, jsonl(lines)]))),
    ],
    cache: false,
    ...options,
  });

/** The texts of the log's last request. */
async function lastSent(lines) {
  const path = `${folderWith({ log: jsonl(lines) })}/log`;
  const group = { source: path, files: [{ path, modifiedMs: 0 }] };
  const [{ conversations, facts }] = (await readSessions(group, { detail: "text", sinceMs: 0 })).sessions;
  expect(facts.passedOver).toEqual({});
  const parts = conversations
    .at(-1)
    .requests.flatMap(({ opening, answer }, at, all) =>
      at < all.length - 1 ? [...opening, ...answer] : opening,
    );
  return parts
    .filter(({ role }) => role !== "call")
    .map(textOfPart)
    .filter(Boolean);
}

const costState = (model, costUSD, more = {}) => ({
  type: "cost-state",
  sessionId: "s",
  modelUsage: { [model]: { inputTokens: 0, cacheCreationInputTokens: 10_000, outputTokens: 20, costUSD } },
  ...more,
});
const oneRequest = (model, more = {}) => claudeLines([{ input: 10_000, model, ...more }]);

const PI_START = { type: "session", id: "p", cwd: "/shop" };
const piUser = (id, seconds, more = {}) => ({
  type: "message",
  id,
  timestamp: at(seconds),
  message: { role: "user", content: id },
  ...more,
});
const piReply = (id, seconds, usage, model = "claude-sonnet-4-6", provider = "anthropic") => ({
  type: "message",
  id,
  timestamp: at(seconds),
  message: { role: "assistant", provider, model, content: [{ type: "text", text: id }], usage },
});

describe("Claude Code", () => {
  it("adds no spend for its running total, and counts a compaction's call from the file beside the log", async () => {
    const call = (attachment) => ({
      type: "attachment",
      sessionId: "s",
      uuid: "c",
      attachment: { type: "model_call", ...attachment },
    });
    const files = {
      "s.jsonl": [
        ...oneRequest("claude-opus-4-6"),
        costState("claude-opus-4-6", 9),
        { type: "tools-used", sessionId: "s" },
      ],
      "s/subagents/model-calls/calls.jsonl.record": [
        call({ sent: { model: "claude-haiku-4-5" } }),
        call({ came: { usage: { input_tokens: 3000, output_tokens: 200 } } }),
      ],
    };
    expect((await totals("model", files)).groups).toMatchObject([
      { key: "claude-opus-4-6", recorded: { inputTokens: 10_000 }, recordedUsd: expect.closeTo(0.063, 9) },
      { key: "claude-haiku-4-5", requests: 1, recordedUsd: expect.closeTo(0.004, 9) },
    ]);
    const { sessions } = await analyzeFiles(files);
    expect([sessions[0].requests, sessions[0].passedOver]).toEqual([2, {}]);
  });

  it("charges a tenth more for inference in the US, and keeps each request's branch", async () => {
    const reply = (id, gitBranch, inference_geo) => ({
      type: "assistant",
      cwd: "/shop",
      gitBranch,
      message: { id, model: "claude-opus-4-6", usage: { input_tokens: 1000, inference_geo } },
    });
    const { groups } = await totals("branch", {
      log: [reply("a", "main", "us"), reply("b", "fix", "global")],
    });
    expect(groups.map(({ key, recordedUsd }) => [key, recordedUsd])).toEqual([
      ["main", expect.closeTo(0.0055, 9)],
      ["fix", expect.closeTo(0.005, 9)],
    ]);
  });
});

describe("a model's price", () => {
  const NEW = "claude-opus-9-9";
  const prices = () =>
    `${folderWith({ "p.json": JSON.stringify({ models: { [NEW]: { input: 1, cacheWrite: 1, output: 0 } } }) })}/p.json`;

  it.each([
    ["the user's file", [...oneRequest(NEW), costState(NEW, 2)], prices, 0.01],
    [
      "the newest cost in the log",
      [...oneRequest(NEW), costState(NEW, 5), costState(`${NEW}[1m]`, 2)],
      undefined,
      2,
    ],
    [
      "that cost, with writes for an hour",
      [...oneRequest(NEW, { hour: true }), costState(NEW, 2)],
      undefined,
      2,
    ],
    ["that cost, for an unknown maker", [...oneRequest("zorp"), costState("zorp", 3)], undefined, 3],
  ])("comes from %s", async (_, lines, prices, usd) => {
    const { session, assumedPrices } = await analyzeOne(lines, { prices: prices?.() });
    expect([session.recordedUsd, assumedPrices]).toEqual([expect.closeTo(usd, 9), []]);
    expect(session.whatIf[0].usd).toBeCloseTo(usd, 9);
  });

  it("is its family's, and marked, where the client only guessed", async () => {
    const log = [...oneRequest(NEW), costState(NEW, 2, { hasUnknownModelCost: true })];
    const { session, assumedPrices } = await analyzeOne(log);
    expect(assumedPrices).toEqual([{ model: NEW, pricedAs: expect.stringMatching(/^claude-opus-/) }]);
    expect(session.recordedUsd).toBe(
      (await analyzeOne(oneRequest(assumedPrices[0].pricedAs))).session.recordedUsd,
    );
    expect((await totals("day", { log })).assumedPrices).toEqual(assumedPrices);
  });

  it.each([
    ["vertex_ai/claude-sonnet-4-6", 3],
    ["github_copilot/gpt-5.5", 5],
    ["z-ai/glm-5.2", 1.4],
    ["glm-4.7-free", 0],
  ])("is found behind the name %s", async (model, usdPerMillion) => {
    const log = [PI_START, piReply("a", 0, { input: 1000 }, model, "gateway")];
    expect((await totals("model", { log })).groups).toMatchObject([
      { unpricedRequests: 0, recordedUsd: expect.closeTo(usdPerMillion / 1000, 9) },
    ]);
  });

  it("takes each rate from a cost that is itemised, and none for a local model", async () => {
    const log = (provider) => [
      PI_START,
      piReply("a", 0, { input: 1000, output: 10, cost: { input: 1, output: 2, total: 3 } }, "zorp", provider),
      piReply("b", DAY, { input: 2000, output: 0, cost: { input: 2, total: 2 } }, "zorp", provider),
    ];
    const usd = async (provider) =>
      (await totals("day", { log: log(provider) })).groups.map((each) => each.recordedUsd);
    expect(await usd("acme")).toEqual([expect.closeTo(3, 9), expect.closeTo(2, 9)]);
    expect(await usd("ollama")).toEqual([0, 0]);
  });
});

describe("Codex", () => {
  const item = (payload, more = {}) => ({ type: "response_item", payload, ...more });

  it.each([
    ["priority", "gpt-5.4", 2],
    ["priority", "gpt-5.5", 2.5],
    ["flex", "gpt-5.4", 0.5],
    [null, "gpt-5.4", 1],
  ])("bills the %s tier of %s at %d times", async (service_tier, model, factor) => {
    const settings = (service_tier) => ({
      type: "event_msg",
      payload: { type: "thread_settings_applied", thread_settings: { service_tier } },
    });
    const usd = async (before) =>
      (await totals("model", { log: codexLines([{ input: 9000, model, before }]) })).groups[0].recordedUsd;
    expect(await usd([settings("flex"), settings(service_tier)])).toBeCloseTo(factor * (await usd([])), 9);
  });

  it("takes an output as it was cut for the model", async () => {
    const output = item(
      { type: "custom_tool_call_output", output: `a${"é".repeat(100)}z` },
      { metadata: { fallback_token_limit_override: 2 } },
    );
    expect((await lastSent(codexLines([{ input: 9000, before: [output] }])))[0]).toBe(
      "aé…49 tokens truncated…éz",
    );
  });

  it("itemises the tools and instructions that open its requests", async () => {
    const tools = [
      { type: "namespace", name: "mcp__shop", tools: [{ name: "find", description: words(900) }] },
    ];
    const before = [
      item({ type: "additional_tools", tools }),
      item({ type: "message", role: "developer", content: words(2000) }),
    ];
    const { fixedPrefixes, session } = await analyzeOne(codexLines([{ input: 3001, before }]));
    expect(session.passedOver).toEqual({});
    expect(fixedPrefixes[0].parts).toMatchObject([
      { kind: "system", tokens: 2000, usd: expect.closeTo(0.005, 9) },
      { kind: "mcp", name: "shop", tokens: expect.closeTo(900, -2) },
      { name: "not in the log" },
    ]);
  });
});

describe("pi", () => {
  const opening = [
    PI_START,
    piUser("u1", 0),
    piReply("a1", 1, { input: 5000 }),
    piUser("u2", 2),
    piReply("a2", 3, { input: 5100 }),
  ];
  const last = piReply("a3", 9, { input: 5000 });

  it.each([
    [
      "a compaction",
      { type: "compaction", id: "c", summary: "sum", firstKeptEntryId: "u2" },
      ["sum", "u2", "a2"],
    ],
    [
      "a compaction that keeps nothing",
      { type: "compaction", id: "c", summary: "sum", firstKeptEntryId: "c" },
      ["sum"],
    ],
    ["a branch", piUser("u3", 5, { parentId: "a1" }), ["u1", "a1", "u3"]],
    ["an edit", { type: "context_edit", id: "e", targetId: "a1", replacement: null }, ["u1", "u2", "a2"]],
  ])("sends what is left after %s", async (_, line, texts) => {
    expect(await lastSent([...opening, line, last])).toEqual(texts);
  });

  it("keeps its cache through a pause by warming it", async () => {
    const warm = (seconds) => ({
      type: "usage",
      kind: "cache_warm",
      timestamp: at(seconds),
      usage: { cacheRead: 8000 },
    });
    const { session } = await analyzeOne([
      PI_START,
      piReply("a", 0, { cacheWrite: 8000 }),
      warm(250),
      warm(500),
      piReply("b", 700, { cacheRead: 8000, cacheWrite: 50 }),
    ]);
    expect(session.simulated).toEqual(session.recorded);
  });
});

describe("Gemini CLI", () => {
  const response = (output) => [{ functionResponse: { id: "c", name: "read", response: { output } } }];
  const user = (id, content = id) => ({ id, type: "user", content });
  const reply = (id, more = {}) => ({
    id,
    type: "gemini",
    content: id,
    model: "gemini-2.5-pro",
    tokens: { input: 900 },
    ...more,
  });
  const start = [{ sessionId: "s", projectHash: "p" }, user("u1")];
  const calling = (result) => reply("g1", { toolCalls: [{ id: "c", name: "read", result }] });

  it.each([
    ["echoed", [calling(response("text")), user("r", response("text"))]],
    ["only echoed", [calling(null), user("r", response("text"))]],
    [
      "patched in",
      [calling(null), { $patch: { id: "g1", toolCalls: [{ id: "c", result: response("text") }] } }],
    ],
  ])("holds a result once that is %s", async (_, lines) => {
    expect(await lastSent([...start, ...lines, reply("g2")])).toEqual(["u1", "g1", "text"]);
  });

  it.each([{ $rewindTo: "u2" }, { $patch: { removeIds: ["u2", "g2"] } }])(
    "bills what %j drops, and sends it no more",
    async (line) => {
      const log = [...start, reply("g1"), user("u2"), reply("g2"), line, user("u3"), reply("g3")];
      expect(await lastSent(log)).toEqual(["u1", "g1", "u3"]);
      expect((await analyzeOne(log)).session.recorded.inputTokens).toBe(2700);
    },
  );
});

it("reads the flat messages of opencode 2", async () => {
  const reply = (created, content) => ({
    type: "assistant",
    time: { created },
    model: { providerID: "anthropic", id: "claude-haiku-4-5" },
    tokens: { input: 700, output: 5, reasoning: 3, cache: { read: 300, write: 0 } },
    content,
  });
  const edit = {
    type: "tool",
    id: "t",
    name: "edit",
    state: { input: { oldString: "a line to replace" }, content: [{ text: "edited" }] },
  };
  const log = {
    info: { id: "ses", location: { directory: "/shop" } },
    messages: [
      { type: "user", text: "go", time: { created: 1 } },
      reply(2, [edit]),
      { type: "model-switched" },
      reply(3, []),
    ],
  };
  expect(await lastSent([log])).toEqual(["go", "edited"]);
  expect((await analyzeOne([log])).session).toMatchObject({
    edits: 1,
    recorded: { inputTokens: 2000, outputTokens: 16 },
  });
});

it("puts worktrees with their project", async () => {
  const folders = [
    "/a/shop",
    "/a/shop/.claude/worktrees/x/src",
    "/a/shop.worktrees/y",
    "/a/.codex/worktrees/1f2e/shop",
    "/a/worktrees/other",
  ];
  const files = folders.map((cwd, index) => [index, claudeLines([{ input: 900 }], `s${index}`, { cwd })]);
  expect((await totals("project", Object.fromEntries(files))).groups).toMatchObject([
    { key: "shop", requests: 4 },
    { key: "other" },
  ]);
  expect(projectOf("C:\\a\\shop\\.worktrees\\x")).toBe("C:\\a\\shop");
  const main = folderWith({});
  expect(projectOf(folderWith({ ".git": `gitdir: ${main}/.git/worktrees/fix\n` }))).toBe(main);
});

describe("--show-text", () => {
  it.each([
    "psql postgres://me:hunter2@db/shop",
    "git clone https://me:p@ss/hunter2@host/x",
    'curl -H "Authorization: Basic hunter2" host',
    "curl -H 'x-api-key: hunter2' host",
    "curl -u me:hunter2 host",
    'DB_PASSWORD="a hunter2" make',
    "deploy --api-key hunter2 now",
    "curl host?a=1&access_token=hunter2",
    "mysql -u me -phunter2",
    "echo sk-made-up-hunter2-hunter2",
  ])("masks %s", (command) => {
    for (const text of [command, JSON.stringify({ command })])
      expect(outlineOfCall(text)).not.toContain("hunter2");
  });
});
