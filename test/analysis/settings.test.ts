import { parse as parseToml } from "smol-toml";
import { expect, test } from "vitest";
import { loadAgentFile } from "../../src/agents/program/agent-file.ts";
import { savingOver } from "../../src/analysis/advice/saving.ts";
import { claudeShellLimit, codexOutputLimit, settingsFor } from "../../src/analysis/advice/settings.ts";
import { SUBAGENT_TIERS } from "../../src/analysis/advice/subagents.ts";
import { analyzeFiles, analyzeOne, claudeLines, steadyRounds, words } from "./synthetic-logs.ts";

const SETTINGS = ["claude-code", "codex", "pi", "gemini-cli", "opencode"].flatMap(settingsFor);

test("each text to paste is a whole file of its format, or one command", () => {
  for (const { paste } of [...SETTINGS, ...Object.values(SUBAGENT_TIERS).flat()]) {
    expect(paste).not.toEqual([]);
    for (const { file, text } of paste) {
      if (file === null) expect(text).toMatch(/^(\/\w+|(claude|codex|export|unset)( [\w=,-]+){1,2})$/);
      else expect(Object.keys((file.endsWith(".json") ? JSON.parse : parseToml)(text))).toHaveLength(1);
    }
  }
});

test("a live test sets the value that is advised", () => {
  const tested = ["claude-code", "codex"].flatMap((client) =>
    settingsFor(client)
      .filter(({ name, tested }) => tested?.option && name !== "unused-servers")
      .map((setting) => ({ ...setting, client })),
  );
  expect(tested).toHaveLength(13);
  for (const { client, tested: difference, paste } of tested) {
    const { start, env } = loadAgentFile(`${client}+${difference.option}`);
    const json = paste.find(({ file }) => file?.endsWith(".json"));
    if (json) expect(env).toMatchObject(JSON.parse(json.text).env);
    else expect(start.join(" ")).toContain(paste.at(-1).text.replace(/^\w+/, ""));
  }
});

test("only a change that the model cannot see has no live test", () => {
  const untested = SETTINGS.filter(({ tested }) => !tested).map(({ name }) => name.split(":")[0]);
  expect([...new Set(untested)]).toEqual(["cache", "standard-speed"]);
});

test("a limit on output acts as the client's own", () => {
  const [claude, codex] = [claudeShellLimit(8000), codexOutputLimit(2000)];
  const lengths = [
    [claude, { tool: "Bash" }],
    [claude, { tool: "Bash", isFailure: true }],
    [claude, { tool: "Read" }],
    [codex, { tool: "exec" }],
    [codex, { tool: "exec", characters: 9000 }],
    [codex, { tool: "exec_command" }],
  ].map(([limit, given]) => {
    const result = { characters: 20_000, ...given };
    const cut = limit(result);
    return Math.round((cut ? cut.head + cut.tail + 4 * cut.noticeTokens : result.characters) / 100) * 100;
  });
  expect(lengths).toEqual([2300, 8000, 20_000, 9600, 9000, 8200]);
});

test("the reason against a change says whether it costs more", () => {
  const objections = [-0.5, 0, 0.5, 5].map(
    (savedUsd) => savingOver([{ baselineUsd: 100, savedUsd, edits: 0, blindEdits: 0 }]).objection,
  );
  expect(objections).toEqual(["costs more", "saves nothing", "saves under 1%", null]);
});

test("a risk's share of edits is that of its own two numbers", async () => {
  const edit = (line: string) => ["Edit", { old_string: line }] as const;
  const long = steadyRounds(40, 5000).map((round, index) => ({
    ...round,
    call:
      index < 30
        ? (["Bash", index] as const)
        : edit(index === 30 ? "the line at the end" : "a line never seen"),
    ...(index === 0 && { result: `${words(4990)}\nthe line at the end` }),
  }));
  const short = steadyRounds(20, 10).map((round) => ({ ...round, call: edit("a line never seen") }));
  const { advice } = await analyzeFiles({ long: claudeLines(long), short: claudeLines(short, "b") });
  expect(advice.find(({ setting }) => setting?.includes("BASH_MAX"))?.risk).toContain(
    "1 of 10 edits (10.0%)",
  );
});

test("compaction explains its number, and its live test sets that", async () => {
  const [advice] = (await analyzeOne(claudeLines(steadyRounds(60, 5000)))).advice;
  expect(advice).toMatchObject({
    change: expect.stringMatching(/150,000 tokens.*33,000.*183000/),
    paste: [
      { file: "~/.claude/settings.json", text: '{ "env": { "CLAUDE_CODE_AUTO_COMPACT_WINDOW": "183000" } }' },
      { file: null, text: "claude --autocompact 183000" },
    ],
    test: expect.stringMatching(
      /^token-bench mine .*\ntoken-bench run .*claude-code\+compact-window:183000 .*--max-usd/,
    ),
  });
});
