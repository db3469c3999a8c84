import { parseJson } from "../../core/parse-json.ts";

/** What the clients call their tools. */
const KINDS = new Map([
  [
    "shell",
    /^(bash|bashoutput|powershell|(read|write)_(bash|powershell)|(local_)?shell(_command)?|exec(_command)?|write_stdin|run_shell_command|execute_bash|python|test)$/i,
  ],
  ["read", /^(read|read_file|read_many_files|view|notebookread)$/i],
  ["search", /^(grep|glob|find|ls|list|rg|list_dir(ectory)?|grep_(files|search)|search_file_content)$/i],
  ["web", /^(google_)?web_?(fetch|search)$/i],
  ["mcp", /^mcp_/i],
  ["all", /^/],
]);

/** Whether an add-on that names these kinds or tools may change this tool's results. */
export const mayChange = (tools: readonly string[] = ["all"], tool: string): boolean =>
  tools.some((each) => each.toLowerCase() === tool.toLowerCase() || KINDS.get(each)?.test(tool));

/** A command line holds far less than a call may. */
const MAX_COMMAND_LENGTH = 8000;

/** The shell command in a call's arguments, or else the tool's name. */
export function commandIn(tool: string, written: string): string {
  const { command, cmd } = Object(parseJson(written));
  const given: unknown = command ?? cmd;
  const isScript = Array.isArray(given) && /^-\w*c$/.test(given[1]);
  const text = Array.isArray(given) ? given.slice(isScript ? 2 : 0).join(" ") : given;
  return (typeof text === "string" ? text : tool).replaceAll("\0", "").slice(0, MAX_COMMAND_LENGTH);
}
