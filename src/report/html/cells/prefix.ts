import { messageTokens } from "../../../conversation/chat-tokens.ts";
import { type Message, textOf } from "../../../conversation/messages.ts";
import type { Tokenizer } from "../../../conversation/tokenizer.ts";

/** Where a prefix ends: after this many whole messages, and this much of the next one's text. */
export interface PrefixEnd {
  readonly messages: number;
  readonly text: string;
}

export type FindPrefixEnd = (messages: readonly Message[], tokens: number) => PrefixEnd;

/** Turns a count of a request's leading tokens into a place in its text. A character cut in two is left out. */
export function prefixFinder(tokenizer: Tokenizer): FindPrefixEnd {
  return (messages, tokens) => {
    let left = tokens;
    for (const [index, message] of messages.entries()) {
      const ids = messageTokens(message, tokenizer);
      if (left >= ids.length) {
        left -= ids.length;
        continue;
      }
      // All of an empty message's tokens but the closing one come before the text.
      const opening = messageTokens({ role: message.role, content: "" }, tokenizer).length - 1;
      const bytes = ids.subarray(opening, left).reduce((total, id) => total + tokenizer.byteLength(id), 0);
      const text = textOf(message);
      const { read } = new TextEncoder().encodeInto(text, new Uint8Array(bytes));
      return { messages: index, text: text.slice(0, read) };
    }
    return { messages: messages.length, text: "" };
  };
}
