import { seededRandom } from "../../accounting/statistics/random.ts";
import {
  type Message,
  type Request,
  sharedMessages,
  type ToolCall,
  type ToolDefinition,
} from "../../conversation/messages.ts";
import { callIdFor } from "../../conversation/reply.ts";
import { textOfPart, tokensOf } from "../../logs/parts.ts";
import type { Conversation, Request as Logged, Part } from "../../logs/session.ts";
import type { Route } from "../../wire/served/as-client.ts";
import { FALLBACK_PRICE } from "../defaults.ts";
import type { AsSent } from "../session/spending.ts";

/** A logged request as its client would have sent it. */
export interface WholeRequest {
  readonly own: Logged;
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

function routeOf({ client, model = FALLBACK_PRICE }: Logged): Route {
  if (client === "codex") return "/v1/responses";
  return client === "claude-code" || /claude/i.test(model) ? "/v1/messages" : "/v1/chat/completions";
}

/** Logs hold no definitions, so each tool that was called gets an empty one. The system prompt makes up their size. */
function toolsOf({ requests }: Conversation): ToolDefinition[] {
  const names = new Set(requests.flatMap(({ answer }) => answer.flatMap(({ tool }) => tool ?? [])));
  return [...names].sort().map((name) => ({ name, description: name, parameters: { type: "object" } }));
}

/** What the model said in a turn, and each call's result. */
function replyIn(turn: readonly Part[]): { reply: Message; results: [Message, Size][] } {
  const called = turn.flatMap(({ role, entry, tokens, content }) =>
    role === "result" && entry?.kind === "tool"
      ? { ...entry, id: entry.id || callIdFor(content), tokens }
      : [],
  );
  const calls = called.map(({ id, name, call }): ToolCall => ({ id, name, arguments: call }));
  const content = turn.flatMap((part) => (part.role === "reply" ? textOfPart(part) : [])).join("\n");
  return {
    reply: { role: "assistant", content, calls: calls.length > 0 ? calls : undefined },
    results: called.map(({ id, result, tokens }) => [
      { role: "tool", content: result, callId: id },
      { shown: tokens, unlogged: 0 },
    ]),
  };
}

function* requestsOf(
  { conversation, prompts }: AsSent,
  count: (text: string) => number,
): Generator<WholeRequest> {
  const { ratio, text, prefix, path, thread } = conversation;
  const tools = toolsOf(conversation);
  // Proxies tell conversations apart by how they open, as real system prompts differ.
  const opening =
    text?.system || `You are a coding agent, in conversation ${callIdFor(`${path} ${thread}`)}.`;
  const lacking = prefix[0].tokens / ratio - count(opening) - count(JSON.stringify(tools));
  const systemText = `${opening}\n\n${standIn(lacking, 0)}`.trim();
  const standIns = new Map<string, string>();
  const blocks: Part[] = [];

  /** It keeps its first size, as a client goes on sending the thinking that a provider no longer counts. */
  function standInFor({ tokens, content }: Part): string {
    const words = standIns.get(content) ?? standIn(tokens / ratio, standIns.size + 1);
    standIns.set(content, words);
    return words;
  }

  function asMessages(): [Message, Size][] {
    const messages: [Message, Size][] = [];
    let turn: Part[] = [];

    /** A turn's blocks are its reply, each call with its result, and then what the log does not show. */
    function endTurn(unlogged?: Part): void {
      const { reply, results } = replyIn(turn);
      const said = turn.filter(({ role }) => role !== "result");
      const unseen = (unlogged && standInFor(unlogged)) || undefined;
      if (said.length > 0) {
        messages.push([
          { ...reply, reasoning: unseen },
          { shown: tokensOf(said), unlogged: unlogged?.tokens ?? 0 },
        ]);
      } else if (messages.length > 0 && unseen) {
        messages.push([
          { role: "user", content: unseen },
          { shown: 0, unlogged: unlogged?.tokens ?? 0 },
        ]);
      }
      messages.push(...results);
      turn = [];
    }

    for (const block of blocks) {
      const { role, tokens } = block;
      if (role === "reply" || role === "call" || role === "result") turn.push(block);
      else if (role === "unlogged") endTurn(block);
      else {
        endTurn();
        const message: Message =
          role === "prefix"
            ? { role: "system", content: systemText }
            : { role: "user", content: textOfPart(block) };
        if (message.content !== "") messages.push([message, { shown: tokens, unlogged: 0 }]);
      }
    }
    endTurn();
    return messages;
  }

  for (const { request: own, kept, added } of prompts) {
    blocks.length = kept;
    for (const block of added) blocks.push(block);
    const { model = FALLBACK_PRICE, hourLong } = own;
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
      reply: replyIn(own.answer).reply,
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
export function* wholeRequests(sent: AsSent, count: (text: string) => number): Generator<WholeRequest> {
  let held: WholeRequest | undefined;
  for (const next of requestsOf(sent, count)) {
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
