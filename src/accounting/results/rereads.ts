import { followRequests } from "../../conversation/exchange.ts";
import type { Message, ToolCall } from "../../conversation/messages.ts";
import { sum } from "../../core/sum.ts";
import { oneLine } from "../../core/text.ts";
import type { Call } from "../../journal/events.ts";

/** Shorter lines, such as a closing bracket or "No match.", repeat by chance. */
const LEAST_LINE_LENGTH = 12;
/** What these give back confirms a change, and reads nothing. */
const WRITING_TOOL = /^(edit|write)$/i;
const NAMED_PATH = /"(?:file_)?path": ?"([^"]+)"/;
const PATH_IN_COMMAND = /[\w./-]*\w\.[a-z]{1,5}(?=[\s"'\\]|$)/i;

export interface FoundReread {
  /** The file that was read again or, where the call names none, the tool. */
  readonly file: string;
  readonly firstReadIn: string;
  /** Its part of the results that the request brought. */
  readonly share: number;
}

const linesOf = ({ content }: Message): string[] =>
  content
    .split("\n")
    .map((line) => line.trim())
    .filter((line) => line.length >= LEAST_LINE_LENGTH);

function fileOf({ name, arguments: given }: ToolCall): string {
  const start = given.slice(0, 1000);
  const path =
    NAMED_PATH.exec(start)?.[1] ?? (/"pattern"/.test(start) ? undefined : PATH_IN_COMMAND.exec(start)?.[0]);
  return oneLine(
    path?.replace(/^(?:\.|\/.*?\/token-bench-[^/]*(?:\/repo)?)\//, "") ?? `the output of ${name}`,
    120,
  );
}

/**
 * Call the result with each of an agent's requests in turn. It gives those of the new tool results that mostly repeat
 * lines that an earlier result gave, and that the request which asked for them no longer held.
 */
export function findRereads(): (request: Call) => FoundReread[] {
  const follow = followRequests();
  /** Each line that a tool has given, with how often the latest request holds it. */
  const lines = new Map<string, { copies: number; firstReadIn: string }>();
  let askedIn = "";
  const tally = (messages: readonly Message[], change: number): void => {
    for (const line of messages.filter(({ role }) => role === "tool").flatMap(linesOf)) {
      const known = lines.get(line) ?? { copies: 0, firstReadIn: askedIn };
      known.copies += change;
      lines.set(line, known);
    }
  };

  return (request) => {
    const { removed, added } = follow(request);
    const lastReply = added.findLastIndex(({ role }) => role === "assistant");
    const calls = added[lastReply]?.calls ?? [];
    const rereads = added.slice(lastReply + 1).flatMap((result) => {
      const call = calls.find(({ id, name }) => id === result.callId && !WRITING_TOOL.test(name));
      const given = call ? linesOf(result) : [];
      const lost = given.filter((line) => lines.get(line)?.copies === 0);
      if (!call || 2 * sum(lost, (line) => line.length) <= sum(given, (line) => line.length)) return [];
      return {
        file: fileOf(call),
        firstReadIn: lines.get(lost[0] ?? "")?.firstReadIn ?? "",
        share: 1 / calls.length,
      };
    });
    tally(removed, -1);
    tally(added, 1);
    askedIn = request.step;
    return rereads;
  };
}
