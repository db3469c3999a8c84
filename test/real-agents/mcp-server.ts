/** The script of an MCP server with as many tools as a real one has. */
export const MCP_SERVER = `
import { createInterface } from "node:readline";
const tools = Array.from({ length: 40 }, (_, n) => ({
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
