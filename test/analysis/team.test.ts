import { parse as parseToml } from "smol-toml";
import { describe, expect, test } from "vitest";
import { savingOver } from "../../src/analysis/advice/saving.ts";
import { analyzeLogs } from "../../src/analysis/analyze.ts";
import { totalLogs } from "../../src/analysis/totals.ts";
import { sum } from "../../src/core/sum.ts";
import { totalsCsv } from "../../src/report/analysis/csv.ts";
import { renderAnalysis } from "../../src/report/analysis/report.ts";
import { folderWith } from "../support/workspace.ts";
import {
  analyzeFiles,
  analyzeOne,
  at,
  claudeLines,
  codexLines,
  jsonl,
  pausedRounds,
  steadyRounds,
  words,
} from "./synthetic-logs.ts";

const DAY = 86_400;
const printing = (count, tool = "Bash") =>
  steadyRounds(count, 5000).map((round, index) => ({ ...round, call: [tool, index] }));
const screenOf = (analysis, all = false) => renderAnalysis(analysis, 1000, { all });
const keysOf = ({ groups }) => Object.fromEntries(groups.map(({ key, requests }) => [key, requests]));

describe("a team's logs", () => {
  const FILES = {
    "ann/projects/a.jsonl": jsonl(claudeLines(printing(70), "a", { cwd: "/ann/shop", effort: "high" })),
    "bob/projects/b.jsonl": jsonl(claudeLines(printing(6), "b", { cwd: "/bob/blog", effort: "low" })),
    "bob/c.jsonl": jsonl(claudeLines(steadyRounds(3), "c", { cwd: "/bob/shop" })),
  };

  test("are grouped by person and by effort", async () => {
    const paths = [folderWith(FILES)];
    expect(keysOf(await totalLogs("folder", { paths }))).toEqual({ ann: 70, bob: 9 });
    expect(keysOf(await totalLogs("effort", { paths }))).toEqual({ high: 70, low: 6, unknown: 3 });
  });

  test("take the effort from a logged request, where the reply names none", async () => {
    const before = [{ type: "api-request", sessionId: "s", params: { output_config: { effort: "max" } } }];
    const paths = [folderWith({ a: jsonl(claudeLines([{ input: 9000, before }, { input: 9500 }])) })];
    expect(keysOf(await totalLogs("effort", { paths }))).toEqual({ max: 1, unknown: 1 });
  });

  test("are narrowed to a project by its name or its path, and an unknown one lists them", async () => {
    const paths = [folderWith(FILES)];
    const alone = await analyzeFiles({ b: FILES["bob/projects/b.jsonl"] });
    const narrowed = await analyzeLogs({ paths, project: ["blog"] });
    expect([narrowed.recorded, narrowed.settings]).toEqual([alone.recorded, alone.settings]);
    expect(keysOf(await totalLogs("folder", { paths, project: ["shop"] }))).toEqual({ ann: 70, bob: 3 });
    expect(keysOf(await totalLogs("folder", { paths, project: ["/bob/shop"] }))).toEqual({ bob: 3 });
    await expect(analyzeLogs({ paths, project: ["shoe"] })).rejects.toThrow(
      /"shoe".*\/ann\/shop\s+\/bob\/shop\s+blog/s,
    );
  });

  test("give tips that say whose saving it is, and one document for each file", async () => {
    const analysis = await analyzeFiles(FILES);
    const { advice, combined } = analysis;
    for (const { byProject, usdSaved } of advice)
      expect(sum(byProject, (each) => each.usdSaved)).toBeCloseTo(usdSaved, 9);
    expect(advice[0].byProject.map(({ project }) => project)).toEqual(["/ann/shop", "blog"]);
    expect(screenOf(analysis)).toMatch(/Most of it \(\d+%\) comes from the project \/ann\/shop/);
    expect(combined.map(({ file, text }) => [file, Object.keys(JSON.parse(text).env).sort()])).toEqual(
      ["~", "shop"].map((root) => [
        `${root}/.claude/settings.json`,
        ["BASH_MAX_OUTPUT_LENGTH", "CLAUDE_CODE_AUTO_COMPACT_WINDOW"],
      ]),
    );
    const [codex] = (await analyzeOne(codexLines(printing(70)))).combined;
    expect(Object.keys(parseToml(codex.text)).sort()).toEqual([
      "model_auto_compact_token_limit",
      "tool_output_token_limit",
    ]);
  });

  test("get a project's own file where its checkouts together hold most of a saving", async () => {
    const folders = ["/ann/shop", "/bob/shop", "/bob/blog"];
    const analysis = await analyzeFiles(
      Object.fromEntries(folders.map((cwd, at) => [at, claudeLines(pausedRounds(3), `s${at}-`, { cwd })])),
    );
    expect(analysis.advice[0].paste.map(({ file }) => file)).toEqual([
      "~/.claude/settings.json",
      "shop/.claude/settings.json",
    ]);
    expect(screenOf(analysis)).toContain("/bob/shop (33%)");
  });

  test("show the same tokens on the next cheaper model, and each effort with no guess at a saving", async () => {
    const analysis = await analyzeFiles(FILES);
    const [{ usd, cheaper }] = analysis.models;
    expect([usd, cheaper.model]).toEqual([
      expect.closeTo(analysis.recorded.withCacheUsd, 9),
      "claude-sonnet-5-6",
    ]);
    expect(cheaper.usd).toBeCloseTo(
      (await analyzeFiles(FILES, { price: [cheaper.model] })).recorded.withCacheUsd,
      9,
    );
    expect(cheaper.test).toContain("model=claude-sonnet-5-6");
    expect(analysis.efforts.map(({ effort, lower }) => [effort, lower?.paste[0].text])).toEqual([
      ["high", '{ "env": { "CLAUDE_CODE_EFFORT_LEVEL": "medium" } }'],
      ["low", undefined],
      ["unknown", undefined],
    ]);
    expect([analysis.limits, /limit was|Subscription limits/.test(screenOf(analysis, true))]).toEqual([
      [],
      false,
    ]);
  });

  test("name the project and the model that drove a rise", async () => {
    const log = (day, count, cwd, model) =>
      claudeLines(
        steadyRounds(count).map((round, turn) => ({ ...round, model, seconds: day * DAY + turn })),
        `d${day}-`,
        { cwd },
      );
    const analysis = await analyzeFiles({
      a: log(0, 40, "/big", "claude-opus-4-6"),
      b: log(13, 40, "/big", "claude-opus-4-6"),
      c: log(12, 9, "/new", "claude-sonnet-4-5"),
    });
    expect(screenOf(analysis, true)).toMatch(
      /That rise was driven by the project new .* the model claude-sonnet-4-5 /,
    );
  });
});

