import { existsSync, readFileSync } from "node:fs";
import { describe, expect, it } from "vitest";
import { analyzeLogs } from "../../src/analysis/analyze.ts";
import { totalLogs } from "../../src/analysis/totals.ts";
import { packagePath } from "../../src/core/package-path.ts";
import { analyzeFiles, at, claudeLines, codexLines, jsonl } from "../analysis/synthetic-logs.ts";
import { folderWith } from "../support/workspace.ts";
import { copilotShutdown, GEMINI_LINES, piLines } from "./other-clients.ts";

/** Input, cache reads, cache writes, output, and dollars for a million. */
type Figures = [number, number, number, number, number];

const counts = (input_tokens: number, output_tokens: number) => ({ input_tokens, output_tokens });
const reply = (usage: object, model = "claude-haiku-4-5", more: object = {}, id = "m") => ({
  type: "assistant",
  message: { id, model, usage, content: [] },
  ...more,
});
const codex = (type: string, payload: object) => ({ type, timestamp: at(1), payload });
const codexCount = (total: object, last?: object) =>
  codex("event_msg", { type: "token_count", info: { total_token_usage: total, last_token_usage: last } });
const codexRecord = (response_id: string, usage: object) =>
  codex("token_usage_record", { response_id, usage });
const codexStart = (meta: object) => [
  codex("session_meta", meta),
  codex("turn_context", { model: "gpt-5.4" }),
];

/** One zstd frame that stores the text in a single raw block. */
function zstd(text: string): Buffer {
  const header = Buffer.from([0x28, 0xb5, 0x2f, 0xfd, 0x00, 0x38, 0, 0, 0]);
  header.writeUIntLE((Buffer.byteLength(text) << 3) | 1, 6, 3);
  return Buffer.concat([header, Buffer.from(text)]);
}

const printed = [
  reply(counts(1000, 1), undefined, { session_id: "s" }),
  {
    type: "result",
    session_id: "s",
    modelUsage: {
      "claude-haiku-4-5": { inputTokens: 1000, outputTokens: 80 },
      "claude-sonnet-4-6": { inputTokens: 200, outputTokens: 10 },
    },
  },
];
const subagent = reply(counts(500, 10), undefined, { requestId: "r2" }, "sub");
const progress = {
  type: "progress",
  sessionId: "s",
  data: { type: "agent_progress", agentId: "x", message: subagent },
};
const relayed = (name: string, inputs: number[]) =>
  inputs.map((input, index) => reply(counts(input, 10), undefined, { uuid: `${name}${index}` }));
const opencode = (version: string, created: number) =>
  JSON.stringify({
    info: { id: "ses", version },
    messages: [
      {
        info: {
          role: "assistant",
          modelID: "claude-haiku-4-5",
          time: { created },
          tokens: { input: 100, output: 30, reasoning: 20, cache: { read: 1000 } },
        },
      },
    ],
  });
const response = {
  object: "response",
  model: "gpt-4o",
  output: [],
  usage: { ...counts(2000, 10), input_tokens_details: { cached_tokens: 1000 } },
};
const atifStep = {
  source: "agent",
  metrics: {
    prompt_tokens: 1000,
    cached_tokens: 600,
    completion_tokens: 10,
    extra: { cache_creation_input_tokens: 400 },
  },
};
const TWO = [{ input: 1000 }, { input: 2000 }];
const spawned = { id: "child", source: { subagent: { thread_spawn: { parent_thread_id: "parent" } } } };

