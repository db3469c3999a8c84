import { expect, test } from "vitest";
import { loadTokenizer } from "../../src/conversation/tokenizer.ts";
import { measureOverhead } from "../../src/library/overhead.ts";
import { folderWith } from "../support/workspace.ts";
import { MCP_SERVER } from "./mcp-server.ts";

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
    await measure({ [name]: RULES, "server.mjs": MCP_SERVER, ...settings }),
  ];
  const rules = (await loadTokenizer("o200k_base")).count(RULES);
  expect(parts.find((part) => part.name === name).tokens).toBeCloseTo(rules, -1);
  expect(parts.filter(({ kind }) => kind === "mcp")).toMatchObject([{ name: "my-tracker" }]);
  expect(totalTokens - bare.totalTokens).toBeGreaterThan(rules);
});