describe("a compaction", () => {
  const settingsOf = async (rounds) =>
    Object.fromEntries((await analyzeOne(claudeLines(rounds))).settings.map((each) => [each.name, each]));

  test("is charged its summary, its regrowth and its extra requests", async () => {
    // The 19th request is the first of 100,000 tokens. It and the nine after it each read 1,200 tokens again.
    const rounds = steadyRounds(28, 5000);
    const { usdSaved, addedCompactions } = (await settingsOf(rounds))["compact-at:100000"];
    const [dropped, restart, read, write, output] = [18 * 5002, 11_000, 0.5, 6.25, 25];
    const gross = 9 * (dropped - restart) * read;
    const summary = 4300 * output + 10_001 * read + restart * write;
    // The session ends before the last of those is sent.
    const regrowth = 9 * 1200 * write + 36 * 1200 * read;
    // The third and the eighth are sent once more.
    const extra = 2 * ((21_001 + 1200) * read + 60 * output) + (2 + 7) * (5002 + 1200) * read;
    expect(addedCompactions).toBe(1);
    expect(usdSaved).toBeCloseTo((gross - summary - regrowth - extra) / 1e6, 4);
  });

  test("is advised at the gentlest size that saves nearly the most", async () => {
    const settings = Object.values(await settingsOf(steadyRounds(150, 5000))).filter(({ name }) =>
      name.startsWith("compact"),
    );
    const advised = settings.find(({ isAdvised }) => isAdvised);
    const gentler = settings.filter(({ name }) => name > advised.name);
    expect(advised.name > settings[0].name).toBe(true);
    expect(advised.usdSaved).toBeGreaterThanOrEqual(0.8 * settings[0].usdSaved);
    for (const { usdSaved } of gentler) expect(usdSaved).toBeLessThan(0.8 * settings[0].usdSaved);
  });

  test("in Gemini CLI takes two uncached calls, so it does not pay for one request after a pause", async () => {
    const messages = steadyRounds(12, 5000).flatMap(({ input, read, result }, index) => {
      const timestamp = at(index < 11 ? index : DAY);
      const toolCalls = [
        {
          id: `c${index}`,
          name: "read_file",
          args: {},
          result: [{ functionResponse: { response: { output: result } } }],
        },
      ];
      const tokens = { input, cached: index < 11 ? read : 0, output: 20 };
      return [
        { id: `u${index}`, timestamp, type: "user", content: "Go on." },
        {
          id: `g${index}`,
          timestamp,
          type: "gemini",
          content: "",
          model: "gemini-2.5-pro",
          tokens,
          toolCalls,
        },
      ];
    });
    const { settings } = await analyzeOne(
      JSON.stringify({ sessionId: "s", projectHash: "p", startTime: at(0), messages }),
    );
    // Three of the eleven turns are kept, and the other eight are sent twice, at $1.25 a million.
    const [dropped, summary] = [8 * 5002, 4300];
    const extraUsd = ((dropped + 2 * summary) * 1.25 + 2 * summary * 10) / 1e6;
    expect(settings).toMatchObject([{ name: "fresh-after-pause", usdSaved: expect.closeTo(-extraUsd, 2) }]);
  });
});

