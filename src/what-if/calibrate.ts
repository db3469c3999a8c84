import { REPLY_OPENING_TOKENS } from "../conversation/chat-tokens.ts";
import { asMessage } from "../conversation/reply.ts";
import type { Entry, Turn } from "../conversation/transcript.ts";
import { entriesOf } from "../conversation/turns.ts";
import type { LoggedRequest, Stretch } from "../logs/types.ts";
import { type LogBlock, piecesOf, tokensOf, unseenBlock } from "./blocks.ts";
import type { Counter } from "./counter.ts";
import { dropsThinking, type Shrink, shrinkHistory } from "./shrink.ts";

/** What a conversation's earlier stretch tells about the next. */
export interface Calibration {
  /** The provider's tokens for each local one. */
  readonly ratio: number;
  /** The system prompt and tool definitions, which most logs leave out. */
  readonly fixedTokens: number;
}

/** One request, sized so that its blocks sum to its recorded input. */
export interface Step extends Shrink {
  readonly request: LoggedRequest;
  /** Position in the log, from 1. */
  readonly position: number;
  /** The turn that the previous request made. */
  readonly newest: Turn | undefined;
  /** The fixed prefix first. */
  readonly prefix: readonly LogBlock[];
  /** The blocks of each earlier turn of the stretch, valid until the next step. */
  readonly turns: readonly (readonly LogBlock[])[];
  readonly opening: readonly LogBlock[];
  /** The local count of what the model wrote in answer. */
  readonly replyTokens: number;
}

const MESSAGE_FRAMING_TOKENS = 4;
/** In shorter additions, framing and thinking drown the tokenizer's difference. */
const LEAST_SAMPLE_TOKENS = 200;
const RATIO_RANGE = [0.7, 2] as const;

interface Sized {
  readonly request: LoggedRequest;
  /** The turn that the request makes: what opened it, then its reply with the results of its calls. */
  readonly entries: readonly Entry[];
  readonly opening: readonly LogBlock[];
  readonly answer: readonly LogBlock[];
}

/** The growth of recorded input over the local count of what was added: a median, weighted by that count. */
function estimateRatio(sized: readonly Sized[]): number | undefined {
  const samples = sized
    .flatMap(({ request, opening }, index) => {
      const before = sized[index - 1];
      if (!before?.request.usage || !request.usage) return [];
      const weight = tokensOf(before.answer) + tokensOf(opening);
      const ratio = (request.usage.inputTokens - before.request.usage.inputTokens) / weight;
      const isSound = weight >= LEAST_SAMPLE_TOKENS && ratio >= RATIO_RANGE[0] && ratio <= RATIO_RANGE[1];
      return isSound ? [{ ratio, weight }] : [];
    })
    .sort((a, b) => a.ratio - b.ratio);
  let remaining = samples.reduce((sum, { weight }) => sum + weight, 0) / 2;
  return samples.find(({ weight }) => {
    remaining -= weight;
    return remaining <= 0;
  })?.ratio;
}

/** Scales blocks by the ratio, or by less where they would not fit the room that the recorded size leaves. */
function scaleToRoom(blocks: readonly LogBlock[], ratio: number, roomTokens: number): LogBlock[] {
  const scale = Math.min(ratio, roomTokens / (tokensOf(blocks) || 1));
  return blocks.map((block) => ({ ...block, tokens: Math.floor(block.tokens * scale) }));
}

/**
 * Sizes a stretch from its text and its recorded input sizes. It never reads a cached count. What the text does not
 * explain becomes an unlogged block of its turn, which masking cannot remove.
 */
export function calibrate(
  { requests, system }: Stretch,
  firstPosition: number,
  earlier: Calibration | undefined,
  { count, countPieces }: Counter,
): Calibration & { readonly steps: Iterable<Step> } {
  // Without recorded sizes, a request is counted as in live runs. A tool call is part of the reply's message.
  const framing = requests.some(({ usage }) => usage) ? 0 : MESSAGE_FRAMING_TOKENS;
  let opened = entriesOf(undefined, requests[0]?.added ?? []).opening;
  const sized = requests.map((request, index): Sized => {
    const size = (entries: readonly Entry[]): LogBlock[] =>
      entries.flatMap((entry, place) =>
        piecesOf(entry, firstPosition + index).map((block, at) => ({
          ...block,
          tokens: (countPieces(entry)[at] ?? 0) + (block.role === "call" && place > 0 ? 0 : framing),
        })),
      );
    const opening = opened;
    const following = entriesOf(asMessage(request.outcome), requests[index + 1]?.added.slice(1) ?? []);
    const { answer } = following;
    opened = following.opening;
    return { request, entries: [...opening, ...answer], opening: size(opening), answer: size(answer) };
  });
  const ratio = estimateRatio(sized) ?? earlier?.ratio ?? 1;

  const firstInput = requests[0]?.usage?.inputTokens;
  let opening = scaleToRoom(sized[0]?.opening ?? [], ratio, firstInput ?? Number.POSITIVE_INFINITY);
  const unseenTokens =
    firstInput === undefined
      ? REPLY_OPENING_TOKENS + (system === "" ? 0 : count(system) + MESSAGE_FRAMING_TOKENS)
      : firstInput - tokensOf(opening);
  // After a compaction, what is unseen may also hold a summary that the log leaves out.
  const fixedTokens = Math.min(unseenTokens, earlier?.fixedTokens ?? unseenTokens);

  function* steps(): Generator<Step> {
    const prefix = [
      unseenBlock("prefix", fixedTokens, firstPosition),
      unseenBlock("unlogged", unseenTokens - fixedTokens, firstPosition),
    ];
    const turns: LogBlock[][] = [];
    let inputTokens = unseenTokens + tokensOf(opening);
    for (const [index, { request, answer, opening: added }] of sized.entries()) {
      const position = firstPosition + index;
      const before = sized[index - 1];
      let newest: Turn | undefined;
      let shrink: Shrink = { revisedFromTurn: undefined, rewritten: false };
      if (before) {
        const recorded = request.usage?.inputTokens;
        const growth = recorded === undefined ? Number.POSITIVE_INFINITY : recorded - inputTokens;
        const blocks = scaleToRoom(
          [...before.answer, ...added],
          ratio,
          growth >= 0 ? growth : (recorded ?? 0),
        );
        const unexplained = recorded === undefined ? 0 : growth - tokensOf(blocks);
        inputTokens += tokensOf(blocks) + unexplained;
        const turn = [...opening, ...blocks.slice(0, before.answer.length)];
        opening = blocks.slice(before.answer.length);
        if (unexplained < 0)
          shrink = shrinkHistory(prefix, turns, turn, -unexplained, dropsThinking(request));
        turns.push([...turn, unseenBlock("unlogged", Math.max(0, unexplained), position - 1)]);
        const entries = before.entries.map((entry) => Object.freeze(entry));
        newest = Object.freeze({ index: index - 1, entries: Object.freeze(entries) });
      }
      const replyTokens = tokensOf(answer.filter(({ role }) => role !== "result")) - framing;
      yield {
        request,
        position,
        newest,
        prefix,
        turns,
        opening,
        replyTokens: Math.max(0, replyTokens),
        ...shrink,
      };
    }
  }

  return { ratio, fixedTokens, steps: steps() };
}
