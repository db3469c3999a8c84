import { REPLY_OPENING_TOKENS } from "../conversation/chat-tokens.ts";
import { asMessage } from "../conversation/reply.ts";
import type { Entry } from "../conversation/transcript.ts";
import { entriesOf } from "../conversation/turns.ts";
import { sum } from "../core/sum.ts";
import { estimateTokens } from "./estimate-tokens.ts";
import type { LoggedConversation, LoggedRequest } from "./formats/reader.ts";
import { createLineFinder } from "./line-finder.ts";
import { createPart, piecesOf, resized, tokensOf } from "./parts.ts";
import { quotedLines, writesByShell } from "./quoted-lines.ts";
import type { Conversation, Mark, Part, Sizes } from "./session.ts";

// Here a conversation's messages become numbers, and their text is left behind.

/** How much of a log is wanted. Each includes the one before. */
export type Detail = "usage" | "sizes" | "text";

type Measured = Pick<Conversation, "prefix" | "count" | "ratio" | "text"> & {
  readonly sizes: readonly Sizes[];
};
type OpenSizes = { -readonly [Key in keyof Sizes]: Sizes[Key] } & { answer: Part[] };

const MESSAGE_FRAMING_TOKENS = 4;
/** In shorter additions, framing and thinking drown the text. */
const LEAST_SAMPLE_TOKENS = 200;
const RATIO_RANGE = [0.7, 2] as const;
/** Claude keeps earlier thinking from Opus 4.5 and Sonnet 4.6 on (github.com/anthropics/skills, prompt-caching.md). */
const KEEPS_THINKING = /claude-(opus-(4-[5-9]|[5-9])|sonnet-(4-[6-9]|[5-9])|fable|mythos)/;
const FAILED_COMMAND = /^Exit code \d+\n/;
const NONE: readonly never[] = [];

/** A journal's requests have no recorded bill, but their sizes are exact. */
const sizeOf = (request: LoggedRequest | undefined): number | undefined =>
  request?.usage?.inputTokens ?? request?.outcome.inputTokens;

const blankSizes = (inputTokens = 0): OpenSizes => ({
  inputTokens,
  opening: NONE,
  answer: [],
  startsTask: false,
  replyTokens: 0,
  revised: NONE,
  isRewritten: false,
  edits: NONE,
  unseenEdits: 0,
});

const UNMEASURED = blankSizes();
const USUAL_CHARACTERS_PER_TOKEN = 4;

/** For totals, a reply is measured only if it is too long for its recorded output. */
function sizesOfReply({ outcome, usage }: LoggedRequest): Sizes {
  const characters = outcome.text.length + sum(outcome.calls ?? NONE, (call) => call.arguments.length);
  if (!usage || characters <= USUAL_CHARACTERS_PER_TOKEN * usage.outputTokens) return UNMEASURED;
  const pieces = entriesOf(asMessage(outcome), NONE).answer.flatMap(piecesOf);
  return {
    ...UNMEASURED,
    replyTokens: sum(pieces, ([role, text]) => (role === "result" ? 0 : estimateTokens(text))),
  };
}

/** The growth of recorded input over the local count of what was added: a median, weighted by that count. */
function estimateRatio(requests: readonly LoggedRequest[], turns: readonly Sizes[]): number | undefined {
  const samples = turns.flatMap(({ opening }, at) => {
    const weight = tokensOf(turns[at - 1]?.answer ?? NONE) + tokensOf(opening);
    const ratio = ((sizeOf(requests[at]) ?? Number.NaN) - (sizeOf(requests[at - 1]) ?? Number.NaN)) / weight;
    return weight >= LEAST_SAMPLE_TOKENS && ratio >= RATIO_RANGE[0] && ratio <= RATIO_RANGE[1]
      ? { ratio, weight }
      : [];
  });
  let remaining = sum(samples, ({ weight }) => weight) / 2;
  return samples
    .sort((a, b) => a.ratio - b.ratio)
    .find(({ weight }) => {
      remaining -= weight;
      return remaining <= 0;
    })?.ratio;
}

