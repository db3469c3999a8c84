import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { cacheOutlook } from "../../../src/accounting/cache/outlook.ts";
import { findCacheRules } from "../../../src/accounting/cache/rules.ts";
import { countExchanges } from "../../../src/accounting/count-exchanges.ts";
import { charge } from "../../../src/accounting/prices/charge.ts";
import { loadPriceBook } from "../../../src/accounting/prices/price-book.ts";
import { messageTokens, requestTokens, sharedIds } from "../../../src/conversation/chat-tokens.ts";
import type { Message } from "../../../src/conversation/messages.ts";
import { loadTokenizer } from "../../../src/conversation/tokenizer.ts";

const tokenizer = await loadTokenizer("o200k_base");
const { typed: card } = await loadPriceBook();

/** A message of exactly `tokens` tokens, framing included. A request adds 3 more. */
const text = (word: string, tokens: number, role: Message["role"] = "user"): Message => ({
  role,
  content: ` ${word}`.repeat(tokens - 4),
});
const system = (tokens: number) => text("rule", tokens, "system");
const reply = (tokens: number) => text("done", tokens, "assistant");

function billRequests(requests, price, tokenizer, minPrefixTokens?: number) {
  const count = countExchanges([price], tokenizer, minPrefixTokens);
  return requests.map(
    ({ model, messages, atSeconds }) => count({ model, kept: 0, added: messages }, atSeconds, 0).bills[0],
  );
}

const idsOf = (messages: Message[]) =>
  [...messages, { role: "assistant", content: "" }]
    .flatMap((each) => [...messageTokens(each, tokenizer)])
    .slice(0, -1);

function bill(name: string, requests: Message[][], gapSeconds = 30, minPrefixTokens?: number) {
  const timed = requests.map((messages, index) => ({
    model: "m",
    messages,
    outputTokens: 0,
    atSeconds: index * gapSeconds,
  }));
  return billRequests(timed, card(name), tokenizer, minPrefixTokens);
}
const reads = (...args: Parameters<typeof bill>) => bill(...args).map((each) => each.cacheReadTokens);
const writes = (...args: Parameters<typeof bill>) => bill(...args).map((each) => each.cacheWriteTokens);
const microUsd = (...args: Parameters<typeof bill>) =>
  Number(
    bill(...args)
      .reduce((sum, each) => sum + each.withCacheUsd * 1e6, 0)
      .toFixed(4),
  );

/** Two requests that share `tokens`: the system message and the 3 tokens that open the user's. */
const sharing = (tokens: number) => [
  [system(tokens - 3), text("red", 100)],
  [system(tokens - 3), text("blue", 100)],
];
/** A request of `tokens` + 3, then the same with 200 more. */
const growing = (tokens: number) => [
  [text("red", tokens)],
  [text("red", tokens), reply(100), text("blue", 100)],
];

describe("prefix caches", () => {
  it.each([
    ["gpt-4o-mini", 1024, 1151, 1024, 300],
    ["gpt-4o-mini:24h", 1024, 1152, 1152, 86_400],
    ["gemini-2.5-flash", 2048, 2049, 2049, 300],
    ["gemini-3.5-flash-lite", 4096, 4100, 4100, 300],
    ["groq/openai/gpt-oss-120b", 1024, 1030, 1030, 7200],
    ["deepseek-chat", 64, 191, 128, 3600],
  ])(
    "%s reads from %i tokens on, in its steps, until it expires",
    (name, minimum, longer, stepped, lifetime) => {
      expect(reads(name, sharing(minimum - 1))).toEqual([0, 0]);
      expect(reads(name, sharing(minimum))).toEqual([0, minimum]);
      expect(reads(name, sharing(longer))).toEqual([0, stepped]);
      expect(reads(name, sharing(minimum), lifetime - 1)).toEqual([0, minimum]);
      expect(reads(name, sharing(minimum), lifetime)).toEqual([0, 0]);
      expect(writes(name, sharing(minimum))).toEqual([0, 0]);
    },
  );

  it("bills the cached part at the read rate and the rest in full", () => {
    // Two requests of 1,124: (1,124 + 100) × 0.15 + 1,024 × 0.075
    expect(microUsd("gpt-4o-mini", sharing(1024))).toBe(260.4);
  });

  it("reads a rewritten history up to the first changed token, even inside a message", () => {
    const changed: Message = { role: "user", content: `${" red".repeat(500)} blue` };
    const requests = [
      [system(3000), text("red", 1000)],
      [system(3000), changed],
    ];
    expect(reads("gemini-2.5-flash", requests)).toEqual([0, 3000 + 3 + 500]);
  });

  it("matches any unexpired earlier request, and renews only what was shared", () => {
    const [long, other] = [
      [system(2048), text("red", 1024)],
      [system(2048), text("blue", 100)],
    ];
    expect(reads("gpt-4o-mini", [long, other, long], 100)).toEqual([0, 2048, 3072]);
    expect(reads("gpt-4o-mini", [long, other, long], 200)).toEqual([0, 2048, 2048]);
  });

  it("agrees with comparing each request to every unexpired earlier one", () => {
    const message = fc.record({
      role: fc.constantFrom<Message["role"]>("user", "assistant"),
      content: fc.constantFrom("", "a", "a b", "a b c", "b"),
    });
    const request = fc.array(message, { minLength: 1, maxLength: 4 });
    const property = fc.property(fc.array(request, { maxLength: 12 }), (requests) => {
      const expected = requests.map((messages, index) =>
        requests
          .slice(Math.max(0, index - 2), index)
          .reduce((most, earlier) => Math.max(most, sharedIds(idsOf(earlier), idsOf(messages))), 0),
      );
      expect(reads("gemini-2.5-flash", requests, 100, 0)).toEqual(expected);
    });
    fc.assert(property, { seed: 1, numRuns: 300 });
  });
});

