import {
  type Message,
  type Request,
  sharedMessages,
  textOf,
  toolsAsMessages,
} from "../conversation/messages.ts";
import { oneLine } from "../core/text.ts";

/** Where a prompt first differs from the recorded one, as a clause; undefined if it does not. */
export function promptDifference(recorded: Request, wanted: Request): string | undefined {
  const [before = [], now = []] = [recorded, wanted].map(({ tools, messages }) => [
    ...toolsAsMessages(tools),
    ...messages,
  ]);
  const differing = sharedMessages(before, now);
  if (differing === Math.max(before.length, now.length)) return undefined;
  const shown = (message: Message | undefined): string =>
    message ? `${message.role}: ${textOf(message)}` : "";
  const [was, is] = [shown(before[differing]), shown(now[differing])];
  let same = 0;
  while (same < was.length && was[same] === is[same]) same++;
  const around = (text: string): string =>
    JSON.stringify(oneLine(text.slice(Math.max(0, same - 20), same + 200), 60));
  return `message ${differing + 1}: it was ${around(was)} and is now ${around(is)}`;
}
