import { type Message, type Request, sharedMessages } from "../../conversation/messages.ts";
import type { Entry, Turn } from "../../conversation/transcript.ts";
import { entriesOf, toMessages } from "../../conversation/turns.ts";
import type { HistoryView } from "../../strategies/types.ts";
import { withEssentials, withUserFirst } from "../essentials.ts";

/** Runs the history part once. `isLatest` is false for a turn that the program had before its request was first seen. */
export type Trim = (
  view: Pick<HistoryView, "turn" | "history" | "startsTask">,
  isLatest: boolean,
) => Promise<readonly Turn[]>;

/** One of a program's conversations: its main one, a subagent's, or what follows a compaction. */
interface Thread {
  /** The program's own messages, up to the end of the last turn that was read. */
  seen: readonly Message[];
  history: readonly Turn[];
  turns: number;
  taskTurn?: Turn;
  newest?: Turn;
}

const REMEMBERED_THREADS = 16;

const hasTask = (entries: readonly Entry[]): boolean => entries.some(({ kind }) => kind === "task");

/** Keeps each breakpoint on its message, or where that was rewritten, as far from the end as it was. */
function withBreakpointsMoved(request: Request, messages: readonly Message[]): Request {
  const breakpoints = request.caching?.breakpoints?.map((breakpoint) => {
    const found = messages.indexOf(request.messages[breakpoint.messages - 1] as Message) + 1;
    const fromEnd = Math.max(1, messages.length - (request.messages.length - breakpoint.messages));
    return { ...breakpoint, messages: breakpoint.messages && (found || fromEnd) };
  });
  return { ...request, messages, caching: request.caching && { ...request.caching, breakpoints } };
}

/**
 * Applies a history part to a program's requests as they pass, as a proxy would. The program goes on sending its whole
 * history, so each request is matched to the conversation that it continues, and only its new turns are read.
 */
export function rewriteInFlight(): (request: Request, trim: Trim) => Promise<Request> {
  let threads: Thread[] = [];
  /** What a part leaves alone goes out as the program wrote it. */
  const originals = new WeakMap<Turn | Entry, readonly Message[]>();

  const opened = (messages: readonly Message[]): Entry[] =>
    messages.flatMap((message) => {
      const { opening } = entriesOf(undefined, [message]);
      for (const entry of opening) if (message.role === "user") originals.set(entry, [message]);
      return opening;
    });

  function render(turn: Turn): readonly Message[] {
    const { index, entries } = turn;
    const firstNew = entries.findIndex((entry) => !originals.has(entry));
    const untouched = firstNew < 0 ? entries : entries.slice(0, firstNew);
    const messages = originals.get(turn) ?? [
      ...untouched.flatMap((entry) => originals.get(entry) ?? []),
      ...toMessages([{ index, entries: entries.slice(untouched.length) }]),
    ];
    originals.set(turn, messages);
    return messages;
  }

  return async (request, trim) => {
    const prefixLength = Math.max(
      0,
      request.messages.findIndex(({ role }) => role !== "system"),
    );
    const messages = request.messages.slice(prefixLength);
    const continued = threads.filter(({ seen }) => sharedMessages(seen, messages) === seen.length);
    const [longest] = continued.sort((a, b) => b.seen.length - a.seen.length);
    const thread: Thread = { seen: [], history: [], turns: 0, ...longest };

    let start = thread.seen.length;
    const nextReply = (from: number): number => {
      let at = from;
      while (at < messages.length && messages[at]?.role !== "assistant") at++;
      return at;
    };
    for (let reply = nextReply(start); reply < messages.length; reply = nextReply(start)) {
      let end = reply + 1;
      while (messages[end]?.role === "tool") end++;
      const { answer } = entriesOf(messages[reply], messages.slice(reply + 1, end));
      const turn = { index: thread.turns++, entries: [...opened(messages.slice(start, reply)), ...answer] };
      originals.set(turn, messages.slice(start, end));
      if (hasTask(turn.entries)) thread.taskTurn = turn;
      thread.newest = turn;
      start = end;
      const startsTask = hasTask(opened(messages.slice(start, nextReply(start))));
      const view = { turn: thread.turns, history: [...thread.history, turn], startsTask };
      thread.history = await trim(view, nextReply(start) === messages.length);
    }
    thread.seen = messages.slice(0, start);
    const { history, taskTurn, newest } = thread;
    if (!newest) return request;
    threads = [thread, ...threads.filter((other) => other !== longest)].slice(0, REMEMBERED_THREADS);

    const pending = messages.slice(start);
    const turns = hasTask(opened(pending)) ? history : withEssentials(history, taskTurn ?? newest, newest);
    const kept = withUserFirst(turns).flatMap(render);
    return withBreakpointsMoved(request, [...request.messages.slice(0, prefixLength), ...kept, ...pending]);
  };
}
