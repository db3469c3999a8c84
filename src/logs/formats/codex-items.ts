import type { ToolDefinition } from "../../conversation/messages.ts";
import { asList, asText, isFields } from "./plain-fields.ts";

/** Codex counts this many bytes as a token. */
export const CODEX_BYTES_PER_TOKEN = 4;

/** Past its limit, Codex sends so many bytes from each end of an output, with a notice between them. */
export function codexCut(bytes: number, limitTokens: number): { half: number; notice: string } | undefined {
  const limit = limitTokens * CODEX_BYTES_PER_TOKEN;
  if (bytes <= limit) return undefined;
  const cutTokens = Math.ceil((bytes - limit) / CODEX_BYTES_PER_TOKEN);
  return { half: Math.floor(limit / 2), notice: `…${cutTokens} tokens truncated…` };
}

/** The log keeps a tool's whole output, with the limit at which the model got only its head and tail. */
export function asSent(output: string, limitTokens: number | undefined): string {
  const cut = limitTokens && codexCut(Buffer.byteLength(output), limitTokens);
  if (!cut) return output;
  const bytes = Buffer.from(output);
  const head = bytes.toString("utf8", 0, cut.half).replace(/\uFFFD$/, "");
  return head + cut.notice + bytes.toString("utf8", bytes.length - cut.half).replace(/^\uFFFD{1,3}/, "");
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
