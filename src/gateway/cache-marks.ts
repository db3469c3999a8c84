import { type Block, createCache } from "../accounting/cache/simulator.ts";
import { type Caching, type Request, textOf, toolsAsMessages } from "../conversation/messages.ts";
import type { CacheRules } from "../core/price-card.ts";

/** Only the places matter here, and they depend on nothing but the earlier requests. */
const ANY_RULES = {
  match: "breakpoint",
  minPrefixTokens: 0,
  lookBackBlocks: null,
  lifetimeSeconds: 1,
} as CacheRules;

/** Call the result for each request of one arm to one model. It gives the marks that the projection assumes. */
export function placeCacheMarks(lastsAnHour: boolean): (request: Request) => Caching {
  let depths: readonly number[] = [];
  const send = createCache<Block>(undefined, (placed) => {
    depths = placed;
  });
  return ({ messages, tools }) => {
    const opening = toolsAsMessages(tools);
    const blocks = [...opening, ...messages].map((each) => ({
      role: each.role,
      content: textOf(each),
      tokens: 1,
    }));
    send({ blocks, atSeconds: 0, rules: ANY_RULES });
    const places = [...new Set(depths)].filter((depth) => depth > 0).sort((a, b) => a - b);
    return { breakpoints: places.map((depth) => ({ messages: depth - opening.length, lastsAnHour })) };
  };
}
