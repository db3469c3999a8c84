import { followRequests } from "../../conversation/exchange.ts";
import { openHeldLines, tellingLines } from "../../conversation/held-lines.ts";
import type { Message, ToolCall } from "../../conversation/messages.ts";
import { sum } from "../../core/sum.ts";
import { oneLine } from "../../core/text.ts";
import type { Call } from "../../journal/events.ts";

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
  readonly alsoInBaseline: boolean;
}

const linesOf = (messages: readonly Message[]): string[] =>
  messages.flatMap(({ role, content }) => (role === "tool" ? tellingLines(content.split("\n")) : []));

function fileOf({ name, arguments: given }: ToolCall): string {
  const start = given.slice(0, 1000);
  const path =
    NAMED_PATH.exec(start)?.[1] ?? (/"pattern"/.test(start) ? undefined : PATH_IN_COMMAND.exec(start)?.[0]);
  return oneLine(
    path?.replace(/^(?:\.|\/.*?\/token-bench-[^/]*(?:\/repo)?)\//, "") ?? `the output of ${name}`,
    120,
  );
}

const afterLastReply = (added: readonly Message[]): readonly Message[] =>
  added.slice(added.findLastIndex(({ role }) => role === "assistant") + 1);

const isMostOf = (part: readonly string[], whole: readonly string[]): boolean =>
  2 * sum(part, (line) => line.length) > sum(whole, (line) => line.length);

/** The lines that an arm's tools gave it in one step. */
function linesReadIn(step: string, calls: readonly Call[]): Set<string> {
  const requests = calls.filter((call) => call.step === step && call.purpose === "step");
  return new Set(requests.flatMap(({ added }) => linesOf(afterLastReply(added))));
}

/**
 * Call the result with each of an agent's requests in turn. It gives those of the new tool results that mostly repeat
 * lines that an earlier result gave, and that the request which asked for them no longer held. `ofBaseline` are the
 * baseline's calls in the same trial.
 */
export function findRereads(ofBaseline: readonly Call[]): (request: Call) => FoundReread[] {
  const follow = followRequests();
  const held = openHeldLines<string>();
  const firstReadIn = new Map<string, string>();
  let askedIn = "";

  return (request) => {
    const { removed, added } = follow(request);
    const calls = added.findLast(({ role }) => role === "assistant")?.calls ?? [];
    const rereads = afterLastReply(added).flatMap((result) => {
      const call = calls.find(({ id, name }) => id === result.callId && !WRITING_TOOL.test(name));
      const given = call ? linesOf([result]) : [];
      const lost = given.filter((line) => firstReadIn.has(line) && held.lacks(line));
      if (!call || !isMostOf(lost, given)) return [];
      const inBaseline = linesReadIn(request.step, ofBaseline);
      return {
        file: fileOf(call),
        firstReadIn: firstReadIn.get(lost[0] ?? "") ?? "",
        share: 1 / calls.length,
        alsoInBaseline: isMostOf(
          lost.filter((line) => inBaseline.has(line)),
          lost,
        ),
      };
    });
    const lines = linesOf(added);
    held.remove(linesOf(removed));
    held.add(lines);
    for (const line of lines) if (!firstReadIn.has(line)) firstReadIn.set(line, askedIn);
    askedIn = request.step;
    return rereads;
  };
}