/** Shares the room that a recorded size leaves among the parts, unless there is more than their text can explain. */
function shareOut(parts: readonly Part[], ratio: number, roomTokens: number): Part[] {
  const scale = Math.min(ratio, roomTokens / (tokensOf(parts) || 1));
  return parts.map((part) => resized(part, Math.floor(part.tokens * scale)));
}

/**
 * A request came out shorter than the one before, by `tokens` once its additions are allowed for. Revises the `held`
 * parts in place, by the two things that clients and providers are known to do:
 * - When the user speaks, some models drop the thinking done since the user last spoke.
 * - Otherwise old tool output is cleared, oldest first.
 */
function shrink(
  held: Part[],
  newestFrom: number,
  tokens: number,
  { model = "", added }: LoggedRequest,
): Pick<Sizes, "revised" | "isRewritten"> {
  const revised: Part[] = [];
  let remaining = tokens;
  function take(from: number, to: number, role?: Part["role"]): void {
    for (let at = from; at < to && remaining > 0; at++) {
      const part = held[at] as Part;
      const taken = role && part.role !== role ? 0 : Math.min(remaining, part.tokens);
      if (taken === 0) continue;
      remaining -= taken;
      held[at] = resized(part, part.tokens - taken);
      revised.push(held[at] as Part);
    }
  }
  if (!KEEPS_THINKING.test(model) && added.some(({ role, content }) => role === "user" && content !== "")) {
    const lastTask = Math.max(
      2,
      held.findLastIndex(({ role }, at) => role === "task" && at < newestFrom),
    );
    if (tokensOf(held.slice(lastTask, newestFrom).filter(({ role }) => role === "unlogged")) >= tokens) {
      take(lastTask, newestFrom, "unlogged");
      return { revised, isRewritten: false };
    }
  }
  take(2, newestFrom, "result");
  take(2, held.length);
  take(0, 2);
  return { revised, isRewritten: true };
}

/** Gives each edit the newest earlier part that holds each line which it quotes. */
function findNeeds(turns: readonly OpenSizes[], quotes: readonly (readonly number[][])[], fixed: Part): void {
  const sources: Part[] = [];
  let earlier = [fixed];
  for (const [at, turn] of turns.entries()) {
    for (const part of [...earlier, ...turn.opening]) for (const { line } of part.marks) sources[line] = part;
    turn.edits = (quotes[at] ?? NONE).map((lines) =>
      lines.flatMap((line) => (sources[line] ? { line, source: sources[line] } : [])),
    );
    earlier = turn.answer;
  }
}

/** Each request's opening and answer as parts of their local size, marked with the lines that later edits quote. */
function reduce(
  { requests }: LoggedConversation,
  count: Conversation["count"],
  framing: number,
  keepsText: boolean,
) {
  const numbers = new Map<string, number>();
  const numberOf = (line: string): number => numbers.get(line) ?? numbers.set(line, numbers.size).size - 1;
  const quotes = requests.map(({ outcome: { calls = NONE } }) =>
    calls.map((call) => quotedLines(call)?.map(numberOf)).filter((lines) => lines !== undefined),
  );
  const findMarks: (text: string) => readonly Mark[] =
    numbers.size > 0 ? createLineFinder([...numbers.keys()]) : () => NONE;
  const lastEdit = quotes.findLastIndex(({ length }) => length > 0);

  const partsOf = (entries: readonly Entry[], isBeforeEdit: boolean): Part[] =>
    entries.flatMap((entry, at) =>
      piecesOf(entry).map(([role, text]) => {
        const localTokens = count(text);
        // A tool call is part of the reply's message.
        return createPart(role, localTokens + (role === "call" && at > 0 ? 0 : framing), {
          characters: text.length,
          localTokens,
          marks: isBeforeEdit ? findMarks(text) : NONE,
          tool: entry.kind === "tool" ? entry.name : undefined,
          isFailure: role === "result" && FAILED_COMMAND.test(text),
          entry: keepsText ? Object.freeze(entry) : undefined,
        });
      }),
    );

  let opened = entriesOf(undefined, requests[0]?.added ?? NONE).opening;
  const turns = requests.map(({ outcome }, at) => {
    const { answer, opening } = entriesOf(asMessage(outcome), requests[at + 1]?.added.slice(1) ?? NONE);
    const turn = blankSizes();
    turn.opening = partsOf(opened, at <= lastEdit);
    turn.answer = partsOf(answer, at < lastEdit);
    turn.startsTask = opened.some(({ kind }) => kind === "task");
    turn.replyTokens = Math.max(0, tokensOf(turn.answer.filter(({ role }) => role !== "result")) - framing);
    turn.unseenEdits = sum(outcome.calls ?? NONE, (call) =>
      Number(writesByShell(call) && !quotedLines(call)),
    );
    opened = opening;
    return turn;
  });
  return { turns, quotes, findMarks };
}

