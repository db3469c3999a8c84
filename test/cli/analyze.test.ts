import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { claudeLines, codexLines, jsonl, pausedRounds, steadyRounds } from "../analysis/synthetic-logs.ts";
import { copilotShutdown, GEMINI_LINES, piLines } from "../logs/other-clients.ts";
import { cli } from "../support/cli.ts";
import { folderWith } from "../support/workspace.ts";

const homeAt = (folder: string) => ({
  HOME: folder,
  USERPROFILE: folder,
  CLAUDE_CONFIG_DIR: join(folder, "claude"),
  CODEX_HOME: join(folder, "codex"),
  PI_CODING_AGENT_DIR: "",
  GEMINI_CLI_HOME: "",
  COPILOT_HOME: "",
});

const secretLog = jsonl(
  claudeLines(steadyRounds(30).map((round) => ({ ...round, task: "SECRET", reply: "SECRET" }))),
).replaceAll(/"input":\d+/g, '"input":{"command":"unlock --key SECRET"}');

test("with no path, analyze finds each client's logs, only reads them, and prints one JSON document", async () => {
  const log = "claude/projects/app/one.jsonl";
  const home = folderWith({
    [log]: secretLog,
    "codex/sessions/2026/06/01/rollout-1.jsonl": jsonl(codexLines(steadyRounds(2))),
    ".pi/agent/sessions/app/1.jsonl": jsonl(piLines(2)),
    ".gemini/tmp/app/chats/session-1.jsonl": jsonl(GEMINI_LINES),
    ".gemini/tmp/app/logs.json": "[]",
    ".copilot/session-state/1/events.jsonl": jsonl([copilotShutdown(1)]),
  });
  const { code, stdout } = await cli(["analyze", "--json"], home, homeAt(home));
  expect(code).toBe(0);
  expect(
    JSON.parse(stdout)
      .sessions.map(({ format }) => format)
      .sort(),
  ).toEqual(["claude-code", "codex", "copilot-cli", "gemini-cli", "pi"]);
  expect(JSON.parse(stdout).skipped).toEqual([]);
  expect(stdout).not.toContain("SECRET");
  expect(readFileSync(join(home, log), "utf8")).toBe(secretLog);
});

test("the report fits one screen, opens with the total, and shows log text only when asked", async () => {
  const home = folderWith({ "one.jsonl": secretLog });
  const { stdout } = await cli(["analyze", "one.jsonl"], home, homeAt(home));
  const lines = stdout.split("\n");
  expect(lines.length).toBeLessThanOrEqual(40);
  expect(Math.max(...lines.map((line) => line.length))).toBeLessThanOrEqual(100);
  expect(lines[0]).toMatch(/^\d{4}-\d\d-\d\d.*: 1 session \(30 requests\) cost \$\d+\.\d\d+\.$/);
  expect(stdout).not.toContain("SECRET");
  expect(stdout).not.toContain("unlock");
  const shown = (await cli(["analyze", "one.jsonl", "--show-text"], home, homeAt(home))).stdout;
  expect(shown).toContain("unlock --key …");
  expect(shown).not.toContain("SECRET");
});

test("with no log to be found, analyze exits 2 and says where it looked", async () => {
  const home = folderWith();
  const { code, stderr } = await cli(["analyze"], home, homeAt(home));
  expect(code).toBe(2);
  expect(stderr).toContain(join(home, "codex", "sessions"));
});

test("--html writes a page with no log text, and never over a log", async () => {
  const home = folderWith({ "one.jsonl": secretLog });
  expect((await cli(["analyze", "one.jsonl", "--html", "page.html"], home, homeAt(home))).code).toBe(0);
  expect(readFileSync(join(home, "page.html"), "utf8")).not.toContain("SECRET");
  expect((await cli(["analyze", "--html", "one.jsonl", "."], home, homeAt(home))).code).toBe(2);
  expect(readFileSync(join(home, "one.jsonl"), "utf8")).toBe(secretLog);
});

test("the advice follows the total, with its saving, risk, setting and check", async () => {
  const home = folderWith({ "one.jsonl": jsonl(claudeLines(pausedRounds(6))) });
  const { stdout } = await cli(["analyze", "one.jsonl"], home, homeAt(home));
  expect(stdout.split("\n\n")[1]).toMatch(
    /^What to change.*Saves \$.*likely.*Risk: .*ENABLE_PROMPT_CACHING_1H.*--changed-on.*best case/s,
  );
});

test("--by prints recorded totals, and --csv writes them with a project's name as text", async () => {
  const home = folderWith({
    "one.jsonl": jsonl(claudeLines(steadyRounds(2), "a", { cwd: "/home/=SUM(1)" })),
  });
  const { stdout } = await cli(
    ["analyze", "one.jsonl", "--by", "project", "--csv", "out.csv"],
    home,
    homeAt(home),
  );
  expect(stdout).toMatch(/^=SUM\(1\) +2 +22,004 +10,001 /m);
  expect(readFileSync(join(home, "out.csv"), "utf8")).toMatch(
    /^project,requests,.*\r\n'=SUM\(1\),2,22004,10001,/,
  );
});