test("a range is no narrower than the method's error, unless the model sees the same text", () => {
  const log = { project: "a", baselineUsd: 10, savedUsd: 2, edits: 0, blindEdits: 0, unseenEdits: 0 };
  const logs = Array(5).fill(log);
  expect([savingOver(logs).rangeUsd, savingOver(logs, { keepsText: true }).rangeUsd]).toEqual([
    [5, 15],
    [10, 10],
  ]);
});

test("pauses in the main conversation alone get an hour's cache that leaves subagents out", async () => {
  const { advice } = await analyzeFiles({
    "s.jsonl": claudeLines(pausedRounds(4)),
    "s/subagents/agent-1.jsonl": claudeLines(steadyRounds(30), "sub"),
  });
  expect(advice.map(({ paste }) => paste[0].text)).toEqual(['{ "promptCacheTtl": "1h" }']);
});

test("a fast tier is told with what it cost above the standard one", async () => {
  const before = [{ type: "turn_context", payload: { service_tier: "priority" } }];
  const fast = await analyzeOne(codexLines(steadyRounds(3).map((round) => ({ ...round, before }))));
  const standard = await analyzeOne(codexLines(steadyRounds(3)));
  expect(fast.advice).toMatchObject([
    {
      setting: expect.stringContaining("service_tier"),
      usdSaved: expect.closeTo(fast.recorded.withCacheUsd - standard.recorded.withCacheUsd, 9),
    },
  ]);
});

test("no what-if is advised where the agent edits through the shell", async () => {
  const adviceWith = async (command) => {
    const rounds = steadyRounds(40).map((round) => ({ ...round, call: ["Bash", { command }] }));
    return (await analyzeOne(claudeLines(rounds), { strategy: ["cache-aware:2"] })).recommendation;
  };
  expect((await adviceWith("grep -i total cart.py 2>/dev/null")).strategy).toBe("cache-aware:2");
  for (const command of ["sed -i 's/a/b/' cart.py", "cat <<'E' > cart.py\nx = 1\nE"])
    expect(await adviceWith(command)).toEqual({
      strategy: null,
      text: expect.stringContaining("through the shell"),
    });
});

test("nor for mini-swe-agent, whatever its commands look like, and the screen says why", async () => {
  const messages = steadyRounds(40).flatMap(({ input, read, result }, index) => {
    const usage = {
      prompt_tokens: input,
      completion_tokens: 20,
      prompt_tokens_details: { cached_tokens: read },
    };
    return [
      {
        role: "assistant",
        content: "```bash\n./fix\n```",
        extra: { response: { id: `r${index}`, model: "gpt-4o", usage } },
      },
      { role: "user", content: result },
    ];
  });
  const analysis = await analyzeOne(
    JSON.stringify({ messages: [{ role: "user", content: "Go." }, ...messages] }),
  );
  expect(analysis.whatIf.some(({ savedPct }) => savedPct > 10)).toBe(true);
  expect(analysis.advice).toEqual([]);
  expect(screenOf(analysis)).toContain("There is no advice: the agent edits through the shell");
});

