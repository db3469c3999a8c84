import type { Outcome } from "../conversation/exchange.ts";
import type { Message, ToolDefinition } from "../conversation/messages.ts";
import type { Call, Event, Line } from "./events.ts";

// On disk, each long text is the hash of a `text` line above, and a call names its parent by place.

type Swap = (text: string) => string;
type EventLine = Exclude<Line, { type: "text" }>;
type CallLine = Extract<Line, { type: "call" }>;

function swapExtras({ calls, reasoning, echo }: Omit<Message, "role" | "content">, swap: Swap) {
  return {
    ...(calls && {
      calls: calls.map((call) => ({
        ...call,
        arguments: swap(call.arguments),
        echo: call.echo && swap(call.echo),
      })),
    }),
    ...(reasoning && { reasoning: swap(reasoning) }),
    ...(echo && { echo: swap(echo) }),
  };
}

function swapCall({ added, outcome }: { added: readonly Message[]; outcome: Outcome }, swap: Swap) {
  return {
    added: added.map((message) => ({
      ...message,
      content: swap(message.content),
      ...swapExtras(message, swap),
    })),
    outcome:
      outcome.kind === "reply"
        ? { ...outcome, text: swap(outcome.text), ...swapExtras(outcome, swap) }
        : outcome,
  };
}

function swapOther(event: Exclude<Event, Call>, swap: Swap): Exclude<Event, Call> {
  switch (event.type) {
    case "tool":
      return { ...event, result: swap(event.result) };
    case "work":
      return {
        ...event,
        files: event.files.map(({ path, text }) => ({ path, text: text === null ? null : swap(text) })),
      };
    case "grade":
      return {
        ...event,
        output: swap(event.output),
        diff: swap(event.diff),
        task: event.task && swap(event.task),
      };
    case "smoke":
      return { ...event, output: swap(event.output) };
    default:
      return event;
  }
}

export function toStored(event: Event, hashOf: Swap): object {
  if (event.type !== "call") return swapOther(event, hashOf);
  const { parent, tools } = event;
  return {
    ...event,
    parent: parent && { step: parent.step, index: parent.index },
    tools: tools && hashOf(JSON.stringify(tools)),
    ...swapCall(event, hashOf),
  };
}

export interface Lookups {
  text: Swap;
  tools(hash: string): readonly ToolDefinition[];
  parent(line: CallLine): Call | undefined;
}

export function fromStored(line: EventLine, lookUp: Lookups): Event {
  if (line.type !== "call") return swapOther(line, lookUp.text);
  const tools = line.tools === undefined ? undefined : lookUp.tools(line.tools);
  return { ...line, parent: lookUp.parent(line), tools, ...swapCall(line, lookUp.text) };
}
