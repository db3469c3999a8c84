import type { Reply } from "../conversation/exchange.ts";
import { textOf } from "../conversation/messages.ts";
import { asMessage } from "../conversation/reply.ts";
import { scrubReply } from "../wire/scrub.ts";
import type { ChatRequest } from "./types.ts";

/** Far more than any output cap allows. A longer reply would be counted, journalled and sent on as history. */
const MAX_REPLY_CHARACTERS = 500_000;

/** Hides keys. Calls and thinking are kept only where tools were offered, as only then do they go back to the model. */
export function cleanReply(
  reply: Reply,
  { tools, maxOutputTokens }: ChatRequest,
  secrets: readonly string[],
): Reply {
  const { text, calls, reasoning, echo, ...rest } = reply;
  if (textOf(asMessage(tools ? reply : { ...rest, text })).length > MAX_REPLY_CHARACTERS) {
    const outputTokens = reply.outputTokens || maxOutputTokens;
    return { ...rest, text: "[a reply that was too long to keep]", finish: "length", outputTokens };
  }
  const hide = (said: string): string => scrubReply(said, secrets);
  if (!tools?.length) return { ...rest, text: hide(text) };
  return {
    ...rest,
    text: hide(text),
    calls: calls?.length ? calls.map((call) => ({ ...call, arguments: hide(call.arguments) })) : undefined,
    reasoning: reasoning && hide(reasoning),
    echo: echo && hide(echo),
  };
}