test("totals say how much too low they are, as the whole analysis does", async () => {
  const paths = [folderWith({ a: jsonl(claudeLines([{ input: 9000, output: 3, reply: words(4000) }])) })];
  const [totals, { notes }] = [await totalLogs("month", { paths }), await analyzeLogs({ paths })];
  expect([totals.notes, notes]).toEqual(Array(2).fill([expect.stringContaining("about $0.10")]));
  expect(totalsCsv(totals)).toMatch(/missing_output_usd\r\n.*,0\.(099|10)\d*\r\n$/);
});

test("an add-on is not weighed on logs with no price, and that is said", async () => {
  const rounds = printing(3).map((round) => ({ ...round, model: "in-house-1" }));
  const analysis = await analyzeOne(claudeLines(rounds), { addOn: ["rtk"], allowCommands: true });
  expect(analysis.addOns).toMatchObject([{ ceilingUsd: null, usdSaved: null }]);
  expect(screenOf(analysis)).toContain("rtk was not weighed, as no model in these logs has a known price");
});

describe("subscription limits", () => {
  const secondsAt = (seconds) => Date.parse(at(seconds)) / 1000;

  test("are Codex's as logged, with a reset that drifts taken as one", async () => {
    const session = (id, from, readings) =>
      codexLines(
        steadyRounds(readings.length).map((round, index) => {
          const [used_percent, resets] = readings[index];
          const rate_limits = {
            primary: { used_percent, window_minutes: 300, resets_at: secondsAt(resets) },
            secondary: null,
          };
          const seconds = from + 10 * index;
          return {
            ...round,
            seconds,
            before: [
              {
                type: "event_msg",
                timestamp: at(seconds),
                payload: { type: "token_count", info: null, rate_limits },
              },
            ],
          };
        }),
        { id, cwd: "/shop" },
      );
    const files = {
      a: session("small", 0, [[40, 17_990]]),
      b: session("large", 100, [
        [70, 18_000],
        [100, 18_000],
      ]),
      c: session("later", DAY, [[7.5, DAY + 18_000]]),
    };
    const analysis = await analyzeFiles(files);
    const window = { client: "codex", windowMinutes: 300 };
    const named = (...ids) => ids.map((id) => expect.stringContaining(id));
    const later = {
      ...window,
      resetsAt: at(DAY + 18_000),
      peakPct: 7.5,
      reached: false,
      reachedAt: null,
      sessions: named("later"),
    };
    expect(analysis.limits).toEqual([
      {
        ...window,
        resetsAt: at(18_000),
        peakPct: 100,
        reached: true,
        reachedAt: at(110),
        sessions: named("large", "small"),
      },
      later,
    ]);
    expect(screenOf(analysis)).toContain("Codex's 5-hour limit was reached on 2026-");
    expect((await analyzeFiles(files, { since: at(DAY) })).limits).toEqual([later]);
  });

  test("are Claude Code's refusals, with the sessions of the window where that is logged", async () => {
    const refusal = (seconds, text, more = {}) => ({
      type: "assistant",
      timestamp: at(seconds),
      error: "rate_limit",
      message: { model: "<synthetic>", content: [{ type: "text", text }] },
      ...more,
    });
    const quotaLimits = { status: "rejected", resetsAt: secondsAt(9000), rateLimitType: "five_hour" };
    const { limits } = await analyzeFiles({
      worked: claudeLines(steadyRounds(3), "a", { sessionId: "worked" }),
      refused: [refusal(100, "You've hit your limit", { quotaLimits })],
      old: [
        ...claudeLines([{ input: 9000, seconds: DAY }], "b", { sessionId: "old" }),
        refusal(DAY + 20, "API Error: Server is temporarily limiting requests (not your usage limit)"),
        ...[30, 90].map((seconds) => refusal(DAY + seconds, "Limit reached · resets 3pm")),
      ],
    });
    expect(limits).toMatchObject([
      {
        windowMinutes: 300,
        resetsAt: at(9000),
        peakPct: null,
        reached: true,
        sessions: [expect.stringContaining("worked")],
      },
      {
        windowMinutes: null,
        resetsAt: null,
        reachedAt: at(DAY + 30),
        sessions: [expect.stringContaining("old")],
      },
    ]);
  });
});
