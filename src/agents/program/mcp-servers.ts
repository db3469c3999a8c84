import { existsSync } from "node:fs";
import { join } from "node:path";
import { parseJson } from "../../core/parse-json.ts";
import { readTextFile } from "../../core/read-text-file.ts";

const KNOWN_FILES = [".mcp.json", ".pi/mcp.json", ".codex/config.toml"];
/** Where Claude Code switches off a server of `.mcp.json`. */
const CLAUDE_SETTINGS = [".claude/settings.json", ".claude/settings.local.json"];

function inJson(text: string): string[] {
  const servers: [string, unknown][] = Object.entries(Object(Object(parseJson(text)).mcpServers));
  return servers.flatMap(([name, server]) => {
    const { enabled, disabled } = Object(server);
    return enabled === false || disabled === true ? [] : name;
  });
}

function inToml(text: string): string[] {
  return text.split(/^(?=[ \t]*\[)/m).flatMap((table) => {
    const [, quoted, bare] = /^\s*\[mcp_servers\.(?:["']([^"']+)["']|([\w-]+))\]/.exec(table) ?? [];
    return /^\s*enabled\s*=\s*false/m.test(table) ? [] : (quoted ?? bare ?? []);
  });
}

/** The MCP servers that a repo switches on in these files. */
export function serversIn(root: string, files: readonly string[] = KNOWN_FILES): string[] {
  const textOf = (path: string): string =>
    existsSync(join(root, path)) ? readTextFile(join(root, path), "settings file") : "";
  const off = CLAUDE_SETTINGS.flatMap((path) => Object(parseJson(textOf(path))).disabledMcpjsonServers ?? []);
  const on = files.flatMap((path) =>
    (path.endsWith(".toml") ? inToml : inJson)(textOf(path)).filter(
      (name) => path !== ".mcp.json" || !off.includes(name),
    ),
  );
  return [...new Set(on)];
}
