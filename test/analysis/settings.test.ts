import { parse as parseToml } from "smol-toml";
import { expect, test } from "vitest";
import { loadAgentFile } from "../../src/agents/program/agent-file.ts";
import { claudeShellLimit, codexOutputLimit } from "../../src/analysis/advising/output-limits.ts";
import { savingOver } from "../../src/analysis/advising/saving.ts";
import { settingsFor } from "../../src/analysis/advising/settings.ts";
import { SUBAGENT_TIERS } from "../../src/analysis/advising/subagents.ts";
import { packagePath } from "../../src/core/package-path.ts";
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
  const tested = SETTINGS.filter(({ example }) => example);
  expect(tested).toHaveLength(5);
  for (const { example, paste } of tested) {
    const { start, env } = loadAgentFile(packagePath(`examples/agents/${example}`));
    const { file, text } = paste[paste.length - 1];
    if (file) expect(env).toMatchObject(JSON.parse(text).env);
    else expect(start.join(" ")).toContain(text.replace(/^\w+/, ""));
  }
});

test("a limit on output acts as the client's own", () => {
  const result = `${"x".repeat(49)}\n`.repeat(400);
  const [claude, codex] = [claudeShellLimit(8000), codexOutputLimit(2000)];
  const lengths = [
    claude({ name: "Bash", result }),
    claude({ name: "Bash", result: `Exit code 1\n${result}` }),
    claude({ name: "Read", result }),
    codex({ name: "exec", result }),
    codex({ name: "exec", result: result.slice(0, 9000) }),
    codex({ name: "exec_command", result }),
  ].map(({ length }) => Math.round(length / 100) * 100);
  expect(lengths).toEqual([2200, 8000, 20_000, 9600, 9000, 8100]);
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

test("compaction explains its number, and offers no live test that could not reach it", async () => {
  const [advice] = (await analyzeOne(claudeLines(steadyRounds(60, 5000)))).advice;
  expect(advice).toMatchObject({
    change: expect.stringMatching(/100,000 tokens.*133000.*33,000/),
    paste: [
      { file: "~/.claude/settings.json", text: '{ "env": { "CLAUDE_CODE_AUTO_COMPACT_WINDOW": "133000" } }' },
      { file: null, text: "claude --autocompact 133000" },
    ],
    test: null,
  });
});
