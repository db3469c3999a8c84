import { basename } from "node:path";
import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { requestTokens } from "../../src/conversation/chat-tokens.ts";
import { loadTokenizer } from "../../src/conversation/tokenizer.ts";
import {
  analyzeFiles,
  analyzeOne,
  at,
  claudeLines,
  codexLines,
  jsonl,
  steadyRounds,
  words,
} from "../analysis/synthetic-logs.ts";

const TWO = [{ input: 5000 }, { input: 6000, read: 5000 }];
const requestsByFile = ({ sessions }) =>
  Object.fromEntries(sessions.map((each) => [basename(each.source), each.requests]));

describe("Claude Code", () => {
  it("merges the lines of one message, keeps its last usage, and adds the cached tokens to its input", async () => {
    const usage = { input_tokens: 7, cache_read_input_tokens: 900, cache_creation_input_tokens: 93 };
    const line = (model: string, id: string, output_tokens: number) => ({
      type: "assistant",
      message: { id, model, content: [], usage: { ...usage, output_tokens } },
    });
    const { session } = await analyzeOne([
      line("claude-haiku-4-5", "m", 2),
      line("claude-haiku-4-5", "m", 90),
      line("<synthetic>", "s", 5),
    ]);
    expect(session).toMatchObject({ format: "claude-code", model: "claude-haiku-4-5", requests: 1 });
    expect(session.recorded).toEqual({
      inputTokens: 1000,
      cacheReadTokens: 900,
      cacheWriteTokens: 93,
      outputTokens: 90,
    });
  });

  it("counts a request once across resumed files, in the file that made it", async () => {
    const [original, resumed] = [claudeLines(TWO), claudeLines([...TWO, { input: 7000, read: 6000 }])];
    const analysis = await analyzeFiles({ "a-resumed": resumed, "b-original": original, "c-copy": original });
    expect(requestsByFile(analysis)).toEqual({ "b-original": 2, "a-resumed": 1 });
    expect(analysis.sessions[1].simulated.cacheReadTokens).toBe(6000);
    expect(analysis.skipped).toMatchObject([{ reason: "all of its requests are in another log" }]);
  });

  it("reads counts that were saved as text, and names a reply whose count is no number", async () => {
    const log = jsonl(claudeLines(TWO)).replaceAll(/(_tokens":)(\d+)/g, '$1"$2"');
    expect((await analyzeOne(log)).recorded?.inputTokens).toBe(11_000);
    const { session } = await analyzeOne(log.replaceAll('"1000"', '"n/a"'));
    expect(session).toMatchObject({ requests: 1, passedOver: { "reply with no usage": 1 } });
  });

  it("follows a subagent apart from the conversation that it interrupts", async () => {
    const main = claudeLines(TWO);
    const side = claudeLines([{ input: 4500 }, { input: 4800, read: 4500 }], "s", {
      isSidechain: true,
      agentId: "x",
    });
    const { session } = await analyzeOne([...main.slice(0, 3), ...side, ...main.slice(3)]);
    expect(session.simulated).toEqual(session.recorded);
    expect(session).toMatchObject({ requests: 4, cacheBreaks: [] });
  });
});

describe("Codex", () => {
  it("skips counts that are null or unchanged, and takes input to include the cached part", async () => {
    const { session } = await analyzeOne(codexLines(TWO));
    expect(session).toMatchObject({ format: "codex", model: "gpt-5.4", requests: 2 });
    expect(session.recorded).toEqual({
      inputTokens: 11_000,
      cacheReadTokens: 5000,
      cacheWriteTokens: 0,
      outputTokens: 40,
    });
    expect(session.recordedUsd).toBeCloseTo((6000 * 2.5 + 5000 * 0.25 + 40 * 15) / 1e6, 12);
  });

  it("counts what a fork, or a fork of it, replays once, but unrelated sessions with equal counts in full", async () => {
    const three = [...TWO, { input: 7000 }];
    const analysis = await analyzeFiles({
      parent: codexLines(TWO),
      child: codexLines(three, { id: "child", forked_from_id: "parent" }),
      grandchild: codexLines([...three, { input: 8000 }], { id: "grandchild", forked_from_id: "child" }),
      stranger: codexLines(TWO, { id: "stranger" }),
    });
    expect(requestsByFile(analysis)).toEqual({ parent: 2, child: 1, grandchild: 1, stranger: 2 });
  });
});

describe("chat messages", () => {
  it("counts a plain array as a live run would, and says that nothing was recorded", async () => {
    const messages = ["system", "user", "assistant", "user", "assistant"].map((role) => ({
      role,
      content: words(700),
    }));
    const tokenizer = await loadTokenizer("o200k_base");
    const { session, notes, recommendation } = await analyzeOne(JSON.stringify(messages, null, 2), {
      price: ["gpt-4o-mini"],
    });
    expect(session).toMatchObject({ format: "openai-messages", recorded: null, recordedUsd: null });
    expect(session.simulated).toEqual({
      inputTokens:
        requestTokens(messages.slice(0, 2), tokenizer) + requestTokens(messages.slice(0, 4), tokenizer),
      cacheReadTokens: 1408,
      cacheWriteTokens: 0,
      outputTokens: 1400,
    });
    expect(notes.join(" ")).toContain("No token counts are recorded");
    expect((await analyzeOne(JSON.stringify(messages))).notes.join(" ")).toContain("priced as gpt-6.3-astra");
    expect(recommendation.strategy).toBeNull();
  });

  it("reads a trajectory's usage, and takes the answer to a fenced command for tool output", async () => {
    const reply = (prompt_tokens: number, cached_tokens: number) => ({
      role: "assistant",
      content: "```bash\nls\n```",
      extra: {
        response: {
          model: "gpt-4o-mini",
          usage: { prompt_tokens, completion_tokens: 9, prompt_tokens_details: { cached_tokens } },
        },
      },
    });
    const messages = [
      { role: "user", content: "go" },
      reply(1100, 0),
      { role: "user", content: words(500) },
      reply(1610, 1024),
    ];
    const { session, dearestOutputs } = await analyzeOne(JSON.stringify({ messages }));
    expect(session).toMatchObject({
      format: "mini-swe-agent",
      recorded: { inputTokens: 2710, cacheReadTokens: 1024 },
    });
    expect(dearestOutputs).toMatchObject([{ tool: "bash", turn: 1, requests: 1 }]);
  });
});

describe("a batch", () => {
  it("counts and names what it cannot use, and goes on", async () => {
    const image = {
      type: "user",
      timestamp: at(50),
      message: { content: [{ type: "image", source: { data: "AAAA" } }] },
    };
    const lines = jsonl([{ type: "novelty" }, ...claudeLines(TWO), image, 17]);
    const analysis = await analyzeFiles({
      log: `${lines}{"type":"assistant","message":{"id":"cut`,
      empty: "",
      photo: Buffer.from([0x89, 0x50, 0x4e, 0x47, 0, 0, 1]),
      settings: '{"theme": "dark"}',
      cut: '[{"role": "user", "content": "hel',
    });
    expect(analysis.requests).toBe(2);
    expect(analysis.sessions[0].passedOver).toEqual({
      'unknown line type "novelty"': 1,
      image: 1,
      "unreadable line": 1,
      "broken or half-written line": 1,
    });
    expect(analysis.skipped.map(({ source }) => basename(source)).sort()).toEqual([
      "cut",
      "empty",
      "photo",
      "settings",
    ]);
  });

  it("gives the same figures however a log was saved, even where a line spans several chunks", async () => {
    const clean = jsonl(claudeLines([{ input: 5000, result: words(80_000, "é") }, { input: 90_000 }]));
    const windows = `\uFEFF${clean.replaceAll("\n", "\r\n\r\n")}`;
    const figures = async (content: string | Buffer) => {
      const { recorded, whatIf, session } = await analyzeOne(content);
      // A project is named by its folder, which is a new one each time.
      const unnamed = whatIf.map((each) => ({
        ...each,
        byProject: each.byProject.map(({ usdSaved }) => usdSaved),
      }));
      return { recorded, whatIf: unnamed, passedOver: session.passedOver };
    };
    const expected = await figures(clean);
    for (const saved of [windows, Buffer.from(windows, "utf16le"), clean.trimEnd()])
      expect(await figures(saved)).toEqual(expected);
  });

  it("reports progress within a file, up to all of its bytes", async () => {
    const log = jsonl(claudeLines(steadyRounds(40, 5000)));
    const done: number[] = [];
    await analyzeOne(log, { strategy: ["full"], onProgress: (bytes) => done.push(bytes) });
    expect(new Set(done).size).toBeGreaterThan(2);
    expect(done.at(-1)).toBe(log.length);
  });

  it("survives any value in any field of a line", async () => {
    const sound = [claudeLines(steadyRounds(3, 10)), codexLines(steadyRounds(3, 10))];
    const property = fc.asyncProperty(
      fc.nat(1),
      fc.nat(150),
      fc.jsonValue({ maxDepth: 2 }),
      async (format, field, value) => {
        let seen = 0;
        const spoiled = JSON.parse(JSON.stringify(sound[format]), (key, old) =>
          key !== "" && seen++ === field ? value : old,
        );
        const { sessions } = await analyzeFiles({ spoiled, other: claudeLines(TWO, "z") });
        for (const { simulated } of sessions)
          expect(simulated.inputTokens).toBeGreaterThanOrEqual(simulated.cacheReadTokens);
      },
    );
    await fc.assert(property, { seed: 4, numRuns: 80 });
  });
});
