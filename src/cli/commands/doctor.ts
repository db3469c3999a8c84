import type { Command } from "commander";
import type { RunOptions } from "../../run/options.ts";
import { jsonFlag } from "../flags.ts";
import { outputWidth, print, printJson } from "../print.ts";

const EXAMPLES = `Examples:
  token-bench doctor
  token-bench doctor --provider openai-compatible --base-url http://127.0.0.1:8080/v1
`;

async function run({ json, ...options }: RunOptions & { json?: boolean }): Promise<void> {
  const [{ diagnose }, { terminalHost }, { wrapText }] = await Promise.all([
    import("../../run/diagnose.ts"),
    import("../host.ts"),
    import("../../report/table.ts"),
  ]);
  const checks = await diagnose(options, terminalHost());
  if (json) return printJson({ checks });
  for (const { name, ok, detail, fix } of checks) {
    print(wrapText(`${ok ? "ok " : "no "} ${name}: ${detail}`, outputWidth(), "    "));
    if (fix) print(wrapText(fix.replace(/^/gm, "    "), outputWidth(), "      "));
  }
  print(wrapText("ok  offline: needs no backend, and measures no model", outputWidth(), "    "));
}

export function addDoctorCommand(program: Command): void {
  program
    .command("doctor")
    .description("say which backends, models, sandbox and agent programs work here, and how to fix the rest")
    .option("--provider <name>", "check only this provider")
    .option("--model <name>", "the model to look for")
    .option("--base-url <url>", "address of the provider")
    .option("--api-key-env <name>", "variable that holds the key for openai-compatible")
    .addOption(jsonFlag())
    .addHelpText("before", EXAMPLES)
    .action(run);
}
