import { hashText } from "../core/text.ts";
import type { Exchange, Reply } from "./exchange.ts";
import type { Message } from "./messages.ts";
import { bareToolName, callsInText } from "./text-calls.ts";

/** Nine letters and digits: the strictest form that any server asks for. */
export const callIdFor = (place: string): string => hashText(place).slice(0, 9);

/** A reply exactly as the model gave it. */
export const asMessage = ({ text, calls, reasoning, echo }: Reply): Message => ({
  role: "assistant",
  content: text,
  calls,
  reasoning,
  echo,
});

/** A reply as an agent acts on it: calls that were written as text are calls, and each has an id of its own. */
export function replyOf({ outcome, tools = [], kept, added }: Exchange): Message | undefined {
  if (outcome.kind !== "reply") return undefined;
  const given = asMessage(outcome);
  if (tools.length === 0) return { ...given, calls: undefined };
  const message = given.calls?.length ? given : { ...given, ...callsInText(outcome.text, tools) };
  const calls = message.calls?.map((call, position, all) => ({
    ...call,
    name: tools.some(({ name }) => name === call.name) ? call.name : bareToolName(call.name),
    id:
      call.id && all.findIndex(({ id }) => id === call.id) === position
        ? call.id
        : callIdFor(`${kept + added.length} ${position} ${call.name} ${call.arguments}`),
  }));
  return { ...message, calls: calls?.length ? calls : undefined };
}
