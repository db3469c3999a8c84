import { expect, test } from "vitest";
import { loadTokenizer } from "../../src/conversation/tokenizer.ts";
import { measureOverhead } from "../../src/library/overhead.ts";
import { folderWith } from "../support/workspace.ts";

const SERVER = `
import { createInterface } from "node:readline";
const tools = Array.from({ length: 30 }, (_, n) => ({
  name: "ticket_" + n,
  description: "Changes one field of a ticket, and tells its watchers.",
  inputSchema: { type: "object", properties: { id: { type: "string" } } },
}));
for await (const line of createInterface({ input: process.stdin })) {
  const { id, method, params } = JSON.parse(line);
  const greeting = { ...params, capabilities: { tools: {} }, serverInfo: { name: "t", version: "1" } };
  const result = method === "initialize" ? greeting : method === "tools/list" ? { tools } : {};
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: "2.0", id, result }));
}`;

const RULES = Array.from({ length: 300 }, (_, n) => `- Rule ${n}: keep the widget tidy.`).join("\n");
const SERVERS = JSON.stringify({ mcpServers: { "my-tracker": { command: "node", args: ["server.mjs"] } } });

test.each([
  ["claude-code", "CLAUDE.md", { ".mcp.json": SERVERS }],
  [
    "codex",
    "AGENTS.md",
    { ".codex/config.toml": '[mcp_servers.my-tracker]\ncommand = "node"\nargs = ["server.mjs"]' },
  ],
  ["pi", "AGENTS.md", { ".pi/mcp.json": SERVERS }],
])("overhead names the instructions and the MCP server of %s", async (agent, name, settings) => {
  const measure = (files = {}) =>
    measureOverhead({ agent, repo: folderWith(files), allowCommands: true, maxGrowth: 5 }, () => {});
  const [bare, { parts, totalTokens }] = [
    await measure(),
    await measure({ [name]: RULES, "server.mjs": SERVER, ...settings }),
  ];
  const rules = (await loadTokenizer("o200k_base")).count(RULES);
  expect(parts.find((part) => part.name === name).tokens).toBeCloseTo(rules, -1);
  expect(parts.filter(({ kind }) => kind === "mcp")).toMatchObject([{ name: "my-tracker" }]);
  expect(totalTokens - bare.totalTokens).toBeGreaterThan(rules);
});
