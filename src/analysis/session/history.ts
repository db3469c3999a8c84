import { cacheOutlook } from "../../accounting/cache/outlook.ts";
import type { TextMessage } from "../../conversation/messages.ts";
import { type Entry, renderEntry, type Turn } from "../../conversation/transcript.ts";
import { sum } from "../../core/sum.ts";
import { guardStrategy } from "../../gateway/strategy-guard.ts";
import { createPart, cutPart, PART_NAME, piecesOf, textOfPart } from "../../logs/parts.ts";
import type { Conversation, Part, Request } from "../../logs/session.ts";
import type { CacheOutlook, HistoryPart, HistoryView } from "../../strategies/types.ts";
import { type HelperCall, keepsConversation } from "./keeps-conversation.ts";
import type { Context, Trim, Trimmed } from "./replay.ts";

// The history parts of live runs, over a log. A built-in one is shown each text's short name in place of the text.

/** A part's work for a request grows with the turns that it is shown. Those before these stay as it left them. */
const MAX_SHOWN_TURNS = 500;
/** Opens each stand-in for a helper's answer, so that a summary is known again when a strategy drops it. */
const STAND_IN = "Stand-in summary";
const NO_CACHE: CacheOutlook = { readFactor: 1, writeFactor: 1, minPrefixTokens: 0, expired: true };
const TOOL_NAME_TOKENS = 2;
const NONE: readonly never[] = [];
const CUT_NOTICE_TOKENS = 14;
const LONGEST_PLACEHOLDER = 64;

export interface NamedPart {
  readonly name: string;
  readonly history: HistoryPart;
  /** For a module, which reads the real text, and is watched for hangs and misuse. */
  readonly tokenize?: (text: string) => number;
}

/**
 * A text that a plug-in or a filter wrote. In place of an `original`, it is sized against that by the tokenizer, since
 * an estimate may misjudge just what was taken out.
 */
export function rewrittenPart(
  [role, text]: [Part["role"], string],
  { count, ratio, text: loaded }: Conversation,
  replaced?: { readonly original: Part; tokenize(text: string): number },
): Part {
  const { original, tokenize = count } = (text.length > LONGEST_PLACEHOLDER && replaced) || {};
  const before = original ? tokenize(textOfPart(original)) : 0;
  const tokens = original && before > 0 ? (original.tokens * tokenize(text)) / before : count(text) * ratio;
  const sizes = { characters: text.length, localTokens: count(text), marks: loaded?.findMarks(text) };
  return createPart(role, Math.round(tokens), sizes);
}

/** Turns as a history part sees them, and back. */
function openTranslation(conversation: Conversation, tokenize: NamedPart["tokenize"]) {
  const { count: countText, ratio } = conversation;
  const byName = new Map<string, Part>();
  /** Each turn's parts as it arrived, and its latest version. */
  const arrived: (readonly Part[])[] = [];
  const latest: { turn: Turn; parts: readonly Part[] }[] = [];
  const shown = tokenize ? textOfPart : ({ content }: Part): string => content;

  function count(text: string): number {
    const exact = byName.get(text);
    if (exact || tokenize || !text.includes("<#")) return exact?.localTokens ?? countText(text);
    const names = text.match(PART_NAME) ?? [];
    return sum(names, (name) => byName.get(name)?.localTokens ?? 0) + countText(text.replace(PART_NAME, ""));
  }

  function entriesOf(parts: readonly Part[]): Entry[] {
    const entries: Entry[] = [];
    let call = "";
    for (const part of parts) {
      const { role, content, tool = "", entry } = part;
      if (role === "unlogged" || role === "prefix") continue;
      if (!tokenize) byName.set(content, part);
      if (role === "call") call = content;
      else if (tokenize && entry) entries.push(entry);
      else
        entries.push(
          role === "result"
            ? { kind: "tool", name: tool, call, result: content }
            : { kind: role, text: content },
        );
    }
    return entries;
  }

  return {
    count,
    countEntry: (entry: Entry): number =>
      entry.kind === "tool"
        ? TOOL_NAME_TOKENS + count(entry.call) + count(entry.result)
        : count(renderEntry(entry)),

    cutResult(result: string, maxTokens: number): string {
      const part = byName.get(result);
      if (!part || part.localTokens <= maxTokens) return result;
      const half = Math.floor(
        (part.characters * Math.max(0, maxTokens - CUT_NOTICE_TOKENS)) / part.localTokens / 2,
      );
      const cut = cutPart(part, { head: half, tail: half, noticeTokens: CUT_NOTICE_TOKENS }, ratio);
      byName.set(cut.content, cut);
      return cut.localTokens < part.localTokens ? cut.content : result;
    },

    toTurn(parts: readonly Part[], index: number): Turn {
      const entries = entriesOf(parts);
      const turn = { index, entries: tokenize ? Object.freeze(entries) : entries };
      arrived[index] = parts;
      latest[turn.index] = { turn, parts };
      return tokenize ? Object.freeze(turn) : turn;
    },

    /** Text that the log has keeps its measured size. A turn keeps its unlogged part until it is condensed. */
    toParts(turn: Turn): readonly Part[] {
      const known = latest[turn.index];
      if (known?.turn === turn) return known.parts;
      const logged = arrived[turn.index] ?? [];
      const unused = [...logged];
      const parts: Part[] = [];
      for (const piece of turn.entries.flatMap(piecesOf)) {
        const [role, text] = piece;
        const at = unused.findIndex((part) => part.role === role && shown(part) === text);
        const found = at < 0 ? byName.get(text) : unused.splice(at, 1)[0];
        const inPlace = logged[parts.length];
        const replaced = tokenize && inPlace?.role === role ? { original: inPlace, tokenize } : undefined;
        const part = found?.role === role ? found : rewrittenPart(piece, conversation, replaced);
        // The same words, written again, must be the same part to the cache.
        if (part !== found) byName.set(text, part);
        parts.push(part);
      }
      const isCondensed = unused.length === logged.length && logged.length > 1;
      if (!isCondensed) parts.push(...logged.slice(-1));
      latest[turn.index] = { turn, parts };
      return parts;
    },
  };
}

