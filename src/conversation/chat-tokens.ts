import type { Delta } from "./exchange.ts";
import { type Message, textOf, toolsAsMessages } from "./messages.ts";
import type { Tokenizer } from "./tokenizer.ts";

// Stand-ins for the three tokens that frame a message, above the ids of every vocabulary.
const START = 0xffff_fff0;
const SEPARATOR = 0xffff_fff1;
const END = 0xffff_fff2;

/** Every request ends by opening the reply: start, role, separator. */
export const REPLY_OPENING_TOKENS = 3;

const MAX_REMEMBERED_CHARACTERS = 8_000_000;

interface Memo {
  characters: number;
  readonly byContent: Map<string, { role: Message["role"]; ids: Uint32Array }>;
}

const memos = new WeakMap<Tokenizer, Memo>();

/** A message in OpenAI's chat framing: 3 + role + content. Remembered, since history is sent again and again. */
export function messageTokens(message: Message, tokenizer: Tokenizer): Uint32Array {
  const [role, content] = [message.role, textOf(message)];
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

/** For each request, where each of its added messages ends. A long conversation is then counted only once. */
const messageEnds = new WeakMap<Tokenizer, WeakMap<Delta, number[]>>();

function leadingTokens(delta: Delta | undefined, messages: number, tokenizer: Tokenizer): number {
  let owner = delta;
  while (owner && messages <= owner.kept) owner = owner.parent;
  if (!owner) return 0;
  const known = messageEnds.get(tokenizer) ?? new WeakMap<Delta, number[]>();
  messageEnds.set(tokenizer, known);
  let ends = known.get(owner);
  if (!ends) {
    let tokens = leadingTokens(owner.parent, owner.kept, tokenizer);
    ends = owner.added.map((message) => {
      tokens += messageTokens(message, tokenizer).length;
      return tokens;
    });
    known.set(owner, ends);
  }
  return ends[messages - owner.kept - 1] ?? 0;
}

/** A request's input, tool definitions included. */
export const inputTokensOf = (delta: Delta, tokenizer: Tokenizer): number =>
  requestTokens(toolsAsMessages(delta.tools), tokenizer) +
  leadingTokens(delta, delta.kept + delta.added.length, tokenizer);
