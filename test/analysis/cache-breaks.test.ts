import { expect, test } from "vitest";
import { adviseOnBreaks } from "../../src/analysis/advice/break-advice.ts";
import { costSessions } from "../../src/analysis/analyze.ts";
import { folderWith } from "../support/workspace.ts";
import { analyzeFiles, analyzeOne, claudeLines, jsonl, steadyRounds, words } from "./synthetic-logs.ts";

const withReason = (lines, type) =>
  lines.map((line) =>
    line.type === "assistant"
      ? { ...line, message: { ...line.message, diagnostics: { cache_miss_reason: { type } } } }
      : line,
  );
const attachment = (attachment) => ({ type: "attachment", attachment });
const CONNECTED = attachment({
  type: "deferred_tools_delta",
  addedNames: ["mcp__shop__find", "mcp__shop__buy"],
});

/** The third request loses the cache. */
async function breakOf({ reason, first = {}, second = {}, third = {}, version }) {
  const rounds = [
    { input: 20_000, ...first },
    { input: 30_000, read: 20_000, ...second },
    { input: 31_000, read: 9000, ...third },
  ];
  const { cacheBreaks, session } = await analyzeOne(
    withReason(claudeLines(rounds, "a", { version }), reason),
    { strategy: ["full"] },
  );
  expect([cacheBreaks.length, session.passedOver]).toEqual([1, {}]);
  return [cacheBreaks[0].cause, cacheBreaks[0].detail];
}

test.each([
  ["system_changed", {}, "system prompt changed"],
  ["tools_changed", { input: 25_000 }, "tools changed"],
  ["messages_changed", {}, "messages changed"],
  ["model_changed", {}, "model changed"],
  ["unavailable", {}, "unexplained"],
  ["previous_message_not_found", {}, "unexplained"],
  ["tools_changed", { seconds: 900 }, "expired"],
  ["messages_changed", { before: [{ type: "system", subtype: "compact_boundary" }] }, "compacted"],
])("the provider's %s with %j is %s", async (reason, third, cause) => {
  expect((await breakOf({ reason, third }))[0]).toBe(cause);
});

test("what came just before is told, and is no cause by itself", async () => {
  const mode = (permissionMode) => ({ type: "permission-mode", sessionId: "s", permissionMode });
  const before = [attachment({ type: "hook_success", hookName: "Stop" }), CONNECTED, mode("plan")];
  expect(await breakOf({ second: { before: [mode("auto")] }, third: { before } })).toEqual([
    "unexplained",
    "MCP server shop connected; mode auto to plan; hook Stop ran",
  ]);
});

test("a skill is the cause only in releases where it breaks the cache, and only if the whole conversation is lost", async () => {
  const call = ["Skill", { skill: "review" }];
  const started = ["skill started or ended", "skill review started"];
  expect(await breakOf({ version: "2.1.9", second: { call } })).toEqual(started);
  expect(await breakOf({ version: "2.1.9", first: { call }, third: { task: "next" } })).toEqual([
    started[0],
    "skill review ended",
  ]);
  expect(await breakOf({ version: "2.1.100", second: { call } })).toEqual(["unexplained", started[1]]);
  expect((await breakOf({ version: "2.1.9", second: { call }, third: { read: 25_000 } }))[0]).toBe(
    "unexplained",
  );
});

const shape = (shapeHash, system, names) => ({
  type: "api-request-shape",
  shapeHash,
  shape: {
    system: [{ text: system }],
    tools: names.map((name) => ({ name, description: words(300), defer_loading: name === "Later" })),
  },
});
const request = (id, shapeHash, tail, base) => ({
  type: "api-request",
  id,
  shapeHash,
  tail,
  base,
  keep: base ? 1 : 0,
});
const SYSTEM = "Hello\n# Memory\nnone\n# Tone\nplain";
const LOADED = { result: [{ type: "tool_reference", tool_name: "Later" }] };

test.each([
  [
    SYSTEM,
    ["Read", "mcp__shop__find"],
    "b",
    ["tools changed", "tools: mcp__shop__find added; MCP server shop connected"],
  ],
  [
    SYSTEM.replace("none", "some"),
    ["Read"],
    "b",
    ["system prompt changed", 'system prompt: "Memory" changed'],
  ],
  [SYSTEM, ["Read"], "x", ["messages changed", "message 2 of 2 changed"]],
  [SYSTEM, ["Read", "Later"], "b", ["unexplained", "the logged request only adds to the last"]],
])("logged requests name what changed: %#", async (system, tools, hash, expected) => {
  const second = { before: [shape("one", SYSTEM, ["Read"]), request("r", "one", ["a", "b"])] };
  const third = { before: [shape("two", system, tools), request("s", "two", [hash, "c"], "r")] };
  expect(await breakOf({ second, third })).toEqual(expected);
});

test("a tool that was loaded changes the tools, unless the provider says otherwise", async () => {
  expect(await breakOf({ second: LOADED })).toEqual(["tools changed", "tool Later loaded"]);
  expect((await breakOf({ second: LOADED, reason: "system_changed" }))[0]).toBe("system prompt changed");
});

test("the first logged request itemises the system prompt and tools", async () => {
  const text = `<system-reminder>\nContents of /shop/CLAUDE.md (project instructions):\n\n${words(3000)}\n</system-reminder>`;
  const blob = {
    type: "api-request-blob",
    hash: "a",
    message: { role: "user", content: [{ text }, { text: words(700) }] },
  };
  const before = [shape("one", words(1000), ["Read", "Later"]), blob, request("r", "one", ["a"])];
  const [{ parts, medianTokens, usdPerThousandTokens }] = (
    await analyzeOne(claudeLines([{ input: 4501, before }], "a", { cwd: "/shop" }))
  ).fixedPrefixes;
  expect(parts.map(({ name }) => name)).toEqual([
    "CLAUDE.md",
    "system prompt",
    "Read",
    "not in the log",
    "client's notes",
  ]);
  expect(parts[0]).toMatchObject({ tokens: 3000, usd: expect.closeTo(3 * usdPerThousandTokens, 9) });
  expect(parts.reduce((total, { tokens }) => total + tokens, 0)).toBe(medianTokens);
});

test("a break in a resumed log is numbered among the session's own requests", async () => {
  const rounds = [...steadyRounds(6), { input: 30_000, seconds: 900 }];
  const { sessions, cacheBreaks } = await analyzeFiles({
    a: claudeLines(rounds.slice(0, 5)),
    b: claudeLines(rounds),
  });
  expect(sessions[1]).toMatchObject({ requests: 2, brokeAt: [1] });
  expect(cacheBreaks).toMatchObject([{ turn: 2, session: sessions[1].name }]);
});

test("a trigger that keeps breaking the cache is advice, if the cause is known", async () => {
  async function advice(breaks, reason) {
    const rounds = Array.from({ length: breaks + 1 }, () => ({ input: 20_000, before: [CONNECTED] }));
    const paths = [folderWith({ log: jsonl(withReason(claudeLines(rounds), reason)) })];
    return adviseOnBreaks("claude-code", (await costSessions({ paths })).sessions);
  }
  expect(await advice(3, "tools_changed")).toMatchObject([
    { change: expect.stringContaining("MCP servers"), usdSaved: expect.closeTo(3 * 0.02 * (6.25 - 0.5), 9) },
  ]);
  expect([await advice(2, "tools_changed"), await advice(3, "unavailable")]).toEqual([[], []]);
});
