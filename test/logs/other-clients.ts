import { at } from "../analysis/synthetic-logs.ts";

/** Each reply has 1,000 fresh tokens, 2,000 read, 500 written and 50 of output. */
export const piLines = (replies: number, id = "one"): object[] => [
  { type: "session", id, cwd: "/home/ada/shop", timestamp: at(replies) },
  ...Array.from({ length: replies }, (_, index) => ({
    type: "message",
    timestamp: at(10 + index),
    message: {
      role: "assistant",
      model: "claude-haiku-4-5",
      content: [
        { type: "toolCall", id: "c", name: "edit", arguments: { edits: [{ oldText: "a", newText: "b" }] } },
      ],
      usage: { input: 1000, cacheRead: 2000, cacheWrite: 500, output: 50 },
    },
  })),
];

const geminiReply = { id: "m", type: "gemini", timestamp: at(1), model: "gemini-2.5-flash", content: "" };
const tokens = { input: 3000, cached: 1000, output: 40, thoughts: 60 };

export const GEMINI_LINES = [
  { sessionId: "s", projectHash: "0123456789" },
  geminiReply,
  { $set: { lastUpdated: at(2) } },
  { ...geminiReply, tokens },
  { ...geminiReply, tokens, content: "Done." },
];

/** The running total after this many requests, each of 150,000 tokens. */
export const copilotShutdown = (count: number): object => ({
  type: "session.shutdown",
  timestamp: at(count),
  data: {
    modelMetrics: {
      "claude-sonnet-4.5": {
        requests: { count },
        usage: { inputTokens: 150_000 * count, cacheReadTokens: 100_000 * count, outputTokens: 100 * count },
      },
    },
  },
});
