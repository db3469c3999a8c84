import { expect, test } from "vitest";
import { analyzeLogs } from "../../src/analysis/analyze.ts";
import { callsBehind, readUsage } from "../../src/logs/formats/claude-usage.ts";
import { folderWith } from "../support/workspace.ts";

const jsonl = (...lines) => lines.map((line) => JSON.stringify(line)).join("\n");
const sessionsIn = async (files) => (await analyzeLogs({ paths: [folderWith(files)] })).sessions;

test.each([
  [
    40,
    [
      ["second", 700],
      ["first", 900],
    ],
  ],
  [0, [["second", 700]]],
])("an attempt with %i output tokens before a fallback model's", (output, billed) => {
  const counts = (input_tokens, output_tokens) => ({
    input_tokens,
    output_tokens,
    cache_read_input_tokens: 0,
    cache_creation_input_tokens: 0,
  });
  const iterations = [
    { ...counts(900, output), type: "message", model: "first" },
    { ...counts(700, 5), type: "fallback_message", model: "second" },
  ];
  const calls = callsBehind(readUsage({ ...counts(700, 5), iterations }), "second");
  expect(calls.map(({ model, usage }) => [model, usage.inputTokens])).toEqual(billed);
});

test("a Gemini CLI session holds its subagents, in the project that its marker names", async () => {
  const chat = (sessionId, input) =>
    jsonl(
      { sessionId, projectHash: "0123456789abcdef", startTime: "2026-09-01T10:00:00Z" },
      { id: `${sessionId}-1`, type: "user", timestamp: "2026-09-01T10:00:00Z", content: "Go." },
      {
        id: `${sessionId}-2`,
        type: "gemini",
        timestamp: "2026-09-01T10:00:05Z",
        content: "Done.",
        model: "gemini-2.5-pro",
        tokens: { input, output: 5 },
      },
    );
  const sessions = await sessionsIn({
    "shop/.project_root": "/w/shop\n",
    "shop/chats/session-2026-09-01-aaaa.jsonl": chat("aaaa-1111", 1000),
    "shop/chats/aaaa-1111/bbbb.jsonl": chat("bbbb", 200),
  });
  expect(sessions).toMatchObject([
    { requests: 2, recorded: { inputTokens: 1200 }, source: expect.stringContaining("session-") },
  ]);
  expect(sessions[0].name).toContain("shop");
});

test("pi's messages in one document are read with their usage and tool results", async () => {
  const reply = (input, content, timestamp) => ({
    role: "assistant",
    model: "glm-4.7",
    stopReason: "stop",
    usage: { input, output: 9 },
    content,
    timestamp,
  });
  const messages = [
    reply(
      500,
      [
        {
          type: "toolCall",
          id: "c",
          name: "edit",
          arguments: { path: "a", edits: [{ oldText: "def total(lines):", newText: "x" }] },
        },
      ],
      1780000000000,
    ),
    { role: "toolResult", toolCallId: "c", content: [{ type: "text", text: "ok" }] },
    reply(600, [{ type: "text", text: "Done." }], 1780000001000),
  ];
  expect(await sessionsIn({ "t.json": JSON.stringify({ prompt: "Fix it.", messages }) })).toMatchObject([
    { format: "pi", requests: 2, edits: 1, recorded: { inputTokens: 1100, outputTokens: 18 } },
  ]);
});
