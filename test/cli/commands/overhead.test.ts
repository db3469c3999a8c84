import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { measureOverhead } from "../../../src/library/overhead.ts";
import { cli } from "../../support/cli.ts";
import { folderWith } from "../../support/workspace.ts";

/** Asks for a title, then sends its tools and the repo's RULES.md. */
const AGENT = `
import { existsSync, readFileSync, writeFileSync } from "node:fs";
const [url, key, task] = process.argv.slice(2);
const send = (content, tools) => fetch(url + "/v1/chat/completions", {
  method: "POST",
  headers: { authorization: "Bearer " + key },
  body: JSON.stringify({ model: "m", tools, messages: [{ role: "system", content }, { role: "user", content: task }] }),
});
writeFileSync("RULES.md", existsSync("RULES.md") ? readFileSync("RULES.md") : "");
await send("Give a title. ".repeat(500));
await send("Be good. " + readFileSync("RULES.md"), ["sh", "mcp__db__get", "mcp__db__put"].map((name) => ({ function: { name } })));`;

const agentFolder = (script = AGENT) =>
  folderWith({
    "agent.mjs": script,
    "agent.yaml": JSON.stringify({
      start: [process.execPath, "{folder}/agent.mjs", "{url}", "{key}", "{task}"],
    }),
  });

const measure = (options = {}, script = AGENT) =>
  measureOverhead(
    {
      agent: join(agentFolder(script), "agent.yaml"),
      repo: folderWith(),
      allowCommands: true,
      maxGrowth: 5,
      ...options,
    },
    () => {},
  );

test("it itemises the first request with tools, and exits 1 where that outgrew a baseline", async () => {
  const [cwd, repo] = [agentFolder(), folderWith({ "RULES.md": "Name things well. ".repeat(100) })];
  const before = await measure();
  writeFileSync(join(cwd, "before.json"), JSON.stringify(before));
  const flags = [
    "--agent",
    "agent.yaml",
    "--repo",
    repo,
    "--allow-commands",
    "--baseline",
    "before.json",
    "--json",
  ];
  const { code, stdout } = await cli(["overhead", ...flags], cwd, { PATH: process.env.PATH });
  const { parts, totalTokens, baseline } = JSON.parse(stdout);
  expect(code).toBe(1);
  expect(parts.filter(({ kind }) => kind !== "other").map(({ name }) => name)).toEqual([
    "RULES.md",
    "db",
    "sh",
    "system prompt",
  ]);
  expect(baseline.changes[0]).toEqual({ kind: "instructions", name: "RULES.md", tokens: 400 });
  expect(totalTokens - before.totalTokens).toBeCloseTo(400, -1);
  expect((await measure({ baseline: join(cwd, "before.json") })).baseline).toMatchObject({
    passed: true,
    growthPct: 0,
  });
});

test("a server that did not start is named, and leaves a baseline undecided", async () => {
  const cwd = agentFolder();
  const repo = folderWith({
    ".mcp.json": '{"mcpServers": {"db": {}, "lost": {}, "off": {"disabled": true}}}',
  });
  writeFileSync(join(cwd, "before.json"), JSON.stringify(await measure()));
  const flags = ["--agent", "agent.yaml", "--repo", repo, "--allow-commands", "--baseline", "before.json"];
  const { code, stdout } = await cli(["overhead", ...flags], cwd, { PATH: process.env.PATH });
  expect(code).toBe(4);
  expect(stdout).toMatch(/nothing of the MCP server lost\..*Undecided/s);
});

test("bad input, and a program that sends nothing, are refused with the cause", async () => {
  const saved = (text: string) => ({ baseline: join(folderWith({ "b.json": text }), "b.json") });
  for (const [options, message] of [
    [{ allowCommands: false }, "Add --allow-commands"],
    [{ agent: "tools" }, "--agent takes claude-code"],
    [{ repo: "no-such-folder" }, "There is no folder"],
    [saved('{"error": "x"}'), "is not what overhead --json prints"],
    [saved('{"totalTokens": 5, "encoding": "gpt2"}'), "Give the same --encoding"],
  ])
    await expect(measure(options)).rejects.toThrow(message);
  await expect(measure({}, 'console.log("Log in")')).rejects.toThrow(
    'printed "Log in", and sent the bridge no request',
  );
});
