import { isOnPath, programNotFound } from "../workspace/commands/programs.ts";
import type { Scenario } from "./scenario.ts";
import { splitVariables } from "./test-command.ts";

/** Finds a mistyped program before a model is called. One given by path is left alone, as an edit may make it. */
export function requirePrograms({ steps, smoke, root, testCommand }: Scenario, offersTests = false): void {
  const checks = [...steps.map(({ key }) => key.check), smoke];
  const commands = checks.map((check) => (check?.kind === "command" ? check.command : undefined));
  for (const words of [...commands, offersTests ? testCommand : undefined]) {
    const { variables, command } = splitVariables(words ?? []);
    const [program] = command;
    if (program && !variables.PATH && !/[\\/]/.test(program) && !isOnPath(program, root))
      throw programNotFound(program);
  }
}
