import { cacheOutlook } from "../../accounting/cache/outlook.ts";
import type { Entry, Turn } from "../../conversation/transcript.ts";
import type { CacheOutlook } from "../../strategies/types.ts";
import { type Prompt, piecesOf, resized, tokensOf } from "../measuring/blocks.ts";
import type { Counter } from "../measuring/counter.ts";
import type { SizedConversation, SizedRequest, SizedSession } from "../measuring/measure.ts";
import type { Rate } from "../pricing/rates.ts";
import { type Need, needsOf } from "./blind-edits.ts";
import { type NamedPart, openHistory, type Trimmed } from "./history.ts";
import { openPromptBuilder } from "./prompt-builder.ts";

export interface RewriteContext {
  /** A part may know how the cache is priced. It is never told what the cache did. */
  readonly rates: readonly Pick<Rate, "terms">[];
  readonly counter: Counter;
  readonly summaryTokens: number;
  /** What this rewrite gave before. Where it left edits blind, their lines are now read again. */
  readonly withoutRereads?: SizedSession | undefined;
}

/** The session as it would have been sent under some change. It gives each conversation new `prompts`, and bills nothing. */
export type Rewrite = (session: SizedSession, context: RewriteContext) => Promise<SizedSession>;

/** A way to manage a conversation's history: a strategy's part, or a client's setting. */
export interface Policy extends NamedPart {
  /** Whether the client writes a summary before this request, and starts again from it. */
  readonly compacts?: (inputTokens: number, isBackFromPause: boolean) => boolean;
  /** False for a conversation that it is sure to leave as it is. */
  readonly touches?: (conversation: SizedConversation) => boolean;
}

const NO_CACHE: CacheOutlook = { readFactor: 1, writeFactor: 1, minPrefixTokens: 0, expired: true };
/** What a client carries over a compaction beside its summary, such as recent files. docs/logs.md has the evidence. */
const CARRIED_OVER_TOKENS = 12_000;
/** A call to a tool that reads, with its arguments. */
const READ_CALL_TOKENS = 60;
/** On these, a change to an earlier tool result invalidates the signed thinking after it. */
const BINDS_THINKING = /claude-((fable|mythos)-5[-.]1|\w+-5[-.]5)(?!\d)/;