describe("breakpoint caches", () => {
  it.each([
    ["claude-haiku-4.5", 4096, 300],
    ["claude-haiku-4.5:1h", 4096, 3600],
    ["claude-sonnet-4-5", 1024, 300],
    ["claude-opus-4-7", 2048, 300],
    ["claude-opus-5", 512, 300],
    ["gpt-5.6", 1024, 1800],
  ])("%s stores from %i tokens on, until it expires", (name, minimum, lifetime) => {
    expect(writes(name, growing(minimum - 1))).toEqual([0, minimum + 199]);
    expect(reads(name, growing(minimum - 1))).toEqual([0, 0]);
    expect(writes(name, growing(minimum))).toEqual([minimum, 200]);
    expect(reads(name, growing(minimum), lifetime - 1)).toEqual([0, minimum]);
    expect(writes(name, growing(minimum), lifetime)).toEqual([minimum, minimum + 200]);
  });

  it("charges 1.25× for a five-minute write and 2× for a one-hour write", () => {
    // 5,200 written, 5,000 read at 0.1, and twice 3 fresh
    expect(microUsd("claude-haiku-4.5", growing(5000))).toBe(5200 * 1.25 + 500 + 6);
    expect(microUsd("claude-haiku-4.5:1h", growing(5000))).toBe(5200 * 2 + 500 + 6);
  });

  it("costs more with the cache than without when every entry expires unread", () => {
    const [first] = bill("claude-haiku-4.5", growing(5000), 600);
    expect(first?.noCacheUsd).toBeCloseTo(5003e-6, 12);
    expect(first?.withCacheUsd).toBeCloseTo(6253e-6, 12);
  });

  it("keeps the fixed prefix alive, and falls back to it when history is rewritten", () => {
    const start = [system(5000), text("red", 1000)];
    const longer = [...start, reply(100), text("blue", 100)];
    const rewritten = [system(5000), text("red", 900), reply(100), text("green", 100)];
    expect(reads("claude-haiku-4.5", [start, longer, rewritten], 200)).toEqual([0, 6000, 5000]);
    expect(writes("claude-haiku-4.5", [start, longer, rewritten], 200)).toEqual([6000, 200, 1100]);
  });

  it("reads up to the previous rewrite, however far behind the next one that lies", () => {
    const turns = (word: string) => Array.from({ length: 30 }, () => text(word, 10));
    const start = [system(5000), text("red", 1000)];
    const requests = [
      start,
      [...start, ...turns("blue")],
      [...start, ...turns("gone"), ...turns("blue")],
      [...start, ...turns("gone"), ...turns("gone")],
    ];
    expect(reads("claude-haiku-4.5", requests)).toEqual([0, 6000, 6000, 6000]);
  });

  it.each([
    ["claude-haiku-4.5", 19, 5000],
    ["claude-haiku-4.5", 20, 0],
    ["gpt-5.6", 20, 5000],
  ])("%s, with an entry %i blocks behind the nearest breakpoint, reads %i", (name, distance, expected) => {
    const shared = [system(10), text("red", 4990), ...Array.from({ length: distance }, () => reply(10))];
    const requests = [shared.slice(0, 2), [...shared, text("blue", 10)], [...shared, text("green", 10)]];
    expect(reads(name, requests)).toEqual([0, 5000, expected]);
  });
});

