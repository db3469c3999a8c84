import fc from "fast-check";
import { getEncoding } from "js-tiktoken";
import { describe, expect, test } from "vitest";
import { countExchanges } from "../../src/accounting/count-exchanges.ts";
import { requestTokens } from "../../src/conversation/chat-tokens.ts";
import { ENCODINGS } from "../../src/conversation/encodings.ts";
import type { Message } from "../../src/conversation/messages.ts";
import { loadTokenizer } from "../../src/conversation/tokenizer.ts";

const tokenizer = await loadTokenizer("o200k_base");
const fragments = fc.constantFrom(
  " ",
  "\n",
  "\t",
  "\r\n",
  "'s",
  "'LL",
  "aaaa",
  "Foo",
  "123456",
  "é",
  "中文",
  "😀",
  "\ud800",
  "\uFFFD",
  "==",
  "/",
);
const text = fc
  .array(fc.oneof(fragments, fc.string(), fc.string({ unit: "binary", maxLength: 4 })), { maxLength: 30 })
  .map((parts) => parts.join("").replace(/[\uFEFF\u0085]/g, ""));

describe("the tokenizer", () => {
  test.each(ENCODINGS)("gives js-tiktoken's ids with %s", async (encoding) => {
    const [ours, peer] = [await loadTokenizer(encoding), getEncoding(encoding)];
    fc.assert(
      fc.property(text, (sample) => {
        const expected = peer.encode(sample, [], []);
        expect(ours.encode(sample)).toEqual(expected);
        expect(ours.count(sample)).toBe(expected.length);
      }),
      { seed: 1, numRuns: 200 },
    );
  });

  test("counts a special token as plain text", () => {
    expect(tokenizer.count("<|endoftext|>")).toBe(7);
  });

  test("counts a line of 100,000 letters", () => {
    expect(tokenizer.count("a".repeat(100_000))).toBe(12_500);
  });
});

function sharedPrefixTokens(first: Message[], next: Message[], tokenizer) {
  const count = countExchanges([], tokenizer);
  return [first, next].map((added) => count({ kept: 0, added }, 0, 0))[1].sharedTokens;
}

describe("chat framing", () => {
  const user = (content: string): Message => ({ role: "user", content });
  const first: Message[] = [{ role: "system", content: "Be brief." }, user("one two three")];

  test("adds 3 and the role to each message, and 3 to the request", () => {
    expect(requestTokens(first, tokenizer)).toBe(4 + 3 + (4 + 3) + 3);
  });

  test("finds all of a request in the one that continues it", () => {
    const next: Message[] = [...first, { role: "assistant", content: "four" }, user("five")];
    expect(sharedPrefixTokens(first, next, tokenizer)).toBe(17);
  });

  test("stops at the first token that differs, inside a message too", () => {
    expect(sharedPrefixTokens(first, [first[0], user("one two four")], tokenizer)).toBe(7 + 3 + 2);
  });

  test("tells the same content apart by role", () => {
    expect(sharedPrefixTokens([user("hi")], [{ role: "system", content: "hi" }], tokenizer)).toBe(1);
  });

  test("gives a prefix that is symmetric and within both requests", () => {
    const request = fc.array(fc.constantFrom("a", "a b", "a b c", "").map(user), { maxLength: 4 });
    fc.assert(
      fc.property(request, request, (a, b) => {
        const shared = sharedPrefixTokens(a, b, tokenizer);
        expect(shared).toBe(sharedPrefixTokens(b, a, tokenizer));
        expect(shared).toBeLessThanOrEqual(
          Math.min(requestTokens(a, tokenizer), requestTokens(b, tokenizer)),
        );
      }),
      { seed: 1 },
    );
  });
});
