import { needsBreakpoints } from "../../accounting/cache/asked.ts";
import type { Block } from "../../accounting/cache/simulator.ts";
import { openLedger } from "../../accounting/ledger.ts";
import { type Bill, ratesFor } from "../../accounting/prices/charge.ts";
import { type Message, type Request, textOf } from "../../conversation/messages.ts";
import type { PriceCard } from "../../core/price-card.ts";
import { sum } from "../../core/sum.ts";
import type { Conversation, Request as Logged, Part } from "../../logs/session.ts";
import type { Rate } from "../session/bill.ts";
import { findRereads, linesOf, READ_CALL_TOKENS } from "../session/replay.ts";
import type { Size, WholeRequest } from "./whole-requests.ts";

/** A message's text as it was sent, with its local count and its measured size. */
interface Original extends Size {
  readonly count: number;
}

/**
 * Call the result with a request, and then its result with any version of that request. Text that the log has keeps its
 * measured size, so that equal requests get equal blocks. The tool definitions are the first block.
 */
export function openSizer(
  tokenize: (text: string) => number,
): (whole: WholeRequest, ratio: number) => (request: Request) => Block[] {
  /** Each request is decoded anew, and the cache's tree would keep every copy of a text. */
  const texts = new Map<string, { content: string; count: number }>();
  function known(content: string): { content: string; count: number } {
    const text = texts.get(content) ?? { content, count: tokenize(content) };
    texts.set(content, text);
    return text;
  }
  const keyOf = ({ role, callId, calls, content }: Message): string =>
    role === "tool" ? `result ${callId}` : (calls?.[0]?.id ?? content);

  return ({ request: sent, sizes }, ratio) => {
    const originals = sent.messages.map(
      (message, at): Original => ({
        ...(sizes[at] as Size),
        count: known(textOf({ content: message.content, calls: message.calls })).count,
      }),
    );
    const byKey = new Map<string, Original[]>();
    for (const [at, message] of sent.messages.entries())
      byKey.set(keyOf(message), [...(byKey.get(keyOf(message)) ?? []), originals[at] as Original]);
    const ownTools = new Set(sent.tools?.map(({ name }) => name));
    const [system] = originals as [Original];

    return ({ messages, tools = [] }) => {
      const turns = messages.filter(({ role }) => role !== "system");
      const isAligned = turns.length === sent.messages.length - 1;
      const taken = new Map<string, number>();
      function originalOf(message: Message, at: number): Original | undefined {
        const key = keyOf(message);
        const nth = taken.get(key) ?? 0;
        taken.set(key, nth + 1);
        const inPlace = isAligned && sent.messages[at + 1]?.role === message.role;
        return byKey.get(key)?.[nth] ?? (inPlace ? originals[at + 1] : undefined);
      }
      const blockOf = (role: string, text: string, original?: Original, mayShrink = true): Block => {
        const { content, count } = known(text);
        const { shown = 0, unlogged = 0, count: before = 0 } = original ?? {};
        const kept = mayShrink && count < before ? (shown * count) / before : shown;
        return { role, content, tokens: Math.round(kept + unlogged + Math.max(0, count - before) * ratio) };
      };

      // The system prompt and the tools are mostly stand-ins, so cutting them earns nothing.
      const systemTexts = messages.flatMap(({ role, content }) => (role === "system" ? content : []));
      const longest = systemTexts.reduce((a, b) => (b.length > a.length ? b : a), "");
      const addedTools = tools.filter(({ name }) => !ownTools.has(name));
      const toolTokens = sum(addedTools, (tool) => known(JSON.stringify(tool)).count) * ratio;
      return [
        {
          role: "tools",
          content: known(JSON.stringify(tools)).content,
          tokens: Math.round(toolTokens) + (systemTexts.length === 0 ? system.shown : 0),
        },
        ...systemTexts.map((text) => blockOf("system", text, text === longest ? system : undefined, false)),
        ...turns.map((message, at) => blockOf(message.role, textOf(message), originalOf(message, at))),
      ];
    };
  };
}

/** The leading tokens that two blocks share, judged by their characters. */
function overlap(a: Block, b: Block): number {
  const limit = a.role === b.role ? Math.min(a.content.length, b.content.length) : 0;
  let shared = 0;
  while (shared < limit && a.content.charCodeAt(shared) === b.content.charCodeAt(shared)) shared++;
  return Math.floor(Math.min(a.tokens, (b.tokens * shared) / (b.content.length || 1)));
}

export interface Biller {
  /** The input bill, by the provider's cache rules and the request's own breakpoints. */
  bill(blocks: readonly Block[], request: Request, own: Logged, rate: Rate): Bill;
  restart(): void;
}

/** One thread's cache. */
export function openBiller(): Biller {
  const ledger = openLedger<Block>({ overlap });
  return {
    restart: ledger.restart,
    bill(added, { caching }, { model, atSeconds }, { terms, tariff: { card } }) {
      const entry = { model, atSeconds, kept: 0, added, fixedBlocks: 2 };
      if (!card || !caching?.breakpoints || !needsBreakpoints(card.cache)) return ledger.enter(entry, terms);
      return ledger.enter({ ...entry, caching, toolBlocks: 1 }, { card, rules: card.cache, missShare: 0 });
    },
  };
}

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
  text,
}: Conversation): (own: Logged, versions: Versions) => { blindEdits: number; usd: number } {
  const carried: Part[] = [];
  const tokensIn = (parts: readonly Part[]): number => sum(parts, ({ tokens }) => tokens + READ_CALL_TOKENS);
  const linesIn = ({ messages }: Request): Set<number> =>
    new Set(messages.flatMap((message) => text?.findMarks(textOf(message)).map(({ line }) => line) ?? []));

  return (own, { straight, arrived, bill, card }) => {
    const carriedTokens = tokensIn(carried);
    const usd = (carriedTokens * bill.withCacheUsd) / (bill.inputTokens || 1);
    if (own.edits.length === 0) return { blindEdits: 0, usd };
    const [before, after, fetched] = [linesIn(straight), linesIn(arrived), new Set(carried.flatMap(linesOf))];
    const isLost = (line: number): boolean => before.has(line) && !after.has(line);
    const { blindEdits } = findRereads(own, isLost);
    const { sources } = findRereads(own, (line) => isLost(line) && !fetched.has(line));
    if (sources.length === 0 || !card) return { blindEdits, usd };
    carried.push(...sources);
    const { input, cacheRead, cacheWrite, output } = ratesFor(card, bill.inputTokens);
    const again =
      (bill.inputTokens + carriedTokens) * (card.cache ? cacheRead : input) +
      tokensIn(sources) * Math.max(input, cacheWrite) +
      sources.length * READ_CALL_TOKENS * output;
    return { blindEdits, usd: usd + again / 1e6 };
  };
}
