import { copyFileSync, mkdirSync, readdirSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import sqlite from "node-sqlite3-wasm";
import { expect, onTestFinished, test, vi } from "vitest";
import { analyzeLogs } from "../../src/analysis/analyze.ts";
import { findLogs } from "../../src/logs/find-logs.ts";
import { folderWith } from "../support/workspace.ts";

const START_MS = Date.UTC(2026, 5, 1);
const TABLES = `
  CREATE TABLE session (id, parent_id, directory, version, time_created);
  CREATE TABLE session_v2 (id, parent_id, directory, version, time_created);
  CREATE TABLE message (id, session_id, time_created, time_updated, data);
  CREATE TABLE part (id, message_id, session_id, time_updated, data);
  CREATE TABLE session_message (id, session_id, type, seq, time_updated, data);`;

/** A store as a running opencode leaves it: every row is still in the write-ahead log. */
function openStore(folder: string) {
  const live = join(folderWith(), "live");
  const database = new sqlite.Database(live);
  onTestFinished(() => database.close());
  database.exec(`PRAGMA locking_mode = EXCLUSIVE; PRAGMA journal_mode = WAL; ${TABLES}`);
  let count = 0;
  const insert = (table: string, ...row: unknown[]) => {
    const values = row.map((each) => (each && typeof each === "object" ? JSON.stringify(each) : each));
    database.run(`INSERT INTO ${table} VALUES (${row.map(() => "?")})`, values as string[]);
    mkdirSync(folder, { recursive: true });
    for (const ending of ["", "-wal"]) copyFileSync(live + ending, join(folder, `opencode.db${ending}`));
  };
  const turn = (input: number) => ({
    time: { created: START_MS + ++count * 1000 },
    tokens: { input, output: 5, reasoning: 0, cache: { read: 0, write: 0 } },
  });
  return {
    session: (id: string, parent: string | null = null, table = "session") =>
      insert(table, id, parent, "/w/shop", "1.19.5", START_MS + count),
    reply(session: string, input: number, part: object = { type: "text", text: "Done." }) {
      const info = {
        role: "assistant",
        providerID: "anthropic",
        modelID: "claude-sonnet-4-5",
        ...turn(input),
      };
      insert("message", `m${count}`, session, info.time.created, info.time.created, info);
      insert("part", `p${count}`, `m${count}`, session, info.time.created, part);
    },
    flatReply(session: string, input: number) {
      const data = {
        model: { providerID: "anthropic", id: "claude-sonnet-4-5" },
        content: [],
        ...turn(input),
      };
      insert("session_message", `m${count}`, session, "assistant", count, data.time.created, data);
    },
  };
}

const figures = async (paths?: string[]) =>
  (await analyzeLogs({ paths })).sessions.map(({ requests, recorded, edits }) => [
    requests,
    recorded.inputTokens,
    edits,
  ]);

test("a store is found without a path, with its subagents and newest rows, and is left as it was", async () => {
  const home = folderWith();
  for (const name of [
    "HOME",
    "USERPROFILE",
    "XDG_DATA_HOME",
    "CLAUDE_CONFIG_DIR",
    "CODEX_HOME",
    "PI_CODING_AGENT_DIR",
    "GEMINI_CLI_HOME",
    "COPILOT_HOME",
    "PI_CODING_AGENT_SESSION_DIR",
  ])
    vi.stubEnv(name, home);
  onTestFinished(() => void vi.unstubAllEnvs());
  const store = openStore(join(home, "opencode"));
  for (const [id, parent] of [["ses_a"], ["ses_child", "ses_a"], ["ses_empty"]]) store.session(id, parent);
  const input = { oldString: "def total(lines):", newString: "def total(rows):" };
  store.reply("ses_a", 1000, { type: "tool", tool: "edit", callID: "c", state: { input, output: "ok" } });
  store.reply("ses_child", 200);
  expect(await figures()).toEqual([[2, 1200, 1]]);
  store.reply("ses_a", 3000);
  expect(await figures()).toEqual([[3, 4200, 1]]);
  expect(readdirSync(join(home, "opencode")).sort()).toEqual(["opencode.db", "opencode.db-wal"]);

  const [beta, own] = [folderWith(), folderWith()];
  for (const [folder, input] of [
    [beta, 70],
    [own, 80],
  ] as const) {
    const other = openStore(folder);
    other.session(`ses_${input}`);
    other.reply(`ses_${input}`, input);
  }
  symlinkSync(join(beta, "opencode.db"), join(home, "opencode", "opencode-beta.db"));
  vi.stubEnv("OPENCODE_DB", join(own, "opencode.db"));
  expect((await figures()).map(([, input]) => input).sort()).toEqual([4200, 70, 80]);
});

test("a session that version 2 took over is counted once", async () => {
  const folder = folderWith();
  const store = openStore(folder);
  store.session("ses_a");
  store.reply("ses_a", 1000);
  store.session("ses_a", null, "session_v2");
  for (const input of [1000, 2000]) store.flatReply("ses_a", input);
  expect(await figures([folder])).toEqual([[2, 3000, 0]]);
});

test("another database, or a broken one, is named and skipped", async () => {
  const folder = folderWith({ "empty.db": "" });
  writeFileSync(join(folder, "broken.db"), "no database ".repeat(100));
  const other = new sqlite.Database(join(folder, "other.db"));
  other.exec("CREATE TABLE session (cookie)");
  other.close();
  expect((await findLogs([folder])).skipped.map(({ reason }) => reason)).toEqual([
    expect.stringContaining("file is not a database"),
    "not a log of a known format",
    expect.stringContaining("no such column"),
  ]);
});
