import type { TextMessage } from "../../conversation/messages.ts";
import type { Turn } from "../../conversation/transcript.ts";
import { guardStrategy } from "../../gateway/strategy-guard.ts";
import type { HistoryPart, HistoryView } from "../../strategies/types.ts";
import type { Counter } from "../measuring/counter.ts";
import { type HelperCall, keepsConversation } from "./keeps-conversation.ts";

/** A part's work for a request grows with the turns that it is shown. Those before these stay as it left them. */
const MAX_SHOWN_TURNS = 500;
/** Opens each stand-in for a helper's answer, so that a summary is known again when a strategy drops it. */
const STAND_IN = "Stand-in summary";

export interface NamedPart {
  readonly name: string;
  readonly history: HistoryPart;
  /** A module's code, which is watched for hangs and misuse. */
  readonly isPlugin?: boolean;
}

export interface Trimmed {
  /** How many leading turns, the newest included, the part left alone. */
  readonly untouched: number;
  /** The input of each helper call, in the provider's tokens. */
  readonly helperInputs: readonly number[];
  readonly keptConversation: boolean;
}

/** A history part over one conversation. No model is called: a helper's answer is a stand-in of the stated size. */
export interface History {
  readonly turns: readonly Turn[];
  /** Adds the newest turn, and lets the part change the history. Most parts answer at once, and then so does this. */
  trim(newest: Turn, view: Omit<HistoryView, "history">, position: number): Trimmed | Promise<Trimmed>;
  /** Replaces every turn with a summary of this size. */
  restart(index: number, tokens: number): void;
}

const NO_CALLS: readonly number[] = [];

const isSummary = (text: string): boolean => text.includes(STAND_IN);

export function openHistory(
  part: NamedPart,
  counter: Counter,
  ratio: number,
  summaryTokens: number,
): History {
  const { count, countEntry } = counter;
  const turns: Turn[] = [];
  let shown: Turn[] = [];
  let calls: HelperCall[] = [];
  let answers = 0;

  const standIn = (tokens: number): string =>
    `${STAND_IN} ${++answers}:${" word".repeat(Math.max(0, Math.round(tokens / ratio) - 6))}`;

  async function ask(messages: readonly TextMessage[]): Promise<string> {
    const answer = standIn(summaryTokens);
    calls.push({ material: messages.map(({ content }) => content).join("\n"), answer });
    return answer;
  }

  const runPlugin = (view: HistoryView, position: number): Promise<readonly Turn[]> =>
    guardStrategy({
      where: `The strategy ${part.name}, at request ${position} of a log,`,
      count,
      call: async (messages) => ({ kind: "reply", text: await ask(messages), finish: "stop" }),
      work: async (helpers) =>
        part.history({ ...view, history: [...view.history] }, { ...helpers, countEntry }),
    });

  function adopt(kept: readonly Turn[]): Trimmed {
    const given = shown;
    const helperInputs =
      calls.length > 0
        ? calls.map(({ material }) => Math.round(counter.countQuoting(material, given) * ratio))
        : NO_CALLS;
    if (kept === given) return { untouched: turns.length, helperInputs, keptConversation: true };

    let shared = 0;
    while (shared < given.length && given[shared] === kept[shared]) shared++;
    const untouched = turns.length - given.length + shared;
    const added = kept.slice(shared);
    turns.length = untouched;
    for (const each of added) turns.push(each);
    shown = [...kept];
    return {
      untouched,
      helperInputs,
      keptConversation: keepsConversation(given.slice(shared), added, calls, isSummary),
    };
  }

  const helpers = { count, countEntry, ask };
  return {
    turns,
    trim(newest, { turn, cache, startsTask = false }, position) {
      turns.push(newest);
      shown.push(newest);
      if (shown.length > MAX_SHOWN_TURNS) shown.shift();
      const view = { turn, cache, startsTask, history: shown };
      calls = [];
      const kept = part.isPlugin ? runPlugin(view, position) : part.history(view, helpers);
      return "then" in kept ? kept.then(adopt) : adopt(kept);
    },
    restart(index, tokens) {
      shown = [{ index, entries: [{ kind: "note", text: standIn(tokens) }] }];
      turns.splice(0, turns.length, ...shown);
    },
  };
}
