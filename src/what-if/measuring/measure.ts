import { REPLY_OPENING_TOKENS } from "../../conversation/chat-tokens.ts";
import { asMessage } from "../../conversation/reply.ts";
import type { Entry, Turn } from "../../conversation/transcript.ts";
import { entriesOf } from "../../conversation/turns.ts";
import type { LoggedRequest, Stretch } from "../../logs/formats/reader.ts";
import { type LogBlock, piecesOf, resized, tokensOf, unseenBlock } from "./blocks.ts";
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
  /** How many turns of the stretch came before. */
  readonly turn: number;
  /** The blocks of each of those turns. Later turns may follow them. */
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

const MESSAGE_FRAMING_TOKENS = 4;
/** In shorter additions, framing and thinking drown the tokenizer's difference. */
const LEAST_SAMPLE_TOKENS = 200;
const RATIO_RANGE = [0.7, 2] as const;

interface Sized {
  readonly request: LoggedRequest;
  /** The turn that the request makes: what opened it, then its reply with the results of its calls. */
  readonly entries: readonly Entry[];
  readonly openingEntries: readonly Entry[];
  readonly opening: readonly LogBlock[];
  readonly answer: readonly LogBlock[];
}

/** A journal's requests have no recorded bill, but their sizes are exact. */
const sizeOf = (request: LoggedRequest | undefined): number | undefined =>
  request?.usage?.inputTokens ?? request?.outcome.inputTokens;

/** The growth of recorded input over the local count of what was added: a median, weighted by that count. */
function estimateRatio(sized: readonly Sized[]): number | undefined {
  const samples = sized
    .flatMap(({ request, opening }, index) => {
      const before = sized[index - 1];
      const [size, sizeBefore] = [sizeOf(request), sizeOf(before?.request)];
      if (!before || size === undefined || sizeBefore === undefined) return [];
      const weight = tokensOf(before.answer) + tokensOf(opening);
      const ratio = (size - sizeBefore) / weight;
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
  return blocks.map((block) => resized(block, Math.floor(block.tokens * scale)));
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
): Calibration & { readonly steps: readonly Step[] } {
  // Without recorded sizes, a request is counted as in live runs. A tool call is part of the reply's message.
  const framing = requests.some(sizeOf) ? 0 : MESSAGE_FRAMING_TOKENS;
  let opened = entriesOf(undefined, requests[0]?.added ?? []).opening;
  const sized = requests.map((request, index): Sized => {
    const size = (entries: readonly Entry[]): LogBlock[] =>
      entries.flatMap((entry, place) => {
        const counts = countPieces(entry);
        return piecesOf(entry, firstPosition + index).map((block, at) =>
          resized(block, (counts[at] ?? 0) + (block.role === "call" && place > 0 ? 0 : framing)),
        );
      });
    const opening = opened;
    const following = entriesOf(asMessage(request.outcome), requests[index + 1]?.added.slice(1) ?? []);
    const { answer } = following;
    opened = following.opening;
    return {
      request,
      entries: [...opening, ...answer],
      openingEntries: opening,
      opening: size(opening),
      answer: size(answer),
    };
  });
  const ratio = estimateRatio(sized) ?? earlier?.ratio ?? 1;

  const firstInput = sizeOf(requests[0]);
  let opening = scaleToRoom(sized[0]?.opening ?? [], ratio, firstInput ?? Number.POSITIVE_INFINITY);
  const unseenTokens =
    firstInput === undefined
      ? REPLY_OPENING_TOKENS + (system === "" ? 0 : count(system) + MESSAGE_FRAMING_TOKENS)
      : firstInput - tokensOf(opening);
  // After a compaction, what is unseen may also hold a summary that the log leaves out.
  const fixedTokens = Math.min(unseenTokens, earlier?.fixedTokens ?? unseenTokens);

  function* steps(): Generator<Step> {
    let prefix = [
      unseenBlock("prefix", fixedTokens, firstPosition, system),
      unseenBlock("unlogged", unseenTokens - fixedTokens, firstPosition),
    ];
    let turns: LogBlock[][] = [];
    let inputTokens = unseenTokens + tokensOf(opening);
    for (const [index, { request, answer, opening: added, openingEntries }] of sized.entries()) {
      const position = firstPosition + index;
      const before = sized[index - 1];
      let newest: Turn | undefined;
      let shrink: Shrink = { revisedFromTurn: undefined, rewritten: false };
      if (before) {
        const recorded = sizeOf(request);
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
        if (unexplained < 0) {
          // The earlier steps keep the sizes that they had.
          [prefix, turns] = [[...prefix], turns.map((blocks) => [...blocks])];
          shrink = shrinkHistory(prefix, turns, turn, -unexplained, dropsThinking(request));
        }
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
        turn: index,
        turns,
        opening,
        openingEntries,
        startsTask: opening.some(({ role }) => role === "task"),
        inputTokens,
        replyTokens: Math.max(0, replyTokens),
        revisedFromTurn: shrink.revisedFromTurn,
        rewritten: shrink.rewritten,
      };
    }
  }

  return { ratio, fixedTokens, steps: [...steps()] };
}
