import { isOnPath, programNotFound } from "../workspace/commands/programs.ts";
import type { Scenario } from "./scenario.ts";

/** Finds a mistyped program before a model is called. One given by path is left alone, as an edit may make it. */
export function requirePrograms({ steps, smoke, root, testCommand }: Scenario, offersTests = false): void {
  const checks = [...steps.map(({ key }) => key.check), smoke];
  const commands = checks.map((check) => (check?.kind === "command" ? check.command : undefined));
  for (const [program] of [...commands, offersTests ? testCommand : undefined].map(
    (command) => command ?? [],
  )) {
    if (program && !/[\\/]/.test(program) && !isOnPath(program, root)) throw programNotFound(program);
  }
}
