import { randomUUID } from "node:crypto";
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { loadAgentFile, withModelUntold } from "../../src/agents/program/agent-file.ts";
import { openBridge } from "../../src/agents/program/bridge.ts";
import { copyIn, failureOf, launch, openScratchFor } from "../../src/agents/program/launch.ts";
import { analyzeLogs } from "../../src/analysis/analyze.ts";
import { type Request, textOf } from "../../src/conversation/messages.ts";
import { loadTokenizer } from "../../src/conversation/tokenizer.ts";
import { MCP_SERVER } from "./mcp-server.ts";

export type Client = "claude-code" | "codex" | "pi";
export type Call = readonly [tool: string, given: unknown];

export interface Job {
  /** The repo's files. */
  readonly files?: Readonly<Record<string, string>>;
  /** One call for each request. The reply after the last ends the job. */
  readonly calls?: (repo: string) => readonly Call[];
  /** Variables that the user had set before. */
  readonly env?: Readonly<Record<string, string>>;
  /** The same for flags. */
  readonly flags?: readonly string[];
  /** Pasted as a user would: into its file, as a variable of the shell, or as the program's flags. */
  readonly paste?: { readonly file: string | null; readonly text: string };
  /** The input sizes to report, in place of the first requests' own. */
  readonly reported?: readonly number[];
  /** Half of each request is reported as read from the cache. */
  readonly isCached?: boolean;
}

export interface Seen extends Request {
  readonly inputTokens: number;
  readonly cacheReadTokens: number;
  readonly outputTokens: number;
  readonly isFast: boolean;
}

const LOGS = { "claude-code": ".claude/projects", codex: ".codex/sessions", pi: ".pi/agent/sessions" };

/** pi has a default model for each provider, so it is given Anthropic's key and the bridge's address. */
const PI = {
  start: ["pi", "-p", "--approve", "--", "{task}"],
  env: { PI_OFFLINE: "1", ANTHROPIC_API_KEY: "{key}" },
  files: { ".pi/agent/models.json": '{"providers": {"anthropic": {"baseUrl": "{url}"}}}' },
};

const SERVERS = JSON.stringify({ mcpServers: { tracker: { command: "node", args: ["server.mjs"] } } });

/** Every job has an MCP server connected, as it changes what some settings do. */
const SERVER_FILES = {
  "claude-code": { ".mcp.json": SERVERS },
  codex: { ".codex/config.toml": '[mcp_servers.tracker]\ncommand = "node"\nargs = ["server.mjs"]' },
  pi: { ".pi/mcp.json": SERVERS },
};

function agentFile(client: Client, { paste, env, flags = [] }: Job) {
  const own = {
    ...withModelUntold(loadAgentFile(client, ".", { trustsRepo: true })),
    ...(client === "pi" && PI),
  };
  // Claude Code searches for tools by default, but not behind a gateway such as the bridge.
  const file = {
    ...own,
    start: own.start.toSpliced(1, 0, ...flags),
    env: { ...own.env, ENABLE_TOOL_SEARCH: "true", ...env },
    timeout: 240,
  };
  if (!paste || paste.file?.startsWith("shop/")) return file;
  if (paste.file) return { ...file, files: { ...file.files, [paste.file.replace("~/", "")]: paste.text } };
  const [program, ...words] = paste.text.split(" ");
  if (program === "export")
    return { ...file, env: { ...file.env, ...Object.fromEntries([words[0].split("=")]) } };
  if (program === "unset")
    return {
      ...file,
      env: Object.fromEntries(Object.entries(file.env).filter(([name]) => name !== words[0])),
    };
  if (program !== file.start[0]) throw new Error(`Cannot paste ${paste.text}`);
  return { ...file, start: file.start.toSpliced(client === "codex" ? 2 : 1, 0, ...words) };
}

/** Has the real program do a job on its default model. Gives what the model saw, and the analysis of the program's own log. */
export async function work(client: Client, given: Job) {
  const { files = {}, calls, reported = [], isCached } = given;
  const { count } = await loadTokenizer("o200k_base");
  const sizeOf = ({ messages, tools = [] }: Request) =>
    count(JSON.stringify(tools) + messages.map(textOf).join("\n"));
  const file = agentFile(client, given);
  const program = { file, model: "", root: "shop", hidden: [], allowNetwork: false };
  const scratch = openScratchFor(program);
  const repo = copyIn(scratch, "shop");
  mkdirSync(repo, { recursive: true });
  const inRepo = { ...files, ...SERVER_FILES[client], "server.mjs": MCP_SERVER };
  const [, ownFile] = given.paste?.file?.split("shop/") ?? [];
  if (ownFile) inRepo[ownFile] = `${given.paste.text}\n${inRepo[ownFile] ?? ""}`;
  for (const [path, text] of Object.entries(inRepo)) {
    mkdirSync(dirname(join(repo, path)), { recursive: true });
    writeFileSync(join(repo, path), text);
  }
  const script = calls?.(repo) ?? [];
  const seen: Seen[] = [];
  const bridge = await openBridge({
    count: sizeOf,
    async answer(request, { body }) {
      const [name, input] = script[seen.length] ?? [];
      const id = randomUUID().replaceAll("-", "");
      const message = name
        ? { content: "", calls: [{ id: `call_${id}`, name, arguments: JSON.stringify(input) }] }
        : { content: "<summary>All is done.</summary>" };
      const inputTokens = reported[seen.length] ?? sizeOf(request);
      const usage = {
        inputTokens,
        cacheReadTokens: isCached ? inputTokens >> 1 : 0,
        outputTokens: count(textOf(message)),
      };
      seen.push({ ...request, ...usage, isFast: body.speed === "fast" || body.service_tier === "priority" });
      return { id, message: { role: "assistant", ...message }, finish: "stop", ...usage };
    },
  });
  try {
    const job = {
      task: "Do the job.",
      session: randomUUID(),
      resumes: false,
      signal: new AbortController().signal,
    };
    const exit = await launch(program, scratch, bridge, job);
    const failure = failureOf(exit, file);
    if (failure) throw new Error(`${client} ${failure}`);
    return { seen, analysis: await analyzeLogs({ paths: [join(scratch.home, LOGS[client])], cache: false }) };
  } finally {
    scratch.remove();
    await bridge.close();
  }
}

export const shell = (client: Client, command: string): Call =>
  client === "codex"
    ? ["exec", { input: `text((await tools.exec_command({ cmd: ${JSON.stringify(command)} })).output)` }]
    : [client === "pi" ? "bash" : "Bash", { command }];
