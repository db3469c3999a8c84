import type { Message } from "../../conversation/messages.ts";
import { plural } from "../../core/text.ts";
import { withAnsweredCalls } from "../../wire/calls.ts";
import type { Arm } from "../agent.ts";
import { AddOnFailure, idleClause, MAX_HANGS } from "./failure.ts";
import { isFiltered, openFilter, type ToolOutput } from "./filter.ts";

/** An arm's filter, for as long as the arm lasts. A failure keeps the original text. */
export interface ArmFilter {
  apply(output: ToolOutput): Promise<string>;
  /** For a program, which sends each result again with every request. The filter sees it once. */
  applyToResults(messages: readonly Message[]): Promise<Message[]>;
  /** Warns if it failed, or changed nothing. */
  close(): void;
}

export function openArmFilter({ addOn, warn }: Arm): ArmFilter | undefined {
  if (!addOn?.filter) return undefined;
  const filter = openFilter(addOn);
  const failures: AddOnFailure[] = [];
  const known = new Map<string, string>();
  let hasChanged = false;
  const isGivenUp = (): boolean => failures.filter(({ hung }) => hung).length >= MAX_HANGS;

  const apply = async (output: ToolOutput): Promise<string> => {
    if (isGivenUp() || !isFiltered(addOn, output)) return output.result;
    const result = await filter.apply(output).catch((error) => {
      if (!(error instanceof AddOnFailure)) throw error;
      failures.push(error);
      return output.result;
    });
    hasChanged ||= result !== output.result;
    return result;
  };

  return {
    apply,
    async applyToResults(messages) {
      const filtered: Message[] = [];
      for (const [message, call] of withAnsweredCalls(messages)) {
        const key = `${message.callId} ${message.content}`;
        if (call && !known.has(key))
          known.set(key, await apply({ name: call.name, call: call.arguments, result: message.content }));
        filtered.push(call ? { ...message, content: known.get(key) as string } : message);
      }
      return filtered;
    },
    close() {
      filter.close();
      const [first] = failures;
      if (first)
        warn(
          `the add-on ${addOn.name} failed ${plural(failures.length, "time")}${isGivenUp() ? " and was given up" : ""}, which left the text as it was: it ${first.message}.`,
        );
      else if (!hasChanged) warn(`the add-on ${addOn.name} ${idleClause(addOn)}.`);
    },
  };
}