const CASES: Record<string, [Parameters<typeof analyzeFiles>[0], Figures, sessions?: number]> = {
  "a subagent in progress lines": [
    { "s.jsonl": [reply(counts(1000, 10)), progress] },
    [1500, 0, 0, 20, 1600],
  ],
  "a subagent that has its own file too": [
    { "s.jsonl": [reply(counts(1000, 10)), progress], "s/subagents/deep/agent-x.jsonl": [subagent] },
    [1500, 0, 0, 20, 1600],
  ],
  "a gateway's one id, in two sessions and a resumed copy": [
    { a: relayed("a", [1000, 2000]), b: relayed("b", [1000]), resumed: relayed("a", [1000, 2000, 3000]) },
    [7000, 0, 0, 40, 7200],
    3,
  ],
  "an advisor and a compaction on the server": [
    {
      log: [
        reply({
          ...counts(300, 20),
          iterations: [
            { type: "compaction", ...counts(5000, 100) },
            { type: "message", ...counts(100, 10) },
            { type: "advisor_message", model: "claude-opus-4-7", ...counts(1000, 100) },
            { type: "message", ...counts(200, 10) },
          ],
        }),
      ],
    },
    [6300, 0, 0, 220, 5900 + 7500],
  ],
  "fast mode": [
    { log: [reply({ ...counts(1000, 0), speed: "fast" }, "claude-opus-4-6")] },
    [1000, 0, 0, 0, 30_000],
  ],
  "a regional Bedrock id": [
    { log: [reply(counts(1000, 0), "eu.anthropic.claude-opus-4-6-v1")] },
    [1000, 0, 0, 0, 5500],
  ],
  "a local model": [{ log: [reply(counts(1000, 10), "gpt-oss:20b")] }, [1000, 0, 0, 10, 0]],
  "claude -p as lines": [{ log: printed }, [1200, 0, 0, 90, 1400 + 750]],
  "claude -p as an array with an item on each line": [
    { log: `[\n${printed.map((each) => JSON.stringify(each)).join(",\n")}\n]` },
    [1200, 0, 0, 90, 1400 + 750],
  ],
  "Codex's records before, after and without their counts": [
    {
      log: [
        ...codexStart({ id: "a" }),
        codexRecord("1", counts(1000, 0)),
        codexCount(counts(1000, 0), counts(1000, 0)),
        codexCount(counts(3000, 0), counts(2000, 0)),
        codexRecord("2", counts(2000, 0)),
        codexRecord("3", counts(4000, 0)),
        codex("compacted", {}),
      ],
    },
    [7000, 0, 0, 0, 17_500],
  ],
  "a compressed rollout": [{ "a.jsonl.zst": zstd(jsonl(codexLines(TWO))) }, [3000, 0, 0, 40, 8100]],
  "a rollout in both forms": [
    { "a.jsonl.zst": zstd(jsonl(codexLines(TWO))), "a.jsonl": codexLines(TWO) },
    [3000, 0, 0, 40, 8100],
  ],
  "a spawned child that replays its parent": [
    { parent: codexLines(TWO), child: codexLines([...TWO, { input: 3000 }], spawned) },
    [6000, 0, 0, 60, 15_900],
  ],
  "a fork that opens with its lost parent's total": [
    {
      log: [
        ...codexStart({ id: "a", forked_from_id: "gone" }),
        codexCount(counts(900_000, 0)),
        codexCount(counts(901_000, 0)),
      ],
    },
    [1000, 0, 0, 0, 2500],
  ],
  "mini-swe-agent on the Responses API, with a badly formed reply": [
    {
      log: JSON.stringify({
        messages: [{ role: "user", content: "Format error.", extra: { response } }, response],
      }),
    },
    [4000, 2000, 0, 20, 7700],
  ],
  "pi and its fork": [{ parent: piLines(1), fork: piLines(2, "two") }, [7000, 4000, 1000, 100, 4150], 2],
  "Gemini CLI's lines": [{ log: GEMINI_LINES }, [3000, 1000, 0, 100, 880]],
  "Gemini CLI's older document": [
    { log: JSON.stringify({ ...GEMINI_LINES[0], messages: GEMINI_LINES.slice(-1) }, null, 1) },
    [3000, 1000, 0, 100, 880],
  ],
  "opencode before and after reasoning was counted apart, and a fork": [
    { old: opencode("1.3.9", 2e12), new: opencode("1.10.0", 3e12), fork: opencode("1.10.0", 3e12) },
    [2200, 2000, 0, 80, 800],
    2,
  ],
  "Copilot CLI's running totals, at base rates": [
    { log: [copilotShutdown(2), copilotShutdown(4)] },
    [600_000, 400_000, 0, 400, 726_000],
  ],
  "SWE-agent with no model, at its own cost": [
    {
      log: JSON.stringify({
        trajectory: [],
        info: { model_stats: { tokens_sent: 900, tokens_received: 9, api_calls: 3, instance_cost: 0.5 } },
      }),
    },
    [900, 0, 0, 9, 500_000],
  ],
  "ATIF with copied context": [
    {
      log: JSON.stringify({
        schema_version: "ATIF-v1.5",
        agent: { model_name: "claude-haiku-4-5" },
        steps: [{ ...atifStep, is_copied_context: true }, atifStep],
        final_metrics: { total_prompt_tokens: 9999 },
      }),
    },
    [1000, 600, 400, 10, 610],
  ],
};

