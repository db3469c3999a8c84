import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { parseSince } from "../../src/analysis/options.ts";
import {
  analyzeFiles,
  analyzeOne,
  at,
  claudeLines,
  codexLines,
  pluginPath,
  type Round,
  steadyRounds,
  words,
} from "./synthetic-logs.ts";

const COMPACTION = { type: "system", subtype: "compact_boundary" };
const simulatedReads = async (rounds: Round[]) =>
  (await analyzeOne(claudeLines(rounds))).session.simulated.cacheReadTokens;

describe("what it cost", () => {
  it("prices a one-hour write at 2× and a five-minute write at 1.25×, also under --price", async () => {
    const usd = async (hour: boolean, price?: string[]) =>
      (await analyzeOne(claudeLines([{ input: 100_000, output: 0, hour }]), { price })).session.recordedUsd;
    expect(await usd(true)).toBeCloseTo(1, 12);
    expect(await usd(false)).toBeCloseTo(0.625, 12);
    expect(await usd(true, ["claude-haiku-4.5"])).toBeCloseTo(0.2, 12);
  });

  it("gives an unknown model tokens and its family's cache, but never $0", async () => {
    const rounds = steadyRounds(2).map((round) => ({ ...round, model: "claude-unreleased-9" }));
    const { session, notes } = await analyzeOne(claudeLines(rounds));
    expect(session).toMatchObject({ recordedUsd: null, whatIf: [], simulated: { cacheReadTokens: 10_001 } });
    expect(notes.join(" ")).toContain("No price is known for claude-unreleased-9");
    const priced = await analyzeOne(claudeLines(rounds), { price: ["claude-haiku-4.5"] });
    expect(priced.simulatorError?.inputBillPct).toBeCloseTo(0, 9);
  });

  it("flags an output count far below the reply's own text, and leaves it as recorded", async () => {
    const { session } = await analyzeOne(
      claudeLines([
        { input: 5000, output: 3, reply: words(99) },
        { input: 5200, output: 90, reply: words(99) },
      ]),
    );
    expect(session.recorded?.outputTokens).toBe(93);
    expect(session.placeholderOutputs).toMatchObject({ requests: 1, tokens: 97 });
  });

  it("takes a reply's whole output from a copy, where the first file was cut during it", async () => {
    const rounds = (output: number) => [{ input: 5000, output, reply: words(99) }];
    const cut = await analyzeFiles({
      a: claudeLines(rounds(2)),
      b: claudeLines(rounds(900)),
      c: claudeLines(rounds(900)),
    });
    const whole = await analyzeOne(claudeLines(rounds(900)));
    expect(cut).toMatchObject({ requests: 1, recorded: { outputTokens: 900 } });
    expect(cut.sessions[0].placeholderOutputs.requests).toBe(0);
    expect(cut.recorded?.withCacheUsd).toBeCloseTo((5000 * 6.25 + 900 * 25) / 1e6, 12);
    expect(cut.whatIf[0].usd).toBeCloseTo(whole.whatIf[0].usd, 12);
  });

  it("counts a message array's tools and system prompt, and reads Anthropic's tool parts as tool output", async () => {
    const messages = [
      { role: "user", content: "go" },
      { role: "assistant", content: [{ type: "tool_use", id: "1", name: "read", input: {} }] },
      { role: "user", content: [{ type: "tool_result", tool_use_id: "1", content: words(1000) }] },
      { role: "assistant", content: "done" },
    ];
    const bare = await analyzeOne(JSON.stringify(messages));
    expect(bare.dearestOutputs[0]).toMatchObject({ tool: "read", tokens: 1004 });
    for (const prefix of [{ system: words(500) }, { tools: [{ description: words(500) }] }]) {
      const { session } = await analyzeOne(JSON.stringify({ ...prefix, messages }));
      expect(session.simulated.inputTokens - bare.session.simulated.inputTokens).toBeGreaterThan(2 * 500);
    }
  });

  it("states the cache lifetime that it simulates for Codex", async () => {
    expect((await analyzeOne(codexLines(steadyRounds(2)))).prices[0]).toContain("10 min (lifetime assumed)");
  });

  it("counts only requests from --since on, with the cache as the earlier ones left it", async () => {
    const { session } = await analyzeOne(claudeLines(steadyRounds(3)), { since: at(15) });
    expect(session).toMatchObject({ requests: 1, simulated: { cacheReadTokens: 12_003 } });
  });

  it("reads --since as a date, a time or an age, and refuses the rest", () => {
    expect(parseSince("2026-06-01")).toBe(new Date(2026, 5, 1).getTime());
    for (const time of ["09:00Z", "10:00+01:00", "09:00:00.000Z"])
      expect(parseSince(`2026-06-01T${time}`)).toBe(Date.UTC(2026, 5, 1, 9));
    expect(parseSince("2d", 3 * 86_400_000)).toBe(86_400_000);
    for (const text of ["2026-02-30", "01/02/2026", "soon"])
      expect(() => parseSince(text)).toThrow("Give a date");
  });
});

