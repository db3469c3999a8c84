import type { Message } from "../../src/conversation/messages.ts";
import { loadScenario } from "../../src/scenarios/load.ts";

/** Plays a model that knows every reference of the scenario. */
export function perfectModel(source: string): (request: { messages: readonly Message[] }) => string {
  const { steps } = loadScenario(source);
  return ({ messages }) => {
    const step =
      messages[0]?.role === "system"
        ? steps.findLast(({ task }) => messages.at(-1)?.content.includes(task))
        : undefined;
    return step?.key.reference ?? "The user asked about the code.";
  };
}
