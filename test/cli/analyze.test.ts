import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { cli } from "../support/cli.ts";
import { folderWith } from "../support/workspace.ts";
import { claudeLines, codexLines, jsonl, steadyRounds } from "../what-if/synthetic-logs.ts";

const homeAt = (folder: string) => ({
  HOME: folder,
  USERPROFILE: folder,
  CLAUDE_CONFIG_DIR: join(folder, "claude"),
  CODEX_HOME: join(folder, "codex"),
});

const secretLog = jsonl(
  claudeLines(steadyRounds(30).map((round) => ({ ...round, task: "SECRET", reply: "SECRET" }))),
).replaceAll(/"input":\d+/g, '"input":"SECRET"');

test("with no path, analyze finds both clients' logs, only reads them, and prints one JSON document", async () => {
  const log = "claude/projects/app/one.jsonl";
  const home = folderWith({
    [log]: secretLog,
    "codex/sessions/2026/06/01/rollout-1.jsonl": jsonl(codexLines(steadyRounds(2))),
  });
  const { code, stdout } = await cli(["analyze", "--json"], home, homeAt(home));
  expect(code).toBe(0);
  expect(
    JSON.parse(stdout)
      .sessions.map(({ format }) => format)
      .sort(),
  ).toEqual(["claude-code", "codex"]);
  expect(stdout).not.toContain("SECRET");
  expect(readFileSync(join(home, log), "utf8")).toBe(secretLog);
});

test("the report fits one screen, labels savings as upper bounds, and shows log text only when asked", async () => {
  const home = folderWith({ "one.jsonl": secretLog });
  const { stdout } = await cli(["analyze", "one.jsonl"], home, homeAt(home));
  const lines = stdout.split("\n");
  expect(lines.length).toBeLessThanOrEqual(40);
  expect(Math.max(...lines.map((line) => line.length))).toBeLessThanOrEqual(100);
  expect(stdout).toContain("upper bounds");
  expect(stdout).not.toContain("SECRET");
  expect((await cli(["analyze", "one.jsonl", "--show-text"], home, homeAt(home))).stdout).toContain("SECRET");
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
