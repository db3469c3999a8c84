import type { ToolCall, ToolDefinition } from "../../conversation/messages.ts";
import { parseJson } from "../../core/parse-json.ts";
import { oneLine } from "../../core/text.ts";
import { Refusal } from "../../repo/refusal.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import { edit, write } from "./change.ts";
import { python, test } from "./execute.ts";
import { grep } from "./grep.ts";
import { list, read } from "./look.ts";
import type { Tool } from "./tool.ts";

export interface Toolbox {
  readonly tools: ReadonlyMap<string, Tool>;
  readonly definitions: readonly ToolDefinition[];
}

const toolboxOf = (tools: readonly Tool[]): Toolbox => ({
  tools: new Map(tools.map((tool) => [tool.definition.name, tool])),
  definitions: tools.map(({ definition }) => definition),
});

const SANDBOXED = toolboxOf([list, grep, read, edit, write, python]);
const WITH_TESTS = toolboxOf([...SANDBOXED.tools.values(), test]);

export const toolboxFor = ({ runTests }: Workspace): Toolbox => (runTests ? WITH_TESTS : SANDBOXED);

/** A tool's failure is a result that the model reads. It never ends the run. */
export async function runTool({ tools }: Toolbox, call: ToolCall, workspace: Workspace): Promise<string> {
  try {
    const tool = tools.get(call.name);
    if (!tool)
      throw new Refusal(
        `there is no tool ${oneLine(call.name, 60)}. The tools are ${[...tools.keys()].join(", ")}`,
      );
    const given = parseJson(call.arguments.trim() || "{}");
    if (typeof given !== "object" || Array.isArray(given))
      throw new Refusal("the arguments are not a JSON object");
    // Models write null for an argument that they leave out.
    return await tool.run(
      Object.fromEntries(Object.entries(given ?? {}).filter(([, value]) => value !== null)),
      workspace,
    );
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    return `Error: ${error.message}${error.message.endsWith("?") ? "" : "."}`;
  }
}