async function rewriteConversation(
  conversation: SizedConversation,
  policy: Policy,
  { rates, counter, summaryTokens, withoutRereads }: RewriteContext,
): Promise<SizedConversation> {
  const { sized, ratio, earlier } = conversation;
  const needs = needsOf(sized);
  const history = openHistory(policy, counter, ratio, summaryTokens);
  const builder = openPromptBuilder(conversation, needs, counter.count);
  const prompts: Prompt[] = [];
  const losses = { blindEdits: 0, keepsConversation: true, invalidatesThinking: false };
  /** When each model's cache was last used. */
  const usedAtSeconds = new Map(earlier && [[earlier.request.model, earlier.request.atSeconds]]);
  /** The entries of the coming turn that the last request already held. */
  let sent: readonly Entry[] = [];

  /** The turn that the last request made, with any text that was read again for it. */
  function wholeTurn(newest: Turn): Turn {
    const openingLength = sized[newest.index]?.openingEntries.length ?? 0;
    if (sent.length <= openingLength) return newest;
    return { index: newest.index, entries: [...sent, ...newest.entries.slice(openingLength)] };
  }

  /** Sends the request, after the part has trimmed `before` turns and the newest. */
  function send(
    own: SizedRequest,
    { untouched, helperInputs, keptConversation }: Trimmed,
    before: number,
  ): void {
    const { turn, request, revisedFromTurn, rewritten } = own;
    const { turns } = history;
    for (const inputTokens of helperInputs)
      prompts.push({
        turn,
        purpose: "helper",
        kept: 0,
        added: [],
        inputTokens,
        outputTokens: summaryTokens,
        changesPast: false,
      });
    if (request.isCounted) {
      losses.keepsConversation &&= keptConversation;
      losses.invalidatesThinking ||=
        untouched < before &&
        BINDS_THINKING.test(request.model ?? "") &&
        turns.slice(untouched).some(({ entries }) => entries.some(({ kind }) => kind !== "note"));
    }
    const changesPast = untouched < before || sent.some((entry, at) => turns[before]?.entries[at] !== entry);
    const revised =
      revisedFromTurn === undefined ? -1 : turns.findIndex(({ index }) => index >= revisedFromTurn);
    builder.rebuild(
      own,
      turns,
      rewritten || turn === 0 ? -1 : Math.min(untouched, before, revised < 0 ? before : revised),
    );
    prompts.push(builder.take(turn, "logged", 0, changesPast));
    sent = own.openingEntries;
  }

  function compact(own: SizedRequest): void {
    const restartTokens = summaryTokens + CARRIED_OVER_TOKENS;
    // With less history than this, a summary would hardly shorten it.
    if (builder.tokens() - tokensOf(own.prefix) - tokensOf(own.opening) <= 2 * restartTokens) return;
    history.restart(own.turn - 1, restartTokens);
    builder.rebuild(own, history.turns, 0);
    prompts.push(builder.take(own.turn, "compaction", summaryTokens));
  }

  const isLacking = ({ line }: Need): boolean => !builder.holds(line);

  function checkEdits(own: SizedRequest, edits: readonly (readonly Need[])[]): void {
    const blind = edits.filter((needs) => needs.some(isLacking));
    if (own.request.isCounted) losses.blindEdits += blind.length;
    if (!withoutRereads || blind.length === 0) return;
    for (const need of blind.flat()) {
      if (!isLacking(need)) continue;
      const { origin, content, tokens } = need.source;
      const entry = {
        kind: "tool",
        name: origin.tool?.name ?? "read",
        call: "again",
        result: content,
      } as const;
      builder.add(
        own,
        piecesOf(entry, own.position).map((piece, at) =>
          resized(piece, at === 0 ? READ_CALL_TOKENS : tokens),
        ),
      );
      sent = [...sent, entry];
    }
    prompts.push(
      builder.take(own.turn, "reread", READ_CALL_TOKENS * (sent.length - own.openingEntries.length)),
    );
  }

  for (const own of sized) {
    const { turn, newest, startsTask, request } = own;
    const { card, rules } = (rates[own.index] as Rate).terms;
    if (own.rewritten || request.resumed) usedAtSeconds.clear();
    const idleSeconds = request.atSeconds - (usedAtSeconds.get(request.model) ?? Number.NEGATIVE_INFINITY);
    usedAtSeconds.set(request.model, request.atSeconds);
    const before = history.turns.length;
    const cache = card ? cacheOutlook(card, idleSeconds) : NO_CACHE;
    const trimmed = newest
      ? history.trim(wholeTurn(newest), { turn, cache, startsTask }, own.position)
      : { untouched: 0, helperInputs: [], keptConversation: true };
    // Awaiting what is already there would cost more than most parts' work.
    send(own, trimmed instanceof Promise ? await trimmed : trimmed, before);
    const isBackFromPause =
      startsTask && request.idleSeconds >= (rules?.lifetimeSeconds ?? Number.POSITIVE_INFINITY);
    if (policy.compacts?.(builder.tokens(), isBackFromPause)) compact(own);
    const edits = needs.edits[turn];
    if (edits?.length) checkEdits(own, edits);
  }
  return { ...conversation, prompts, losses };
}

/** A session that the policy is sure to leave alone comes back as the same object. */
export function rewriteBy(policy: Policy): Rewrite {
  const touches = (conversation: SizedConversation): boolean =>
    conversation.requests.some(({ isCounted }) => isCounted) &&
    (policy.touches?.(conversation) ?? !policy.history.keepsAll);
  return async (session, context) => {
    const conversations: SizedConversation[] = [];
    for (const [index, each] of session.conversations.entries()) {
      const before = context.withoutRereads?.conversations[index];
      const isDue = before ? !!before.losses?.blindEdits : touches(each);
      conversations.push(isDue ? await rewriteConversation(each, policy, context) : (before ?? each));
    }
    return conversations.some(({ losses }) => losses) ? { ...session, conversations } : session;
  };
}
