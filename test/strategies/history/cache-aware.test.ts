import { describe, expect, it } from "vitest";
import type { Turn } from "../../../src/conversation/transcript.ts";
import { cacheAware } from "../../../src/strategies/history/cache-aware.ts";
import type { CacheOutlook } from "../../../src/strategies/types.ts";

const CLAUDE: CacheOutlook = { readFactor: 0.1, writeFactor: 1.25, minPrefixTokens: 0, expired: false };
const tools = {
  count: (text: string) => text.split(" ").length,
  ask: () => Promise.reject(new Error("no calls")),
};

const turnAt = (index: number): Turn => ({
  index,
  entries: [
    { kind: "reply", text: "done" },
    { kind: "tool", name: "read", call: "it", result: "word ".repeat(1000) },
  ],
});

/** The turns at which it rewrote the history, and the history at the end. */
async function fold(turns: number, outlook: (turn: number) => CacheOutlook) {
  const part = cacheAware(4);
  const rewrites: number[] = [];
  let history: readonly Turn[] = [];
  for (let turn = 1; turn <= turns; turn++) {
    const given = [...history, turnAt(turn - 1)];
    history = await part({ turn, history: given, cache: outlook(turn) }, tools);
    if (history.some((kept, index) => kept !== given[index])) rewrites.push(turn);
  }
  return { rewrites, history };
}

describe("cache-aware", () => {
  it("masks once re-reading has cost as much as the rewrite, so more often where reads are dear", async () => {
    // A rewrite loses 3 cached turns. At 0.1 and 1.25 that is 34.5 re-read turns: 1 + 2 + ... + 8.
    expect((await fold(30, () => CLAUDE)).rewrites).toEqual([12, 20, 28]);
    // At 0.75 and 1 it is just over one: 1 + 2.
    expect((await fold(10, () => ({ ...CLAUDE, readFactor: 0.75, writeFactor: 1 }))).rewrites).toEqual([
      6, 8, 10,
    ]);
  });

  it("masks at once when the cache has expired, keeping every reply and the last turns whole", async () => {
    const { rewrites, history } = await fold(7, (turn) => ({ ...CLAUDE, expired: turn === 7 }));
    expect(rewrites).toEqual([7]);
    expect(history.map(({ entries }) => JSON.stringify(entries).includes("word"))).toEqual([
      false,
      false,
      false,
      true,
      true,
      true,
      true,
    ]);
    expect(history.every(({ entries }) => entries[0].kind === "reply")).toBe(true);
  });

  it("waits longer where masking would take the history under the provider's minimum", async () => {
    expect((await fold(20, () => ({ ...CLAUDE, minPrefixTokens: 8000 }))).rewrites).toEqual([18]);
  });
});
