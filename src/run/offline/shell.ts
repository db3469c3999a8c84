import type { AgentFile } from "../../agents/program/agent-file.ts";
import type { Reply } from "../../conversation/exchange.ts";
import type { Request, ToolCall } from "../../conversation/messages.ts";
import { shellQuote } from "../../core/text.ts";
import type { Scene } from "../../gateway/responder.ts";
import type { Call } from "../../journal/events.ts";
import type { Scenario, Step } from "../../scenarios/scenario.ts";
import { type Move, nextMove } from "./scripted-model.ts";

type Shell = NonNullable<AgentFile["shell"]>;
type Given = Readonly<Record<string, string | number | undefined>>;

/** Node is the one program that is sure to be there. Bytes are kept as they are, and so are CRLF line ends. */
const REPLACE =
  'let[,p,...a]=process.argv,t=fs.readFileSync(p,"latin1"),[o,n]=a.map(s=>Buffer.from(t.includes("\\r\\n")?s.replaceAll("\\n","\\r\\n"):s).toString("latin1"));fs.writeFileSync(p,t.replace(o,()=>n),"latin1")';

function commandFor(tool: string, given: Given, testCommand: readonly string[]): string {
  const line = (...words: readonly unknown[]): string =>
    words.map((word) => shellQuote(String(word))).join(" ");
  const path = `./${given.path}`;
  switch (tool) {
    case "grep":
      return `${line("grep", "-rnIE", "--exclude-dir=.?*", "--exclude-dir=node_modules", "-e", given.pattern, ".")} | sort | head -100`;
    case "read":
      return given.from ? line("sed", "-n", `${given.from},${given.to}p`, path) : line("cat", path);
    case "edit":
      return line(process.execPath, "-e", REPLACE, path, given.old, given.new);
    case "write":
      return `${line("mkdir", "-p", path.slice(0, path.lastIndexOf("/")))} && ${line("printf", "%s", given.text)} > ${line(path)}`;
    default:
      return line(...testCommand);
  }
}

/** The call as the script meant it. Each shell call carries that in its `echo`. */
function asMeant(call: Call): Call {
  if (call.outcome.kind !== "reply") return call;
  const calls = call.outcome.calls?.flatMap(({ echo }): ToolCall[] => (echo ? [JSON.parse(echo)] : []));
  return { ...call, outcome: { ...call.outcome, calls } };
}

/** `--perturb` varies the spacing of a task. */
const unspaced = (text: string): string => text.replace(/\s+/g, "");

/** A program also asks for summaries and titles. Those requests lack its tools, or end in words that are not the task. */
function isSideCall({ task }: Step, { messages, tools = [] }: Request, { tool }: Shell): boolean {
  const sinceReply = messages.slice(messages.findLastIndex(({ role }) => role === "assistant") + 1);
  const said = sinceReply.filter(({ role, isNote }) => role === "user" && !isNote);
  const isOnTask =
    said.length === 0 || sinceReply.some(({ content }) => unspaced(content).includes(unspaced(task)));
  return !isOnTask || !tools.some(({ name }) => name === tool);
}

/** How the agent file's `shell` misses the tools that the program offers, if it does. */
export function shellMismatch({ tools = [] }: Request, { tool, argument }: Shell): string | undefined {
  const offered = tools.find(({ name }) => name === tool);
  if (!offered && tools.length > 0)
    return `the tool "${tool}", but the program offers ${tools.map(({ name }) => name).join(", ")}`;
  const taken = Object.keys(offered?.parameters.properties ?? {});
  return taken.length > 0 && !taken.includes(argument)
    ? `the argument "${argument}", but ${tool} takes ${taken.join(", ")}`
    : undefined;
}

/** The scripted model's reply to a program, which it drives through the program's shell tool. */
export async function shellReply(
  scenario: Scenario,
  step: Step,
  request: Request,
  scene: Scene,
  shell: Shell,
): Promise<Pick<Reply, "text" | "calls">> {
  if (isSideCall(step, request, shell)) return { text: `The task in hand: ${step.task}` };
  const { testCommand } = scene.workspace;
  const tools = testCommand ? [{ name: "test", description: "", parameters: {} }] : [];
  const move: Move = await nextMove(
    scenario,
    step,
    { ...request, tools },
    { ...scene, calls: scene.calls.map(asMeant) },
  );
  const run = (command: string, echo?: string): ToolCall => ({
    id: "",
    name: shell.tool,
    arguments: JSON.stringify({ [shell.argument]: command }),
    echo,
  });
  if (typeof move === "string") return { text: move, calls: shell.finish ? [run(shell.finish)] : undefined };
  const commands = move.map(([tool, given]) => commandFor(tool, given as Given, testCommand ?? []));
  const meant = move.map(([name, given]) =>
    JSON.stringify({ id: "", name, arguments: JSON.stringify(given) }),
  );
  // Programs may run parallel calls at once, so edits go in one command.
  const isChange = move.some(([tool]) => tool === "edit" || tool === "write");
  return {
    text: "",
    calls: isChange
      ? [run(commands.join(" &&\n"), meant[0])]
      : commands.map((command, at) => run(command, meant[at])),
  };
}
