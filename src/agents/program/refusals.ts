import { homedir } from "node:os";
import { type Exchange, messagesOf } from "../../conversation/exchange.ts";
import { oneLine } from "../../core/text.ts";

const NO_NETWORK =
  /network is unreachable|could not resolve host|failure in name resolution|connection refused|could(n't| not) connect to server|\b(ENETUNREACH|EAI_AGAIN|ECONNREFUSED)\b/i;
const NO_FILE = /no such file|not found|cannot find|can't open|read-only file system|\b(ENOENT|EROFS)\b/i;

/** The first line of a command's output which reads as if the confinement had stood in its way. */
export function refusalIn(exchanges: readonly Exchange[]): string | undefined {
  const last = exchanges.findLast(({ tools }) => tools);
  const results = last ? messagesOf(last).filter(({ role }) => role === "tool") : [];
  const line = results
    .flatMap(({ content }) => content.split("\n"))
    .find((each) => NO_NETWORK.test(each) || (each.includes(`${homedir()}/`) && NO_FILE.test(each)));
  return line && oneLine(line, 120);
}
