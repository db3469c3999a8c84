import { seededRandom } from "../../accounting/statistics/random.ts";
import {
  type Message,
  type Request,
  sharedMessages,
  type ToolCall,
  type ToolDefinition,
} from "../../conversation/messages.ts";
import { asMessage, callIdFor } from "../../conversation/reply.ts";
import type { Route } from "../../wire/served/as-client.ts";
import { FALLBACK_PRICE } from "../defaults.ts";
import { type LogBlock, type Origin, shorten, tokensOf } from "../measuring/blocks.ts";
import type { SizedConversation, SizedRequest } from "../measuring/measure.ts";

/** A logged request as its client would have sent it. */
export interface WholeRequest {
  readonly own: SizedRequest;
  readonly route: Route;
  readonly request: Request;
  readonly reply: Message;
  /** For each message, in the provider's tokens: its text, and what came with it that the log does not show. */
  readonly sizes: readonly Size[];
}

export interface Size {
  readonly shown: number;
  readonly unlogged: number;
}

/** Each is one token. */
const WORDS =
  "the a of to in and for with on when each file test code change read write small clear first then keep use run plan work note rule task user".split(
    " ",
  );

/** The same text for the same size and seed. Its words are in no order, so that it does not look like repetition. */
function standIn(tokens: number, seed: number): string {
  const random = seededRandom(seed);
  const length = Math.max(0, Math.round(tokens));
  return Array.from({ length }, () => WORDS[Math.floor(random() * WORDS.length)]).join(" ");
}

function routeOf({ request: { client, model = FALLBACK_PRICE } }: SizedRequest): Route {
  if (client === "codex") return "/v1/responses";
  return client === "claude-code" || /claude/i.test(model) ? "/v1/messages" : "/v1/chat/completions";
}

/** Logs hold no definitions, so each tool that was called gets an empty one. The system prompt makes up their size. */
function toolsOf({ requests }: SizedConversation): ToolDefinition[] {
  const names = new Set(requests.flatMap(({ outcome }) => outcome.calls?.map(({ name }) => name) ?? []));
  return [...names].sort().map((name) => ({ name, description: name, parameters: { type: "object" } }));
}

function* requestsOf(
  conversation: SizedConversation,
  count: (text: string) => number,
): Generator<WholeRequest> {
  const { sized, prompts, ratio, system, fixedTokens, path, thread } = conversation;
  const tools = toolsOf(conversation);
  // Proxies tell conversations apart by how they open, as real system prompts differ.
  const opening = system || `You are a coding agent, in conversation ${callIdFor(`${path} ${thread}`)}.`;
  const lacking = fixedTokens / ratio - count(opening) - count(JSON.stringify(tools));
  const systemText = `${opening}\n\n${standIn(lacking, 0)}`.trim();
  const standIns = new WeakMap<Origin, string>();
  const blocks: LogBlock[] = [];

  /** It keeps its first size, as a client goes on sending the thinking that a provider no longer counts. */
  function standInFor({ tokens, origin }: LogBlock): string {
    const text = standIns.get(origin) ?? standIn(tokens / ratio, origin.turn);
    standIns.set(origin, text);
    return text;
  }

  function asMessages(): [Message, Size][] {
    const messages: [Message, Size][] = [];
    let turn: LogBlock[] = [];

    /** A turn's blocks are its reply, each call with its result, and then what the log does not show. */
    function endTurn(unlogged?: LogBlock): void {
      const results = turn.flatMap((block, at) => {
        const { tool, turn: position } = block.origin;
        return tool ? [{ block, tool, id: tool.id || callIdFor(`${position} ${at}`) }] : [];
      });
      const said = turn.filter(({ role }) => role !== "result");
      const calls = results.map(({ tool, id }): ToolCall => ({ id, name: tool.name, arguments: tool.call }));
      const unseen = (unlogged && standInFor(unlogged)) || undefined;
      if (said.length > 0) {
        const content = said.flatMap((block) => (block.role === "reply" ? block.content : [])).join("\n");
        messages.push([
          { role: "assistant", content, calls: calls.length > 0 ? calls : undefined, reasoning: unseen },
          { shown: tokensOf(said), unlogged: unlogged?.tokens ?? 0 },
        ]);
      } else if (messages.length > 0 && unseen) {
        messages.push([
          { role: "user", content: unseen },
          { shown: 0, unlogged: unlogged?.tokens ?? 0 },
        ]);
      }
      for (const { block, id } of results)
        messages.push([
          { role: "tool", content: block.content, callId: id },
          { shown: block.tokens, unlogged: 0 },
        ]);
      turn = [];
    }

    for (const block of blocks) {
      const { role, content, tokens } = block;
      if (role === "reply" || role === "call" || role === "result") turn.push(block);
      else if (role === "unlogged") endTurn(block);
      else {
        endTurn();
        const message: Message =
          role === "prefix" ? { role: "system", content: systemText } : { role: "user", content };
        if (message.content !== "") messages.push([message, { shown: tokens, unlogged: 0 }]);
      }
    }
    endTurn();
    return messages;
  }

  for (const { turn, kept, added } of prompts) {
    shorten(blocks, kept);
    for (const block of added) blocks.push(block);
    const own = sized[turn] as SizedRequest;
    const { model = FALLBACK_PRICE, hourLong } = own.request;
    const pairs = asMessages();
    // The log of a conversation that was taken up midway may show nothing of its first request.
    if (pairs.length < 2)
      pairs.push([
        { role: "user", content: "Go on." },
        { shown: 0, unlogged: 0 },
      ]);
    const breakpoints = [1, pairs.length].map((messages) => ({ messages, lastsAnHour: hourLong }));
    yield {
      own,
      route: routeOf(own),
      reply: asMessage(own.request.outcome),
      request: {
        messages: pairs.map(([message]) => message),
        tools,
        caching: { breakpoints },
        namedModel: model,
      },
      sizes: pairs.map(([, size]) => size),
    };
  }
}

/**
 * Each reply is the very message that the next request sends back. A proxy may take any other for an edited history,
 * and leave that alone.
 */
export function* wholeRequests(
  conversation: SizedConversation,
  count: (text: string) => number,
): Generator<WholeRequest> {
  let held: WholeRequest | undefined;
  for (const next of requestsOf(conversation, count)) {
    if (held) {
      const { length } = held.request.messages;
      const { messages } = next.request;
      const sentBack =
        sharedMessages(held.request.messages, messages) === length ? messages[length] : undefined;
      yield sentBack?.role === "assistant" ? { ...held, reply: sentBack } : held;
    }
    held = next;
  }
  if (held) yield held;
}