describe("any cache", () => {
  it("prices the whole of a request at the tier that its input reaches", () => {
    const usage = { cacheReadTokens: 100_000, cacheWriteTokens: 50_000, outputTokens: 1000 };
    const sonnet = card("claude-sonnet-4-5");
    expect(charge({ ...usage, inputTokens: 200_000 }, sonnet).withCacheUsd).toBeCloseTo(
      0.15 + 0.03 + 0.1875 + 0.015,
      12,
    );
    expect(charge({ ...usage, inputTokens: 200_001 }, sonnet).withCacheUsd).toBeCloseTo(
      0.300006 + 0.06 + 0.375 + 0.0225,
      12,
    );
  });

  it("reproduces a published run's dollars", () => {
    const usage = { inputTokens: 14_697, cacheReadTokens: 9830, cacheWriteTokens: 0, outputTokens: 171 };
    const { noCacheUsd, withCacheUsd } = charge(usage, card("gpt-4o-mini"));
    expect([noCacheUsd.toFixed(6), withCacheUsd.toFixed(6)]).toEqual(["0.002307", "0.001570"]);
  });

  it("bills 100 of 1,000 prompt tokens in full when 900 are cached", () => {
    const usage = { inputTokens: 1000, cacheReadTokens: 900, cacheWriteTokens: 0, outputTokens: 0 };
    expect(charge(usage, card("gpt-4o-mini")).freshUsd).toBeCloseTo(100 * 0.15e-6, 15);
  });

  it("finds that the same pruning saves money on gpt-4o-mini and costs more on Claude Haiku", () => {
    const first = [system(5120), text("red", 4096), reply(128), text("blue", 1920)];
    const kept = [first, [...first, reply(128), text("green", 128)]];
    const pruned = [
      first,
      [system(5120), text("gone", 128), ...first.slice(2), reply(128), text("green", 128)],
    ];
    // Kept: 11,264 read, 259 fresh. Pruned: 5,120 read, 2,435 fresh.
    expect(microUsd("gpt-4o-mini", pruned) - microUsd("gpt-4o-mini", kept)).toBeCloseTo(749.25 - 883.65, 3);
    // Kept: 11,264 read, 256 written. Pruned: nothing stored ends before the change, so all 7,552 are written.
    expect(microUsd("claude-haiku-4.5", pruned) - microUsd("claude-haiku-4.5", kept)).toBeCloseTo(
      9440 - 1446.4,
      3,
    );
  });

  it("lets a given minimum replace the provider's", () => {
    expect(reads("claude-haiku-4.5", growing(300), 30, 256)).toEqual([0, 300]);
    expect(reads("gpt-4o-mini", sharing(2000), 30, 2001)).toEqual([0, 0]);
  });

  it("keeps each model's cache apart", () => {
    const messages = [text("red", 2048)];
    const requests = ["a", "b", "a"].map((model) => ({ model, messages, outputTokens: 0, atSeconds: 0 }));
    const bills = billRequests(requests, card("gpt-4o-mini"), tokenizer);
    expect(bills.map((each) => each.cacheReadTokens)).toEqual([0, 0, 2048]);
    expect(bills[0]?.inputTokens).toBe(requestTokens(messages, tokenizer));
  });

  it("prices a model with no known rules without cache", () => {
    const [, second] = bill("groq/llama-3.1-8b-instant", growing(5000));
    expect(second?.cacheReadTokens).toBe(0);
    expect(second?.withCacheUsd).toBe(second?.noCacheUsd);
    expect(cacheOutlook(card("groq/llama-3.1-8b-instant"), 1)).toMatchObject({
      readFactor: 1,
      writeFactor: 1,
    });
  });

  it("tells a strategy the rates and whether the cache has expired", () => {
    const outlook = { readFactor: 0.1, writeFactor: 1.25, minPrefixTokens: 4096, expired: false };
    expect(cacheOutlook(card("claude-haiku-4.5"), 299)).toEqual(outlook);
    expect(cacheOutlook(card("claude-haiku-4.5"), 300, 10)).toEqual({
      ...outlook,
      minPrefixTokens: 10,
      expired: true,
    });
  });
});

it("looks back over a run of parallel tool results as over one block", () => {
  const readAfter = (role: Message["role"]) => {
    const count = countExchanges([card("claude-sonnet-4-5")], tokenizer);
    const send = (added: Message[]) =>
      count(
        {
          model: "m",
          kept: 0,
          added,
          caching: { breakpoints: [{ messages: added.length, lastsAnHour: false }] },
        },
        0,
        0,
      ).bills[0];
    send([system(2000)]);
    return send([system(2000), reply(10), ...Array.from({ length: 30 }, () => text("ok", 10, role))])
      .cacheReadTokens;
  };
  expect([readAfter("tool"), readAfter("user")]).toEqual([2000, 0]);
});

it("gives Gemini 4 its minimum", () => {
  expect(findCacheRules("google", "gemini-4-argon")?.rules.minPrefixTokens).toBe(4096);
});
