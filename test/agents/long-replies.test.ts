import fc from "fast-check";
import { expect, test } from "vitest";
import { patterns } from "../../scripts/reply-arbitrary.ts";
import { READERS, replyOf } from "../../scripts/reply-patterns.ts";
import { callsInText } from "../../src/conversation/text-calls.ts";
import { withoutThinking } from "../../src/conversation/thinking.ts";
import { readLiteral } from "../../src/scenarios/answers/literal.ts";
import { edited, fence } from "./one-shot/edits/edited.ts";

test("no long run or deep nesting makes a reader fail without a message", async () => {
  await fc.assert(
    fc.asyncProperty(patterns, async (pattern) => {
      await READERS[pattern.reader].read(replyOf(pattern, 1000));
    }),
    { seed: 1, numRuns: 40 },
  );
});

test("what follows a long run is still read", () => {
  const tools = [{ name: "list", description: "", parameters: {} }];
  fc.assert(
    fc.property(
      fc.constantFrom(..."`~<[( \n\\a"),
      fc.integer({ min: 1, max: 50_000 }),
      (character, count) => {
        const run = character.repeat(count);
        expect(withoutThinking(`<think>${run}\n</think>7`)).toBe("7");
        expect(callsInText(`${run}\n{"name":"list"}`, tools).calls).toHaveLength(1);
      },
    ),
    { seed: 1, numRuns: 30 },
  );
});

test("a literal is read to a depth of 40, and no deeper", () => {
  const nested = (depth: number) => readLiteral(`${"[".repeat(depth)}7${"]".repeat(depth)}`, 0)?.end;
  expect([nested(40), nested(100_000)]).toEqual([81, undefined]);
});

test.each([
  ["x = 1\n".repeat(2000), /too many statements/],
  ["x = 1\n".repeat(20_000), /over 100,000 characters of new code/],
  [`x = 1\n${" \n".repeat(2000)}x = 2`, /over 2,000 blanks/],
  [`def f():\n x\n${" # c\n".repeat(900)}`, /repeats itself/],
  [Array.from({ length: 51 }, (_, n) => `import m${n}`).join("\n"), /over 50 imports/],
])("block %# is refused with the limit that it passes", async (code, reason) => {
  expect(await edited({ "a.py": "x = 0\n" }, fence(code), "a.py")).toMatch(reason);
});

test("a block may copy out a file that is longer than those limits", async () => {
  const text = Array.from({ length: 1100 }, (_, n) => `X${n} = "é😀"\n`).join("");
  const given = text.replace("X1099 = ", "X1099 = 2 * ");
  expect(await edited({ "a.py": text }, fence(given), "a.py")).toEqual({ "a.py": given });
});
