import type { Message } from "./messages.ts";
import type { Tokenizer } from "./tokenizer.ts";

// Stand-ins for the three tokens that frame a message, above the ids of every vocabulary.
const START = 0xffff_fff0;
const SEPARATOR = 0xffff_fff1;
const END = 0xffff_fff2;

/** Every request ends by opening the reply: start, role, separator. */
export const REPLY_OPENING_TOKENS = 3;
const EMPTY_REPLY: Message = { role: "assistant", content: "" };

const MAX_REMEMBERED_CHARACTERS = 8_000_000;

interface Memo {
  characters: number;
  readonly byContent: Map<string, { role: Message["role"]; ids: Uint32Array }>;
}

const memos = new WeakMap<Tokenizer, Memo>();

/** A message in OpenAI's chat framing: 3 + role + content. Remembered, since history is sent again and again. */
export function messageTokens({ role, content }: Message, tokenizer: Tokenizer): Uint32Array {
  const memo: Memo = memos.get(tokenizer) ?? { characters: 0, byContent: new Map() };
  const known = memo.byContent.get(content);
  if (known?.role === role) return known.ids;

  const head = [START, ...tokenizer.encode(role), SEPARATOR];
  const ids = Uint32Array.from(head.concat(tokenizer.encode(content), END));
  if (memo.characters > MAX_REMEMBERED_CHARACTERS) {
    memo.byContent.clear();
    memo.characters = 0;
  }
  memo.byContent.set(content, { role, ids });
  memo.characters += content.length;
  memos.set(tokenizer, memo);
  return ids;
}

export function requestTokens(messages: readonly Message[], tokenizer: Tokenizer): number {
  return messages.reduce(
    (sum, message) => sum + messageTokens(message, tokenizer).length,
    REPLY_OPENING_TOKENS,
  );
}

/** How many leading tokens are equal. */
export function sharedIds(a: Uint32Array, b: Uint32Array): number {
  let shared = 0;
  while (shared < a.length && a[shared] === b[shared]) shared++;
  return shared;
}

/** Length of the longest token-exact prefix of two requests. */
export function sharedPrefixTokens(
  a: readonly Message[],
  b: readonly Message[],
  tokenizer: Tokenizer,
): number {
  const tokensOf = (message: Message | undefined): Uint32Array =>
    message
      ? messageTokens(message, tokenizer)
      : messageTokens(EMPTY_REPLY, tokenizer).subarray(0, REPLY_OPENING_TOKENS);

  let shared = 0;
  for (let index = 0; ; index++) {
    const [left, right] = [a[index], b[index]];
    const leftIds = tokensOf(left);
    if (left && left.role === right?.role && left.content === right.content) {
      shared += leftIds.length;
      continue;
    }
    return shared + sharedIds(leftIds, tokensOf(right));
  }
}
