import { type Exchange, followRequests } from "../../conversation/exchange.ts";
import type { Message } from "../../conversation/messages.ts";
import { sum } from "../../core/sum.ts";

/** Shorter lines, such as a closing bracket or "No match.", repeat by chance. */
const LEAST_LINE_LENGTH = 12;
/** What these give back confirms a change, and reads nothing. */
const WRITING_TOOL = /^(edit|write)$/i;

const linesOf = ({ content }: Message): string[] =>
  content
    .split("\n")
    .map((line) => line.trim())
    .filter((line) => line.length >= LEAST_LINE_LENGTH);

/**
 * Call the result with each of an agent's requests in turn. It gives how many of the new tool results mostly repeat
 * lines that an earlier result gave, and that the request which asked for them no longer held.
 */
export function countRereads(): (exchange: Exchange) => number {
  const follow = followRequests();
  /** Each line that a tool has given, with how often the latest request holds it. */
  const held = new Map<string, number>();
  const tally = (messages: readonly Message[], change: number): void => {
    for (const line of messages.filter(({ role }) => role === "tool").flatMap(linesOf))
      held.set(line, (held.get(line) ?? 0) + change);
  };
  const isReread = (result: Message): boolean => {
    const lines = linesOf(result);
    return (
      2 * sum(lines, (line) => (held.get(line) === 0 ? line.length : 0)) > sum(lines, (line) => line.length)
    );
  };

  return (exchange) => {
    const { removed, added } = follow(exchange);
    const lastReply = added.findLastIndex(({ role }) => role === "assistant");
    const reading = (added[lastReply]?.calls ?? []).filter(({ name }) => !WRITING_TOOL.test(name));
    const results = added
      .slice(lastReply + 1)
      .filter(({ callId }) => reading.some(({ id }) => id === callId));
    const rereads = results.filter(isReread).length;
    tally(removed, -1);
    tally(added, 1);
    return rereads;
  };
}
