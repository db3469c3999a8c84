import fc from "fast-check";
import { expect, test } from "vitest";
import { withoutThinking } from "../../src/conversation/thinking.ts";

test.each([
  ["<think>500?</think>15", "15"],
  ["500?</think>15", "15"],
  ["<think>it may be 500", ""],
  ["15\n<think>or 500", "15"],
  ["<THINKING>\na\n</THINKING>\n\n15", "15"],
  ["<think>a</think>1<think>b</think>5", "15"],
  ["<think>```python\nx = 1\n</think>\n15", "15"],
  ["```python\nx = 1\n```\n</think>\n15", "15"],
  ["<think>I must strip `</think>` here</think>15", "15"],
  ["<think>a</think>\n    def f(self): ...", "    def f(self): ..."],
])("thinking is dropped from %j", (reply, spoken) => {
  expect(withoutThinking(reply)).toBe(spoken);
});

test.each([
  "```python\ntext = re.sub(r'<think>.*</think>', '', text)\n```",
  "~~~\n</think>\n~~~",
  "It strips `<think>` and `</think>`.",
  'TAG = "</think>"',
  "It drops <think> blocks.",
])("a tag that is text stays in %j", (reply) => {
  expect(withoutThinking(reply)).toBe(reply);
});

test("no thought survives, whatever it holds", () => {
  fc.assert(
    fc.property(fc.string(), (thought) => withoutThinking(`<think>${thought}\n</think>15`) === "15"),
    { seed: 1 },
  );
});
