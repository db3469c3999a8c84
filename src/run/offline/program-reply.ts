import type { AgentFile } from "../../agents/program/agent-file.ts";
import type { Reply } from "../../conversation/exchange.ts";
import type { Request, ToolCall } from "../../conversation/messages.ts";
import type { RepoFile } from "../../repo/snapshot.ts";
import { callOf, commandFor, patchOf, toolFor } from "./program-calls.ts";
import {
  type Action,
  CANNOT_TELL,
  changedBy,
  editsFor,
  isChange,
  nextMove,
  roundsOf,
  type Situation,
} from "./scripted-model.ts";

type Given = Omit<Situation, "messages" | "canSearch" | "canTest" | "meaningOf">;

/** `--perturb` varies the spacing of a task. */
const unspaced = (text: string): string => text.replace(/\s+/g, "");

/** A program also asks for summaries and titles. Those requests lack its tools, or end in words that are not the task. */
function isSideCall(task: string, file: AgentFile, { messages, tools }: Request): boolean {
  const sinceReply = messages.slice(messages.findLastIndex(({ role }) => role === "assistant") + 1);
  const said = sinceReply.filter(({ role, isNote }) => role === "user" && !isNote);
  const isOnTask =
    said.length === 0 || sinceReply.some(({ content }) => unspaced(content).includes(unspaced(task)));
  return !isOnTask || !(toolFor("shell", file, tools) ?? toolFor("read", file, tools));
}

/** Each call carries what the script meant in its `echo`, which is lost where a program gives it another id. */
function meaningIn({ calls }: Given): Situation["meaningOf"] {
  const made = calls.flatMap(({ outcome }) => (outcome.kind === "reply" && outcome.calls) || []);
  return (call) => {
    const echo = call.echo ?? made.find((own) => own.arguments === call.arguments)?.echo;
    return echo ? JSON.parse(echo) : undefined;
  };
}

/** The scripted model's reply to a program: through the program's own tools where it offers them, else its shell. */
export async function programReply(
  file: AgentFile,
  request: Request,
  given: Given,
): Promise<Pick<Reply, "text" | "calls">> {
  const { step, workspace } = given;
  if (isSideCall(step.task, file, request)) return { text: `The task in hand: ${step.task}` };
  const shell = toolFor("shell", file, request.tools);
  const situation: Situation = {
    ...given,
    messages: request.messages,
    canSearch: Boolean(shell ?? toolFor("search", file, request.tools)),
    canTest: Boolean(shell && workspace.testCommand),
    meaningOf: meaningIn(given),
  };

  /** Programs may run parallel calls at once, so several edits go in one command. */
  function inShell(actions: readonly Action[]): ToolCall[] {
    const command = actions.map((action) => commandFor(action, workspace.testCommand)).join(" &&\n");
    return shell && command ? [callOf(shell, { command }, actions[0])] : [];
  }

  function inOwnTool(action: Action): ToolCall[] {
    const job = action.tool === "grep" ? "search" : action.tool;
    const own = job !== "test" && toolFor(job, file, request.tools);
    const lines =
      action.tool === "read" && action.from && action.to ? action.to - action.from + 1 : undefined;
    return own ? [callOf(own, { ...action, lines }, action)] : [];
  }

  function changing(changed: readonly RepoFile[], actions: readonly Action[]): ToolCall[] {
    const patch = toolFor("patch", file, request.tools);
    const files = changed
      .map(({ path, text }) => ({ path, text, before: workspace.repo.get(path)?.text }))
      .filter(({ text, before }) => text !== before);
    if (patch) return [callOf(patch, { patch: patchOf(files) }, actions[0])];
    return [...actions.flatMap(inOwnTool), ...inShell(actions.filter((each) => !inOwnTool(each).length))];
  }

  // A program's own tool may refuse an edit, as of a file that it has not read. The shell then makes the rest.
  const rounds = roundsOf(situation);
  if (isChange(rounds.at(-1)?.[0]) && !isChange(rounds.at(-2)?.[0])) {
    const changed = await changedBy(situation);
    const calls = inShell(
      changed.flatMap((each) =>
        editsFor(each, given.scenario.secrets.masked(workspace.textOnDisk?.(each.path))),
      ),
    );
    if (calls.length > 0) return { text: "", calls };
  }

  const move = await nextMove(situation);
  if (typeof move === "string") {
    const command = file.shell?.finish;
    return { text: move, calls: shell && command ? [callOf(shell, { command })] : undefined };
  }
  const calls = isChange(move[0])
    ? changing(await changedBy(situation), move)
    : move.flatMap((action) => inOwnTool(action)[0] ?? inShell([action]));
  return calls.length > 0 ? { text: "", calls } : { text: CANNOT_TELL };
}