describe("where the money went", () => {
  it("charges an output for every request that carried it", async () => {
    const { dearestOutputs, spending } = await analyzeOne(claudeLines(steadyRounds(4)));
    expect(dearestOutputs[0]).toMatchObject({ tool: "Read", turn: 1, tokens: 2000, requests: 3 });
    // Written once at 6.25, then read twice at 0.50; the prefix is read three times.
    expect(dearestOutputs[0].usd).toBeCloseTo((2000 * 7.25) / 1e6, 12);
    expect(spending.find(({ kind }) => kind === "prefix")?.usd).toBeCloseTo((10_000 * 7.75) / 1e6, 12);
  });

  it("gives each cache break its turn, cause and cost", async () => {
    const { session } = await analyzeOne(
      claudeLines([
        { input: 20_000, seconds: 0 },
        { input: 21_000, seconds: 400 },
        { input: 22_000, seconds: 410, read: 21_000 },
        { input: 23_000, seconds: 420, read: 5000 },
        { input: 24_000, seconds: 430, model: "claude-opus-4-5" },
        { input: 21_000, seconds: 440, model: "claude-opus-4-5", read: 15_000, before: [COMPACTION] },
      ]),
    );
    expect(session.cacheBreaks.map(({ turn, cause, tokens }) => [turn, cause, tokens])).toEqual([
      [2, "expired", 20_000],
      [4, "unexplained", 17_000],
      [5, "model changed", 23_000],
      [6, "compacted", 6000],
    ]);
    expect(session.cacheBreaks[0].usd).toBeCloseTo((20_000 * (6.25 - 0.5)) / 1e6, 12);
  });
});