/**
 * Sizes each part of each request, from its text and the recorded input sizes. It never reads a cached count. What
 * the text does not explain becomes an unlogged part of its turn, which masking cannot remove.
 */
export async function measure(
  logged: LoggedConversation,
  earlier: Conversation | undefined,
  detail: Detail,
): Promise<Measured> {
  const { requests, system } = logged;
  if (detail === "usage") {
    const prefix = [createPart("prefix", 0), createPart("unlogged", 0)] as const;
    return {
      prefix,
      count: estimateTokens,
      ratio: 1,
      text: undefined,
      sizes: requests.map(sizesOfReply),
    };
  }
  const count = requests.some(({ usage }) => usage)
    ? estimateTokens
    : (await (await import("../conversation/tokenizer.ts")).loadTokenizer("o200k_base")).count;
  // Without recorded sizes, a request is counted as in live runs.
  const framing = requests.some(sizeOf) ? 0 : MESSAGE_FRAMING_TOKENS;
  const { turns, quotes, findMarks } = reduce(logged, count, framing, detail === "text");
  const ratio = estimateRatio(requests, turns) ?? earlier?.ratio ?? 1;

  const first = turns[0] ?? blankSizes();
  const firstInput = sizeOf(requests[0]);
  first.opening = shareOut(first.opening, ratio, firstInput ?? Number.POSITIVE_INFINITY);
  const unseenTokens =
    firstInput === undefined
      ? REPLY_OPENING_TOKENS + (system === "" ? 0 : count(system) + MESSAGE_FRAMING_TOKENS)
      : firstInput - tokensOf(first.opening);
  first.inputTokens = unseenTokens + tokensOf(first.opening);
  // After a compaction, what is unseen may also hold a summary that the log leaves out.
  const fixedTokens = Math.min(unseenTokens, earlier?.prefix[0].tokens ?? unseenTokens);
  const prefix = [
    createPart("prefix", fixedTokens, { marks: findMarks(system) }),
    createPart("unlogged", unseenTokens - fixedTokens),
  ] as const;

  const held = [...prefix];
  for (let at = 1; at < turns.length; at++) {
    const [before, turn, request] = [
      turns[at - 1] as OpenSizes,
      turns[at] as OpenSizes,
      requests[at] as LoggedRequest,
    ];
    const recorded = sizeOf(request);
    const growth = recorded === undefined ? Number.POSITIVE_INFINITY : recorded - before.inputTokens;
    const added = [...before.answer, ...turn.opening];
    const parts = shareOut(added, ratio, growth >= 0 ? growth : (recorded ?? 0));
    const unexplained = recorded === undefined ? 0 : growth - tokensOf(parts);
    turn.inputTokens = before.inputTokens + tokensOf(parts) + unexplained;
    turn.opening = parts.splice(before.answer.length);
    before.answer = [...parts, createPart("unlogged", Math.max(0, unexplained))];
    const newestFrom = held.length;
    for (const part of [...before.opening, ...before.answer]) held.push(part);
    if (unexplained < 0) Object.assign(turn, shrink(held, newestFrom, -unexplained, request));
  }
  findNeeds(turns, quotes, prefix[0]);
  return { prefix, count, ratio, text: detail === "text" ? { system, findMarks } : undefined, sizes: turns };
}
