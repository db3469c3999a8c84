import type { AgentFile, OwnTool } from "../../agents/program/agent-file.ts";
import type { ToolCall, ToolDefinition } from "../../conversation/messages.ts";
import { shellQuote } from "../../core/text.ts";
import { hunksOf } from "../../scenarios/history/reference.ts";
import type { Action } from "./scripted-model.ts";

type Job = keyof NonNullable<AgentFile["tools"]>;
type Values = Readonly<Record<string, unknown>>;

/** Node is the one program that is sure to be there. Bytes are kept as they are, and so are CRLF line ends. */
const REPLACE =
  'let[,p,...a]=process.argv,t=fs.readFileSync(p,"latin1"),[o,n]=a.map(s=>Buffer.from(t.includes("\\r\\n")?s.replaceAll("\\n","\\r\\n"):s).toString("latin1"));fs.writeFileSync(p,t.replace(o,()=>n),"latin1")';

const line = (...words: readonly string[]): string => words.map(shellQuote).join(" ");

export function commandFor(action: Action, testCommand: readonly string[] = []): string {
  if (action.tool === "test") return line(...testCommand);
  if (action.tool === "grep")
    return `${line("grep", "-rnIE", "--exclude-dir=.?*", "--exclude-dir=node_modules", "-e", action.pattern, ".")} | sort | head -100`;
  const path = `./${action.path}`;
  if (action.tool === "read")
    return action.from ? line("sed", "-n", `${action.from},${action.to}p`, path) : line("cat", path);
  if (action.tool === "edit") return line(process.execPath, "-e", REPLACE, path, action.old, action.new);
  return `${line("mkdir", "-p", path.slice(0, path.lastIndexOf("/")))} && ${line("printf", "%s", action.text)} > ${line(path)}`;
}

/** Changes as `apply_patch` takes them. */
export function patchOf(
  files: readonly { path: string; before: string | undefined; text: string }[],
): string {
  const sections = files.flatMap(({ path, before, text }) =>
    before
      ? [`*** Update File: ${path}`, ...hunksOf(before, text, 3).flatMap((lines) => ["@@", ...lines])]
      : [`*** Add File: ${path}`, ...hunksOf("", text, 0).flat()],
  );
  return ["*** Begin Patch", ...sections, "*** End Patch"].join("\n");
}

/** The first tool that the agent file names for a job and that the request offers. */
export function toolFor(
  job: Job,
  { tools, shell }: AgentFile,
  offered: readonly ToolDefinition[] = [],
): OwnTool | undefined {
  const plain =
    job === "shell" && shell ? [{ tool: shell.tool, arguments: { [shell.argument]: "{command}" } }] : [];
  return [...plain, ...(tools?.[job] ?? [])].find(({ tool }) => offered.some(({ name }) => name === tool));
}

/** A placeholder on its own is its value. In a longer text, which is code, it is that value as JSON. */
export function callOf({ tool, arguments: template }: OwnTool, values: Values, meant?: Action): ToolCall {
  const filled = JSON.stringify(template, (_, value: unknown) => {
    if (typeof value !== "string") return value;
    const [, alone] = /^\{(\w+)\}$/.exec(value) ?? [];
    if (alone) return values[alone];
    return value.replace(/\{(\w+)\}/g, (all, name) => (name in values ? JSON.stringify(values[name]) : all));
  });
  return { id: "", name: tool, arguments: filled, echo: meant && JSON.stringify(meant) };
}

/** How the agent file's `shell` misses the tools that the program offers, if it does. */
export function shellMismatch(file: AgentFile, tools: readonly ToolDefinition[] = []): string | undefined {
  if (!file.shell || tools.length === 0) return undefined;
  const { tool, argument } = file.shell;
  if (!toolFor("shell", file, tools))
    return `the tool "${tool}", but the program offers ${tools.map(({ name }) => name).join(", ")}`;
  const taken = Object.keys(tools.find(({ name }) => name === tool)?.parameters.properties ?? {});
  return taken.length > 0 && !taken.includes(argument)
    ? `the argument "${argument}", but ${tool} takes ${taken.join(", ")}`
    : undefined;
}