/** A history part over one conversation. No model is called: a helper's answer is a stand-in of the stated size. */
export function openHistory(
  { name, history, tokenize }: NamedPart,
  conversation: Conversation,
  context: Context,
): Trim {
  const { ratio, earlier, requests } = conversation;
  const { count, countEntry, cutResult, toTurn, toParts } = openTranslation(conversation, tokenize);
  /** When each model's cache was last used. */
  const usedAtSeconds = new Map<string | undefined, number>();
  let shown: Turn[] = [];
  let calls: HelperCall[] = [];
  let [answers, unshownTurns] = [0, 0];

  function outlookFor(request: Request): CacheOutlook {
    if (request.isRewritten || request.resumed) usedAtSeconds.clear();
    const idleSeconds = request.atSeconds - (usedAtSeconds.get(request.model) ?? Number.NEGATIVE_INFINITY);
    usedAtSeconds.set(request.model, request.atSeconds);
    const { card } = context.rates(request).terms;
    return card ? cacheOutlook(card, idleSeconds) : NO_CACHE;
  }
  if (earlier) outlookFor(earlier);
  if (requests[0]) outlookFor(requests[0]);

  async function ask(messages: readonly TextMessage[]): Promise<string> {
    // The word is one token, both as estimated and by the tokenizer.
    const filler = " the".repeat(Math.max(0, Math.round(context.summaryTokens / ratio) - 6));
    const answer = `${STAND_IN} ${++answers}:${filler}`;
    calls.push({ material: messages.map(({ content }) => content).join("\n"), answer });
    return answer;
  }

  function run(view: HistoryView, { depth }: Request): ReturnType<HistoryPart> {
    if (!tokenize) return history(view, { count, countEntry, cutResult, ask });
    return guardStrategy({
      where: `The strategy ${name}, at request ${depth} of a log,`,
      count: tokenize,
      call: async (messages) => ({ kind: "reply", text: await ask(messages), finish: "stop" }),
      work: async (helpers) => history({ ...view, history: [...view.history] }, { ...helpers, countEntry }),
    });
  }

  function adopt(kept: readonly Turn[]): Trimmed {
    const given = shown;
    if (kept === given && calls.length === 0)
      return {
        untouched: unshownTurns + given.length,
        turns: NONE,
        helperInputs: NONE,
        keptConversation: true,
      };
    let shared = 0;
    while (shared < given.length && given[shared] === kept[shared]) shared++;
    const added = kept.slice(shared);
    shown = [...kept];
    return {
      untouched: unshownTurns + shared,
      turns: added.map(toParts),
      helperInputs: calls.map(({ material }) => Math.round(count(material) * ratio)),
      keptConversation: keepsConversation(given.slice(shared), added, calls, (text) =>
        text.includes(STAND_IN),
      ),
    };
  }

  return (newest, request, index) => {
    shown.push(toTurn(newest, index - 1));
    if (shown.length > MAX_SHOWN_TURNS && shown.shift()) unshownTurns++;
    calls = [];
    const kept = run(
      { turn: index, cache: outlookFor(request), startsTask: request.startsTask, history: shown },
      request,
    );
    return "then" in kept ? kept.then(adopt) : adopt(kept);
  };
}
