import { REPLY_OPENING_TOKENS } from "../../conversation/chat-tokens.ts";
import { asMessage } from "../../conversation/reply.ts";
import type { Entry, Turn } from "../../conversation/transcript.ts";
import { entriesOf } from "../../conversation/turns.ts";
import type { Conversation, Request, Session } from "../../logs/session.ts";
import { type LogBlock, type Prompt, piecesOf, resized, tokensOf, unseenBlock } from "./blocks.ts";
import type { Counter } from "./counter.ts";
import { dropsThinking, NO_SHRINK, type Shrink, shrinkHistory } from "./shrink.ts";

/** One request, with blocks that sum to its recorded input. */
export interface SizedRequest extends Shrink {
  readonly request: Request;
  /** Its place among the session's requests from 0, in its log from 1, and in its conversation from 0. */
  readonly index: number;
  readonly position: number;
  readonly turn: number;
  /** The turn that the previous request made. */
  readonly newest: Turn | undefined;
  /** The fixed prefix first. */
  readonly prefix: readonly LogBlock[];
  /** The blocks of each earlier turn. Later turns may follow them. */
  readonly turns: readonly (readonly LogBlock[])[];
  /** What the user's side added for this request, as blocks and as entries. */
  readonly opening: readonly LogBlock[];
  readonly openingEntries: readonly Entry[];
  /** Whether the user speaks in it. */
  readonly startsTask: boolean;
  readonly inputTokens: number;
  /** The local count of what the model wrote in answer. */
  readonly replyTokens: number;
}

/** What a rewrite lost, over the counted requests. */
export interface Losses {
  readonly blindEdits: number;
  readonly keepsConversation: boolean;
  readonly invalidatesThinking: boolean;
}

export interface SizedConversation extends Conversation {
  readonly sized: readonly SizedRequest[];
  /** The provider's tokens for each local one. */
  readonly ratio: number;
  /** The system prompt and tool definitions, which most logs leave out. */
  readonly fixedTokens: number;
  /** After a compaction: the thread's last request before it. */
  readonly earlier: SizedRequest | undefined;
  /** What is sent. This and `losses` are all that a rewrite changes. */
  readonly prompts: readonly Prompt[];
  readonly losses?: Losses;
}

export interface SizedSession extends Session {
  readonly conversations: readonly SizedConversation[];
}

const MESSAGE_FRAMING_TOKENS = 4;
/** In shorter additions, framing and thinking drown the tokenizer's difference. */
const LEAST_SAMPLE_TOKENS = 200;
const RATIO_RANGE = [0.7, 2] as const;

/** The turn that a request makes, counted locally: what opened it, then its reply with the results of its calls. */
interface CountedTurn {
  readonly request: Request;
  readonly entries: readonly Entry[];
  readonly openingEntries: readonly Entry[];
  readonly opening: readonly LogBlock[];
  readonly answer: readonly LogBlock[];
}

/** A journal's requests have no recorded bill, but their sizes are exact. */
const sizeOf = (request: Request | undefined): number | undefined =>
  request?.usage?.inputTokens ?? request?.outcome.inputTokens;

function countTurns(
  requests: readonly Request[],
  firstPosition: number,
  framing: number,
  counter: Counter,
): CountedTurn[] {
  function blocksOf(entries: readonly Entry[], position: number): LogBlock[] {
    const blocks: LogBlock[] = [];
    for (const entry of entries) {
      for (const piece of piecesOf(entry, position)) {
        // A tool call is part of the reply's message.
        const frame = piece.role === "call" && blocks.length > 0 ? 0 : framing;
        blocks.push(resized(piece, counter.count(piece.content) + frame));
      }
    }
    return blocks;
  }

  let opened = entriesOf(undefined, requests[0]?.added ?? []).opening;
  return requests.map((request, index) => {
    const openingEntries = opened;
    const { answer, opening } = entriesOf(
      asMessage(request.outcome),
      requests[index + 1]?.added.slice(1) ?? [],
    );
    opened = opening;
    return {
      request,
      entries: [...openingEntries, ...answer],
      openingEntries,
      opening: blocksOf(openingEntries, firstPosition + index),
      answer: blocksOf(answer, firstPosition + index),
    };
  });
}

/** The growth of recorded input over the local count of what was added: a median, weighted by that count. */
function estimateRatio(counted: readonly CountedTurn[]): number | undefined {
  const samples: { ratio: number; weight: number }[] = [];
  for (const [index, { request, opening }] of counted.entries()) {
    const before = counted[index - 1];
    const [size, sizeBefore] = [sizeOf(request), sizeOf(before?.request)];
    if (!before || size === undefined || sizeBefore === undefined) continue;
    const weight = tokensOf(before.answer) + tokensOf(opening);
    const ratio = (size - sizeBefore) / weight;
    if (weight >= LEAST_SAMPLE_TOKENS && ratio >= RATIO_RANGE[0] && ratio <= RATIO_RANGE[1])
      samples.push({ ratio, weight });
  }
  let remaining = samples.reduce((sum, { weight }) => sum + weight, 0) / 2;
  return samples
    .sort((a, b) => a.ratio - b.ratio)
    .find(({ weight }) => {
      remaining -= weight;
      return remaining <= 0;
    })?.ratio;
}

