import type { Reply } from "../../conversation/exchange.ts";
import type { Message, ToolCall } from "../../conversation/messages.ts";
import { replyOf } from "../../conversation/reply.ts";
import type { Turn } from "../../conversation/transcript.ts";
import { entriesOf } from "../../conversation/turns.ts";
import type { Gateway } from "../../gateway/gateway.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import { type ArmFilter, openArmFilter } from "../add-on/arm-filter.ts";
import type { Agent, Arm } from "../agent.ts";
import { filesIn, openDialogue, orPlaceholder } from "../dialogue.ts";
import { withEssentials, withUserFirst } from "../essentials.ts";
import { runTool, type Toolbox, toolboxFor } from "./toolbox.ts";

/** The same for every arm. No strategy can change it. */
const SYSTEM_PROMPT = `You are a coding agent working in the user's repository. Follow its conventions.
Use the tools to find and read what you need. Files change only through the edit and write tools. When the work is done, reply without calling a tool.
To answer a question, change nothing, and end your last reply with a line of the form "ANSWER: <value>".`;

const CUT_OFF =
  "Error: the reply was cut off at the length limit, so this call was not run. Make a smaller change.";

async function runCalls(
  calls: readonly ToolCall[],
  { finish }: Reply,
  toolbox: Toolbox,
  workspace: Workspace,
  gateway: Gateway,
  filter: ArmFilter | undefined,
): Promise<Message[]> {
  const results: Message[] = [];
  for (const [position, call] of calls.entries()) {
    const changesFiles = toolbox.tools.get(call.name)?.changesFiles;
    const run = async (): Promise<string> =>
      changesFiles && finish === "length" ? CUT_OFF : runTool(toolbox, call, workspace);
    // The journal holds results and not files, so a change is made again even where its result is recorded.
    const changed = changesFiles ? await run() : undefined;
    const content = await gateway.toolResult(position, call.name, async () => {
      const result = changed ?? (await run());
      return filter?.apply({ name: call.name, call: call.arguments, result }) ?? result;
    });
    results.push({ role: "tool", content, callId: call.id });
  }
  return results;
}

/** The model calls tools until it replies without one. */
export function openToolLoop(arm: Arm): Agent {
  const dialogue = openDialogue(arm, SYSTEM_PROMPT);
  const filter = openArmFilter(arm);
  return {
    close: async () => filter?.close(),
    async work(task, workspace, gateway) {
      const toolbox = toolboxFor(workspace);
      const first = { entries: await dialogue.begin(task, workspace.repo, gateway), index: dialogue.turn };
      const filesSent = filesIn(first.entries);
      let turns: readonly Turn[] = [...dialogue.history, first];

      for (let requests = 1; ; requests++) {
        const messages = dialogue.messages(withUserFirst(turns));
        const exchange = await gateway.call({ messages, tools: toolbox.definitions }, "step");
        const [{ outcome }, reply] = [exchange, replyOf(exchange)];
        if (outcome.kind === "overflow" || !reply) return { outcome, filesSent };

        const results = await runCalls(reply.calls ?? [], outcome, toolbox, workspace, gateway, filter);
        const { answer } = entriesOf(
          reply.calls ? reply : { ...reply, content: orPlaceholder(reply.content) },
          results,
        );
        const newest = dialogue.add([...(requests === 1 ? first.entries : []), ...answer]);
        if (!reply.calls) return { outcome, filesSent };
        if (requests >= arm.maxRequests)
          return { outcome: { ...outcome, text: reply.content }, filesSent, hitRequestLimit: true };

        await dialogue.proceed(task, gateway);
        turns = withEssentials(dialogue.history, first, newest);
      }
    },
  };
}
