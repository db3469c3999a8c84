import { messageTokens, requestTokens, sharedIds } from "../../conversation/chat-tokens.ts";
import type { Message } from "../../conversation/messages.ts";
import type { Tokenizer } from "../../conversation/tokenizer.ts";
import type { PriceCard } from "../../core/price-card.ts";
import { type Bill, charge } from "../prices/charge.ts";
import { type Block, createCache } from "./simulator.ts";

export type { Bill };

export interface BilledRequest {
  /** Each model has a cache of its own. */
  readonly model: string;
  readonly messages: readonly Message[];
  readonly outputTokens: number;
  readonly atSeconds: number;
}

interface MessageBlock extends Block {
  readonly ids: Uint32Array;
}

/**
 * What the card's provider would bill for each request of one arm in one trial, starting with a cold cache.
 * `minPrefixTokens` replaces the provider's own minimum.
 */
export function billRequests(
  requests: readonly BilledRequest[],
  card: PriceCard,
  tokenizer: Tokenizer,
  minPrefixTokens?: number,
): Bill[] {
  const rules = card.cache && {
    ...card.cache,
    minPrefixTokens: minPrefixTokens ?? card.cache.minPrefixTokens,
  };
  const toBlock = (message: Message, length?: number): MessageBlock => {
    const ids = messageTokens(message, tokenizer).subarray(0, length);
    return { role: message.role, content: message.content, tokens: ids.length, ids };
  };
  const replyOpening = toBlock({ role: "assistant", content: "" }, requestTokens([], tokenizer));
  const caches = new Map<string, ReturnType<typeof createCache<MessageBlock>>>();
  let previous: readonly MessageBlock[] = [];

  return requests.map(({ model, messages, outputTokens, atSeconds }) => {
    const blocks = messages.map((message, index) => {
      const known = previous[index];
      return known?.role === message.role && known.content === message.content ? known : toBlock(message);
    });
    previous = blocks;
    const inputTokens = blocks.reduce((sum, block) => sum + block.tokens, replyOpening.tokens);
    const send = caches.get(model) ?? createCache<MessageBlock>((a, b) => sharedIds(a.ids, b.ids));
    caches.set(model, send);
    // The tokens that open the reply come after the last possible breakpoint, but a prefix match can take them in.
    const use =
      rules &&
      send({ blocks: rules.match === "prefix" ? [...blocks, replyOpening] : blocks, atSeconds, rules });
    return charge(
      {
        inputTokens,
        cacheReadTokens: use?.readTokens ?? 0,
        cacheWriteTokens: use?.writeTokens ?? 0,
        outputTokens,
      },
      card,
    );
  });
}
