import { messageTokens, REPLY_OPENING_TOKENS, sharedIds } from "../conversation/chat-tokens.ts";
import { type Exchange, followRequests, messagesOf } from "../conversation/exchange.ts";
import { type Message, textOf, toolsAsMessages } from "../conversation/messages.ts";
import type { Tokenizer } from "../conversation/tokenizer.ts";
import type { PriceCard } from "../core/price-card.ts";
import type { Block } from "./cache/simulator.ts";
import { openLedger, type Terms } from "./ledger.ts";
import type { Bill } from "./prices/charge.ts";

export interface Counted {
  readonly inputTokens: number;
  /** The longest token-exact prefix that the request shares with the one before. */
  readonly sharedTokens: number;
  /** One for each price. */
  readonly bills: readonly Bill[];
}

interface MessageBlock extends Block {
  readonly ids: Uint32Array;
}

const overlap = (a: MessageBlock, b: MessageBlock): number => sharedIds(a.ids, b.ids);

/**
 * Counts exchanges whose whole text is known, and enters them in a ledger for each price. Call the result for each
 * request of one arm in one trial. `minPrefixTokens` replaces each provider's own minimum.
 */
export function countExchanges(
  cards: readonly PriceCard[],
  tokenizer: Tokenizer,
  minPrefixTokens?: number,
): (exchange: Exchange, atSeconds: number, outputTokens: number) => Counted {
  const toBlock = (message: Message, length?: number): MessageBlock => {
    const ids = messageTokens(message, tokenizer).subarray(0, length);
    return { role: message.role, content: textOf(message), tokens: ids.length, ids };
  };
  const replyOpening = toBlock({ role: "assistant", content: "" }, REPLY_OPENING_TOKENS);
  const books = cards.map((card) => {
    const rules = card.cache && {
      ...card.cache,
      minPrefixTokens: minPrefixTokens ?? card.cache.minPrefixTokens,
    };
    return {
      ledger: openLedger({ overlap, replyOpening }),
      terms: { card, rules, missShare: 0 } satisfies Terms,
    };
  });
  const follow = followRequests();
  const blocks: MessageBlock[] = [];
  const ends: number[] = [];
  let previous: Exchange | undefined;

  return (exchange, atSeconds, outputTokens) => {
    const { kept, added } = follow(exchange);
    const tools = toolsAsMessages(exchange.tools);
    const hasSameTools = previous && toolsAsMessages(previous.tools)[0]?.content === tools[0]?.content;
    const unchangedBlocks = hasSameTools ? tools.length + kept : 0;
    const replaced = previous && (blocks[unchangedBlocks] ?? replyOpening);
    blocks.length = ends.length = unchangedBlocks;
    for (const message of hasSameTools ? added : [...tools, ...messagesOf(exchange)]) {
      const block = toBlock(message);
      blocks.push(block);
      ends.push((ends.at(-1) ?? 0) + block.tokens);
    }
    previous = exchange;

    const inputTokens = (ends.at(-1) ?? 0) + replyOpening.tokens;
    const { model, caching } = exchange;
    const change = { kept: unchangedBlocks, added: blocks.slice(unchangedBlocks), toolBlocks: tools.length };
    const bills = books.map(({ ledger, terms }) =>
      ledger.enter({ model, atSeconds, outputTokens, caching, ...change }, terms),
    );
    const partial = replaced ? overlap(replaced, blocks[unchangedBlocks] ?? replyOpening) : 0;
    return { inputTokens, sharedTokens: (ends[unchangedBlocks - 1] ?? 0) + partial, bills };
  };
}
