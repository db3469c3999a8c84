import { expect } from "vitest";

/** Tool results since the task, in a Chat Completions request. */
export const resultsInStep = (messages) =>
  messages.slice(messages.findLastIndex(({ role }) => role === "user")).filter(({ role }) => role === "tool");

/** Plays a model on the quiz: it lists and greps, reads the value's file, then answers from what it read. */
export function quizModel({ messages, body }) {
  if (!body.tools) return "A record.";
  const task = messages.findLast(({ role, content }) => role === "user" && content.includes("What is"));
  const name = [...task.content.matchAll(/What is (\w+)/g)].at(-1)[1];
  const last = messages.at(-1);
  if (last.role !== "tool")
    return {
      calls: [
        ["list", {}],
        ["grep", { pattern: name }],
      ],
    };
  if (last.content.includes(":1:")) return { calls: [["read", { path: `${name.toLowerCase()}.py` }]] };
  return `ANSWER: ${/= (\d+)/.exec(last.content)?.[1]}`;
}

/** What every provider asks of a conversation: the user speaks first, and each call is followed by its result. */
export function expectValid(messages) {
  expect(messages.find(({ role }) => role !== "system").role).toBe("user");
  let open = [];
  for (const { role, tool_calls = [], tool_call_id } of messages) {
    if (role === "tool") expect(tool_call_id).toBe(open.shift());
    else {
      expect(open).toEqual([]);
      open = tool_calls.map(({ id }) => id);
    }
  }
  expect(open).toEqual([]);
}
