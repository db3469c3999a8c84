import { type Bill, ratesFor } from "../../accounting/prices/charge.ts";
import type { Request } from "../../conversation/messages.ts";
import type { PriceCard } from "../../core/price-card.ts";
import { sum } from "../../core/sum.ts";
import { type LogBlock, unseenBlock } from "../measuring/blocks.ts";
import type { SizedConversation, SizedRequest } from "../measuring/measure.ts";
import { needsOf } from "../rewriting/blind-edits.ts";

/** A call to a tool that reads, with its arguments. */
const READ_CALL_TOKENS = 60;

interface Versions {
  readonly straight: Request;
  readonly arrived: Request;
  readonly bill: Bill;
  readonly card: PriceCard | undefined;
}

/**
 * Call the result for each request of a conversation. An edit is blind if it quotes a line that the proxy took out. The
 * agent would read it again: that is one more request, and later ones carry the text.
 */
export function followRereads({
  sized,
}: SizedConversation): (own: SizedRequest, versions: Versions) => { blindEdits: number; usd: number } {
  const needs = needsOf(sized);
  const carried = new Set<LogBlock>();
  const tokensIn = (blocks: Iterable<LogBlock>): number =>
    sum([...blocks], ({ tokens }) => tokens + READ_CALL_TOKENS);
  const linesIn = ({ messages }: Request): Set<number> =>
    new Set(
      messages
        .flatMap(({ content, calls = [] }) => [content, ...calls.map((call) => call.arguments)])
        .flatMap((text) => needs.linesIn(unseenBlock("unlogged", 0, 0, text))),
    );

  return ({ turn }, { straight, arrived, bill, card }) => {
    const carriedTokens = tokensIn(carried);
    const usd = (carriedTokens * bill.withCacheUsd) / (bill.inputTokens || 1);
    const edits = needs.edits[turn] ?? [];
    if (edits.length === 0) return { blindEdits: 0, usd };
    const [before, after] = [linesIn(straight), linesIn(arrived)];
    const lost = edits.map((edit) => edit.filter(({ line }) => before.has(line) && !after.has(line)));
    const blindEdits = lost.filter(({ length }) => length > 0).length;
    const held = new Set([...carried].flatMap((block) => needs.linesIn(block)));
    const sources = new Set(lost.flat().flatMap(({ line, source }) => (held.has(line) ? [] : source)));
    if (sources.size === 0 || !card) return { blindEdits, usd };
    for (const source of sources) carried.add(source);
    const { input, cacheRead, cacheWrite, output } = ratesFor(card, bill.inputTokens);
    const again =
      (bill.inputTokens + carriedTokens) * (card.cache ? cacheRead : input) +
      tokensIn(sources) * Math.max(input, cacheWrite) +
      sources.size * READ_CALL_TOKENS * output;
    return { blindEdits, usd: usd + again / 1e6 };
  };
}
