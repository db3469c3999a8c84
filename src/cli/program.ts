import { Command } from "commander";
import { RELEASE } from "../core/release.ts";
import { addAnalyzeCommand } from "./commands/analyze.ts";
import { addCompareCommand } from "./commands/compare.ts";
import { addDoctorCommand } from "./commands/doctor.ts";
import { addInitCommand } from "./commands/init.ts";
import { addMineCommand } from "./commands/mine.ts";
import { addOverheadCommand } from "./commands/overhead.ts";
import { addReportCommand } from "./commands/report.ts";
import { addRunCommand } from "./commands/run.ts";
import { addSelectCommand } from "./commands/select.ts";
import { addStrategiesCommand } from "./commands/strategies.ts";
import { addSweepCommand } from "./commands/sweep.ts";
import { addValidateCommand } from "./commands/validate.ts";
import { outputWidth } from "./print.ts";

const COMMANDS = [
  addRunCommand,
  addReportCommand,
  addValidateCommand,
  addSelectCommand,
  addAnalyzeCommand,
  addOverheadCommand,
  addSweepCommand,
  addCompareCommand,
  addStrategiesCommand,
  addMineCommand,
  addInitCommand,
  addDoctorCommand,
];

const EXAMPLES = `Examples:
  token-bench                             # on a free backend, or offline
  token-bench --provider ollama --pull    # on a local model
  token-bench --scenario long-session     # against a fair baseline
  token-bench analyze                     # what your own agent logs cost
  token-bench mine                        # a scenario from this repo's commits
  token-bench init                        # start a scenario for this repo
`;

export function createProgram(): Command {
  const program = new Command("token-bench")
    .description("Finds the cheapest context strategy for a coding agent that still gets the code right.")
    .version(RELEASE)
    .addHelpText("before", EXAMPLES)
    .showHelpAfterError("Add --help to see the flags.")
    .configureHelp({ helpWidth: outputWidth(), minWidthToWrap: 10 })
    .exitOverride();
  for (const addCommand of COMMANDS) addCommand(program);
  // Flags with no command are the run command's, so the top-level help lists them too.
  const run = program.commands[0] as Command;
  return program.addHelpText("after", () => {
    const help = run.helpInformation();
    return `\nWith no command, the flags are those of run.\n\n${help.slice(help.indexOf("Task:"))}`.trimEnd();
  });
}
