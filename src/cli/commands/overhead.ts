import { type Command, Option } from "commander";
import { ENCODINGS } from "../../conversation/encodings.ts";
import { DEFAULT_SETTINGS } from "../../core/defaults.ts";
import type { OverheadOptions } from "../../library/overhead.ts";
import { allFlag, decimal, jsonFlag } from "../flags.ts";
import { notify, outputWidth, print, printJson } from "../print.ts";

const EXAMPLES = `Examples:
  token-bench overhead --agent claude-code --allow-commands
  token-bench overhead --agent codex --allow-commands --json > overhead.json
  token-bench overhead --agent codex --allow-commands --baseline overhead.json

Exit codes: 0 done, 1 grew too much, 2 bad input, 3 the program sent no request,
4 with --baseline, an MCP server did not start.
`;

async function run({
  json,
  all,
  ...options
}: OverheadOptions & { json?: boolean; all?: boolean }): Promise<void> {
  const [{ measureOverhead }, { renderOverhead }] = await Promise.all([
    import("../../library/overhead.ts"),
    import("../../report/overhead-text.ts"),
  ]);
  const overhead = await measureOverhead(options, notify);
  if (overhead.baseline?.passed === false) process.exitCode = 1;
  if (overhead.baseline?.passed === null) process.exitCode = 4;
  if (json) printJson(overhead);
  else print(renderOverhead(overhead, outputWidth(), all));
}

export function addOverheadCommand(program: Command): void {
  const percent = (text: string): number => decimal(0, 1e6)(text.replace(/%$/, ""));
  program
    .command("overhead")
    .description("itemise what an agent program sends with every request, with no model")
    .requiredOption("--agent <name>", "claude-code, codex, pi, mini-swe-agent or an agent file")
    .option("--repo <dir>", "the checkout, which is copied as it is now", ".")
    .option("--allow-commands", "let the program, and the repo's MCP servers and hooks, run on this machine")
    .option("--model <name>", "the model that the program is told, in place of its default")
    .option("--like <path>", "your agent's logs: also give what these tokens would have cost over them")
    .option("--baseline <file>", "an earlier --json output to compare with")
    .option("--max-growth <percent>", "the rise in the total that is allowed", percent, 5)
    .addOption(
      new Option("--encoding <name>", "how tokens are counted")
        .choices(ENCODINGS)
        .default(DEFAULT_SETTINGS.encoding),
    )
    .addOption(allFlag())
    .addOption(jsonFlag())
    .addHelpText("before", EXAMPLES)
    .action(run);
}