/** Scales blocks by the ratio, or by less where they would not fit the room that the recorded size leaves. */
function scaleToRoom(blocks: readonly LogBlock[], ratio: number, roomTokens: number): LogBlock[] {
  const scale = Math.min(ratio, roomTokens / (tokensOf(blocks) || 1));
  return blocks.map((block) => resized(block, Math.floor(block.tokens * scale)));
}

function promptsAsRecorded(sized: readonly SizedRequest[]): Prompt[] {
  /** How many blocks come before each turn. */
  const starts: number[] = [];
  return sized.map(({ turn, turns, prefix, opening, inputTokens, revisedFromTurn, rewritten }) => {
    const isWhole = turn === 0 || rewritten;
    const from = isWhole ? 0 : Math.min(revisedFromTurn ?? turn, turn - 1);
    const kept = isWhole ? 0 : (starts[from] as number);
    const added = isWhole ? [...prefix] : [];
    for (let at = from; at <= turn; at++) {
      starts[at] = kept + added.length;
      for (const block of at < turn ? (turns[at] ?? []) : opening) added.push(block);
    }
    return { turn, purpose: "logged", kept, added, inputTokens, outputTokens: 0, changesPast: false };
  });
}

function measureConversation(
  conversation: Conversation,
  first: Pick<SizedRequest, "index" | "position">,
  earlier: SizedConversation | undefined,
  counter: Counter,
): SizedConversation {
  const { requests, system } = conversation;
  // Without recorded sizes, a request is counted as in live runs.
  const framing = requests.some(sizeOf) ? 0 : MESSAGE_FRAMING_TOKENS;
  const counted = countTurns(requests, first.position, framing, counter);
  const ratio = estimateRatio(counted) ?? earlier?.ratio ?? 1;

  const firstInput = sizeOf(requests[0]);
  let opening = scaleToRoom(counted[0]?.opening ?? [], ratio, firstInput ?? Number.POSITIVE_INFINITY);
  const unseenTokens =
    firstInput === undefined
      ? REPLY_OPENING_TOKENS + (system === "" ? 0 : counter.count(system) + MESSAGE_FRAMING_TOKENS)
      : firstInput - tokensOf(opening);
  // After a compaction, what is unseen may also hold a summary that the log leaves out.
  const fixedTokens = Math.min(unseenTokens, earlier?.fixedTokens ?? unseenTokens);
  let prefix = [
    unseenBlock("prefix", fixedTokens, first.position, system),
    unseenBlock("unlogged", unseenTokens - fixedTokens, first.position),
  ];
  let turns: LogBlock[][] = [];
  let inputTokens = unseenTokens + tokensOf(opening);

  /** Ends the turn before a request, with what the request's recorded size leaves for it. */
  function grow(before: CountedTurn, { request, opening: added }: CountedTurn, position: number): Shrink {
    const recorded = sizeOf(request);
    const growth = recorded === undefined ? Number.POSITIVE_INFINITY : recorded - inputTokens;
    const blocks = scaleToRoom([...before.answer, ...added], ratio, growth >= 0 ? growth : (recorded ?? 0));
    const unexplained = recorded === undefined ? 0 : growth - tokensOf(blocks);
    inputTokens += tokensOf(blocks) + unexplained;
    const turn = [...opening, ...blocks.slice(0, before.answer.length)];
    opening = blocks.slice(before.answer.length);
    // The earlier requests keep the sizes that they had.
    if (unexplained < 0) [prefix, turns] = [[...prefix], turns.map((blocks) => [...blocks])];
    const shrink =
      unexplained < 0 ? shrinkHistory(prefix, turns, turn, -unexplained, dropsThinking(request)) : NO_SHRINK;
    turn.push(unseenBlock("unlogged", Math.max(0, unexplained), position));
    turns.push(turn);
    return shrink;
  }

  const sized = counted.map((own, turn): SizedRequest => {
    const before = counted[turn - 1];
    const { revisedFromTurn, rewritten } = before ? grow(before, own, first.position + turn - 1) : NO_SHRINK;
    const entries = before?.entries.map((entry) => Object.freeze(entry));
    return {
      request: own.request,
      index: first.index + turn,
      position: first.position + turn,
      turn,
      newest: entries && Object.freeze({ index: turn - 1, entries: Object.freeze(entries) }),
      prefix,
      turns,
      opening,
      openingEntries: own.openingEntries,
      startsTask: opening.some(({ role }) => role === "task"),
      inputTokens,
      replyTokens: Math.max(0, tokensOf(own.answer.filter(({ role }) => role !== "result")) - framing),
      revisedFromTurn,
      rewritten,
    };
  });
  return {
    ...conversation,
    sized,
    ratio,
    fixedTokens,
    earlier: earlier?.sized.at(-1),
    prompts: promptsAsRecorded(sized),
  };
}

/**
 * Sizes each part of each request, from its text and the recorded input sizes. It never reads a cached count. What
 * the text does not explain becomes an unlogged block of its turn, which masking cannot remove.
 */
export function measure(session: Session, counter: Counter): SizedSession {
  const latest = new Map<string, SizedConversation>();
  const positions = new Map<string, number>();
  let index = 0;
  const conversations = session.conversations.map((conversation) => {
    const { path, thread, requests } = conversation;
    const position = positions.get(path) ?? 1;
    const sized = measureConversation(
      conversation,
      { index, position },
      latest.get(`${path}\n${thread}`),
      counter,
    );
    latest.set(`${path}\n${thread}`, sized);
    positions.set(path, position + requests.length);
    index += requests.length;
    return sized;
  });
  return { ...session, conversations };
}