/** The figures of the whole analysis, then those of `--by`, which reads less of each file. */
async function figuresOf(folder: string) {
  const { sessions, recorded } = await analyzeLogs({ paths: [folder] });
  const { groups } = await totalLogs("model", { paths: [folder] });
  const rows = groups.map((group) => [...Object.values(group.recorded), group.recordedUsd * 1e6]);
  const whole = [...Object.values(recorded ?? {}).slice(0, 4), (recorded?.withCacheUsd ?? 0) * 1e6];
  const grouped = whole.map((_, column) => rows.reduce((sum, row) => sum + row[column], 0));
  return { sessions, figures: [whole, grouped].map((row) => row.map(Math.round)) };
}

it.each(Object.entries(CASES))("totals %s", async (_, [files, expected, count = 1]) => {
  const saved = Object.entries(files).map(([name, content]) => [
    name,
    Array.isArray(content) ? jsonl(content) : content,
  ]);
  const { sessions, figures } = await figuresOf(folderWith(Object.fromEntries(saved)));
  expect(figures).toEqual([expected, expected]);
  expect(sessions).toHaveLength(count);
});

it("says that totals alone allow no what-if, and names damaged zstd data", async () => {
  const damaged = Buffer.concat([zstd("{}").subarray(0, 4), Buffer.alloc(40, 0xff)]);
  const { sessions, notes, skipped } = await analyzeFiles({ log: [copilotShutdown(3)], damaged });
  expect(sessions).toMatchObject([{ requests: 3, totalsOnly: true, whatIf: [] }]);
  expect(notes.join()).toContain("with totals alone");
  expect(skipped).toMatchObject([{ reason: "its zstd data is damaged" }]);
});

it("names a session by its project, date and id, and never two alike", async () => {
  const about = { cwd: "C:\\code\\shop", sessionId: "0badcafe-0000-4000-8000-000000000001" };
  const noon = [{ input: 1000, seconds: (new Date(2026, 5, 9, 12).getTime() - Date.parse(at(0))) / 1000 }];
  const { sessions } = await analyzeFiles({
    a: claudeLines(noon, "a", about),
    b: claudeLines(noon, "b", about),
  });
  expect(sessions.map(({ name }) => name)).toEqual([
    "shop 2026-06-09 0badcafe",
    "shop 2026-06-09 0badcafe (2)",
  ]);
});

it("groups each request by its own local day, week from Monday, or month", async () => {
  const days = [new Date(2026, 4, 31, 23), new Date(2026, 5, 1, 1), new Date(2026, 5, 7, 23)];
  const paths = [
    folderWith({
      log: jsonl(
        days.map((day, index) => reply(counts(1000 + index, 1), undefined, { timestamp: day.toISOString() })),
      ),
    }),
  ];
  const keys = async (by: "day" | "week" | "month") =>
    (await totalLogs(by, { paths })).groups.map(({ key, requests }) => `${key}: ${requests}`);
  expect(await keys("day")).toEqual(["2026-05-31: 1", "2026-06-01: 1", "2026-06-07: 1"]);
  expect(await keys("week")).toEqual(["2026-05-25: 1", "2026-06-01: 2"]);
  expect(await keys("month")).toEqual(["2026-05: 1", "2026-06: 2"]);
});

const OUTSIDE = packagePath("../shared/cases/logs");

describe.skipIf(!existsSync(OUTSIDE))("outside cases (skipped where ../shared/cases is absent)", () => {
  it("gives each its published figures", async () => {
    const rows = [
      ...readFileSync(`${OUTSIDE}/README.md`, "utf8").matchAll(
        /^\| `(\S+)\/` \|.*?\| ([\d /]+), (?:\$([\d.]+))?/gm,
      ),
    ];
    expect(rows.length).toBeGreaterThan(20);
    for (const [, folder, tokens, usd = 0] of rows) {
      const expected = [...tokens.split("/").map(Number), Math.round(Number(usd) * 1e6)];
      expect((await figuresOf(`${OUTSIDE}/${folder}`)).figures, folder).toEqual([expected, expected]);
    }
  });
});