describe("the simulation", () => {
  it("expires the cache after the lifetime that the client asked for", async () => {
    const rounds = (hour: boolean) => [
      { input: 9000, hour },
      { input: 9500, seconds: 600, hour },
    ];
    expect([await simulatedReads(rounds(false)), await simulatedReads(rounds(true))]).toEqual([0, 9000]);
  });

  it("keeps only the fixed prefix over a compaction, a restart or cleared output, and nothing over a change of model", async () => {
    const start = steadyRounds(2);
    const afterStart = async (round: Round) => (await simulatedReads([...start, round])) - 10_001;
    const resume = { type: "attachment", attachment: { hookName: "SessionStart:resume" } };
    expect(await afterStart({ input: 15_000 })).toBe(12_003);
    expect(await afterStart({ input: 11_000, before: [COMPACTION] })).toBe(10_000);
    expect(await afterStart({ input: 15_000, before: [resume] })).toBe(10_000);
    expect(await afterStart({ input: 11_500 })).toBe(10_000);
    expect(await afterStart({ input: 15_000, model: "claude-opus-4-5" })).toBe(0);
  });

  it("falls back to the user's previous message when a model drops its thinking", async () => {
    const rounds = [
      { input: 9000 },
      { input: 9500, task: "more" },
      { input: 12_000 },
      { input: 10_000, task: "next" },
    ];
    const reads = await simulatedReads(rounds.map((round) => ({ ...round, model: "claude-sonnet-4-5" })));
    expect(reads).toBe(9000 + 9500 + 9500);
  });

  it("takes a request that halves, or is too small for the text so far, for an unmarked compaction", async () => {
    const cause = async (first: Round, input: number) =>
      (await analyzeOne(claudeLines([first, { input }]))).cacheBreaks[0];
    expect(await cause({ input: 20_000 }, 9000)).toMatchObject({ cause: "compacted", detail: "" });
    expect(await cause({ input: 6000, result: words(30_000) }, 5000)).toMatchObject({
      cause: "compacted",
      detail: "",
    });
    expect(await cause({ input: 6000 }, 5000)).toMatchObject({ cause: "compacted", detail: "in part" });
  });

  it("allows for the misses of OpenAI's best-effort cache in Codex logs", async () => {
    const { session } = await analyzeOne(codexLines([{ input: 12_900 }, { input: 14_000, seconds: 400 }]));
    expect(session.simulated.cacheReadTokens).toBe(12_800 * 0.975);
  });

  it("matches recorded input sizes, simulates without cached counts, gives a part that changes nothing the recorded bill, and accounts for every dollar, on any log", async () => {
    const round = fc.record({
      input: fc.integer({ min: 1, max: 30_000 }),
      readShare: fc.double({ min: 0, max: 1, noNaN: true }),
      seconds: fc.nat(2000),
      task: fc.constantFrom(undefined, "next"),
      result: fc.constantFrom("", words(3000)),
      model: fc.constantFrom("claude-opus-4-6", "claude-haiku-4-5"),
    });
    const property = fc.asyncProperty(
      fc.array(round, { minLength: 1, maxLength: 10 }),
      fc.boolean(),
      async (rounds, isCodex) => {
        const lines = isCodex ? codexLines : claudeLines;
        // mask:1000 goes through the whole rewrite, and changes nothing.
        const options = { strategy: ["mask:1000", "mask:1"] };
        const shown = await analyzeOne(
          lines(rounds.map((each) => ({ ...each, read: Math.floor(each.input * each.readShare) }))),
          options,
        );
        const { session, spending } = shown;
        expect(session.simulated.inputTokens).toBe(session.recorded?.inputTokens);
        expect(session.whatIf[0]).toMatchObject({
          inputTokens: session.simulated.inputTokens,
          usd: expect.closeTo(session.recordedUsd ?? 0, 9),
          blindEdits: 0,
        });
        expect(spending.reduce((sum, { usd }) => sum + usd, 0)).toBeCloseTo(session.recordedUsd ?? 0, 9);
        expect((await analyzeOne(lines(rounds), options)).session).toMatchObject({
          simulated: session.simulated,
        });
      },
    );
    await fc.assert(property, { seed: 2, numRuns: 60 });
  });
});

