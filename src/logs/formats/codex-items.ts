import type { ToolDefinition } from "../../conversation/messages.ts";
import { asList, asText, isFields } from "./plain-fields.ts";

/** Codex counts this many bytes as a token. */
const BYTES_PER_TOKEN = 4;

/** The log keeps a tool's whole output, with the limit at which the model got only its head and tail. */
export function asSent(output: string, limitTokens = Number.POSITIVE_INFINITY): string {
  const limit = limitTokens * BYTES_PER_TOKEN;
  if (Buffer.byteLength(output) <= limit) return output;
  const bytes = Buffer.from(output);
  const half = Math.floor(limit / 2);
  const head = bytes.toString("utf8", 0, half).replace(/\uFFFD$/, "");
  const tail = bytes.toString("utf8", bytes.length - half).replace(/^\uFFFD{1,3}/, "");
  return `${head}…${Math.ceil((bytes.length - limit) / BYTES_PER_TOKEN)} tokens truncated…${tail}`;
}

/** An MCP server is a namespace, whose name goes before those of its tools. */
export const toolsIn = (tools: unknown, prefix = ""): ToolDefinition[] =>
  asList(tools, (tool) => {
    if (!isFields(tool)) return undefined;
    const name = asText(tool.name) ?? asText(tool.type) ?? "tool";
    if (tool.type === "namespace")
      return toolsIn(tool.tools, /^mcp__/.test(name) ? name.replace(/(__)?$/, "__") : "");
    const parameters = [tool.parameters, tool.format].find(isFields) ?? {};
    return [{ name: prefix + name, description: asText(tool.description) ?? "", parameters }];
  }).flat();