describe("what-ifs", () => {
  const long = claudeLines(steadyRounds(60));

  it("scales what masking saves by the provider's tokenizer", async () => {
    const { session } = await analyzeOne(claudeLines(steadyRounds(3, 2000, 1.5)), {
      strategy: ["full", "mask:1"],
    });
    // Only the third request changes: 2,000 local tokens give way to a placeholder of 4.
    expect(session.whatIf[0].inputTokens - session.whatIf[1].inputTokens).toBe((2000 - 4) * 1.5);
  });

  it("charges a summary's input, and its output at the stated size", async () => {
    const usd = async (summaryTokens: number) =>
      (await analyzeOne(claudeLines(steadyRounds(2)), { strategy: ["summary:1000"], summaryTokens }))
        .whatIf[0];
    const [short, longer] = [await usd(100), await usd(1100)];
    expect(short.helperCalls).toBe(1);
    expect(short.inputTokens).toBeGreaterThan(10_001 + 2000 + 10_100);
    // 1,000 more tokens generated at 25, then written to the cache at 6.25.
    expect(longer.usd - short.usd).toBeCloseTo((1000 * 31.25) / 1e6, 9);
  });

  it("takes a part, a recipe, a preset or a plug-in alike", async () => {
    const strategy = ["cache-aware:4", "history=cache-aware:4", "cache-aware", pluginPath('"cache-aware:4"')];
    const { whatIf } = await analyzeOne(long, { strategy });
    expect(whatIf.map((each) => each.strategy)).toEqual(strategy);
    expect(new Set(whatIf.map(({ usd }) => usd)).size).toBe(1);
  });

  it("does not break the cache where a plug-in writes an old turn again in the same words", async () => {
    const cut =
      "{ ...turn, entries: turn.entries.map((entry) => ({ ...entry, result: entry.result?.slice(0, 400) })) }";
    const strategy = ["true", "at === history.length - 1"].map((isCut) =>
      pluginPath(`({ history }) => history.map((turn, at) => (${isCut} ? ${cut} : turn))`),
    );
    const [always, once] = (await analyzeOne(claudeLines(steadyRounds(8)), { strategy })).whatIf;
    expect(always.usd).toBeCloseTo(once.usd, 9);
  });

  it("judges by what a strategy did whether it kept the conversation", async () => {
    const edit = (change: string) =>
      pluginPath(`({ history }) => history.map((turn) => ({ ...turn, entries: ${change} }))`);
    const expected = {
      "mask:2": true,
      "summary:5000": true,
      "memory:100": true,
      [edit('turn.entries.map((entry) => ({ ...entry, result: "" }))')]: true,
      [edit('turn.entries.filter(({ kind }) => kind !== "tool")')]: false,
      none: false,
      "window:2": false,
      "memory:2": false,
      [edit('turn.entries.filter(({ kind }) => kind !== "reply")')]: false,
      [pluginPath(
        'async ({ history }, { ask }) => { await ask([{ role: "user", content: JSON.stringify(history) }]); return []; }',
      )]: false,
    };
    const { whatIf } = await analyzeOne(claudeLines(steadyRounds(8)), { strategy: Object.keys(expected) });
    expect(Object.fromEntries(whatIf.map((each) => [each.strategy, each.keepsConversation]))).toEqual(
      expected,
    );
  });

  it("recommends the cheapest strategy that keeps the conversation, with the re-reads that would erase its saving", async () => {
    const { recommendation, whatIf } = await analyzeOne(long, { strategy: ["none", "cache-aware:2"] });
    const [none, kept] = whatIf;
    expect(none.usd).toBeLessThan(kept.usd);
    expect(recommendation.strategy).toBe("cache-aware:2");
    expect(kept.reReadsToErase).toBe(Math.ceil(kept.savingUsd / (kept.usd / 60)));
  });

  it("says to change nothing where no strategy is cheaper, or at another price the saving is within the simulator's error", async () => {
    const short = await analyzeOne(claudeLines(steadyRounds(4)));
    expect(short.recommendation).toMatchObject({
      strategy: null,
      text: expect.stringContaining("Change nothing"),
    });
    const neverCached = claudeLines(steadyRounds(60).map((round) => ({ ...round, read: 0 })));
    const { recommendation } = await analyzeOne(neverCached, {
      strategy: ["cache-aware:2"],
      price: ["gpt-5.4"],
    });
    expect(recommendation).toMatchObject({
      strategy: null,
      text: expect.stringContaining("within the simulator's error"),
    });
  });

  it("recommends nothing at a price whose discount on cached input it cannot simulate", async () => {
    const { recommendation, notes } = await analyzeOne(long, { price: ["kimi-k2.5"] });
    expect(recommendation).toMatchObject({
      strategy: null,
      text: expect.stringContaining("rules are unknown"),
    });
    expect(notes.join()).toContain("No cache rules are known for kimi-k2.5");
  });

  it("does not let one log's error vouch for the saving in a log with no usage", async () => {
    const messages = Array.from({ length: 40 }, (_, id) => [
      { role: "assistant", tool_calls: [{ id: `${id}`, function: { name: "read" } }] },
      { role: "tool", tool_call_id: `${id}`, content: words(5000) },
    ]).flat();
    const { whatIf, recommendation } = await analyzeFiles(
      { plain: JSON.stringify(messages), short: claudeLines(steadyRounds(2)) },
      { strategy: ["cache-aware:2"] },
    );
    expect(whatIf[0].savingPct).toBeGreaterThan(10);
    expect(recommendation).toMatchObject({ strategy: null, text: expect.stringContaining("only the 1 log") });
  });

  it("repeats the what-ifs at each further price, and measures the error under the log's own model", async () => {
    const {
      whatIf,
      otherPrices,
      simulatorError: error,
    } = await analyzeOne(long, {
      price: ["gpt-4o-mini", "claude-haiku-4.5"],
      strategy: ["mask:1"],
    });
    expect(otherPrices[0].whatIf[0].usd).toBeGreaterThan(whatIf[0].usd);
    expect(error?.inputBillPct).toBeCloseTo(0, 9);
  });

  it("names a plug-in that fails", async () => {
    const strategy = [pluginPath('() => { throw new Error("boom"); }')];
    await expect(analyzeFiles({ long }, { strategy })).rejects.toThrow(/plugin\.mjs.*boom/);
  });
});
