import type { Message } from "../conversation/messages.ts";
import type { Entry, Excerpt, Turn } from "../conversation/transcript.ts";
import { toMessages } from "../conversation/turns.ts";
import type { Gateway } from "../gateway/gateway.ts";
import { guardStrategy } from "../gateway/strategy-guard.ts";
import type { Repo } from "../repo/snapshot.ts";
import { fixedPrefix, openingOf } from "../strategies/layout.ts";
import type { Helpers, Selection } from "../strategies/types.ts";
import type { Arm, Task } from "./agent.ts";

/** One arm's conversation, as its strategy shapes it. This is the one place where a strategy's views are made. */
export interface Dialogue {
  /** What the history part has kept, and the turns since. */
  readonly history: readonly Turn[];
  /** Index of the coming turn in its conversation. */
  readonly turn: number;
  /** Runs the session, history and select parts for a new step. Gives the entries that open its first turn. */
  begin(task: Task, repo: Repo, gateway: Gateway): Promise<readonly Entry[]>;
  /** Runs the history part before a further request of the step. */
  proceed(task: Task, gateway: Gateway): Promise<void>;
  /** Ends the turn. */
  add(entries: readonly Entry[]): Turn;
  /** The fixed prefix, then these turns. */
  messages(turns: readonly Turn[]): Message[];
}

/** Some providers refuse a conversation that holds an empty message. */
export const orPlaceholder = (reply: string): string => (reply.trim() === "" ? "(no reply)" : reply);

export const filesIn = (entries: readonly Entry[]): string[] =>
  entries.flatMap((entry) => (entry.kind === "file" && entry.scope !== "outline" ? [entry.path] : []));

export function openDialogue({ strategy, conventions, cache, count }: Arm, systemPrompt: string): Dialogue {
  const prefix = fixedPrefix(strategy.layout, systemPrompt, conventions);
  const resendsFiles = strategy.select.sends === "changed";
  let history: readonly Turn[] = [];
  let turn = -1;
  let records: readonly string[] = [];
  let steps = 0;
  /** The last step as it happened, whatever the history has kept of it. */
  let lastStep: Entry[] = [];

  const guarded = <T>({ id }: Task, gateway: Gateway, work: (helpers: Helpers) => Promise<T>): Promise<T> =>
    guardStrategy({
      where: `The strategy ${strategy.name}, at step ${id},`,
      count,
      call: async (messages, purpose) => (await gateway.call({ messages }, purpose)).outcome,
      work,
    });

  async function trim(task: Task, startsTask: boolean, helpers: Helpers): Promise<void> {
    if (history.length === 0) return;
    const outlook = startsTask ? cache.before(task) : cache.withinStep;
    history = await strategy.history({ turn, history, cache: outlook, resendsFiles, startsTask }, helpers);
  }

  /** Gives the notes that open a new conversation. */
  async function applySession(task: string, helpers: Helpers): Promise<Entry[]> {
    const previous = { index: steps++ - 1, entries: lastStep };
    lastStep = [];
    const restart = previous.index >= 0 && (await strategy.session({ task, previous, records }, helpers));
    if (!restart) return [];
    [history, turn, records] = [[], 0, restart.records];
    return restart.opening ? [{ kind: "note", text: restart.opening }] : [];
  }

  return {
    get history() {
      return history;
    },
    get turn() {
      return turn;
    },
    async begin(task, repo, gateway) {
      turn++;
      let notes: Entry[] = [];
      const selection = await guarded(task, gateway, async (helpers): Promise<Selection> => {
        notes = await applySession(task.text, helpers);
        await trim(task, true, helpers);
        const known = notes.length > 0 ? [{ index: 0, entries: notes }] : history;
        return strategy.select(
          { task: task.text, repo, history: known, conventionsPath: conventions?.path },
          helpers,
        );
      });
      const now = (original: Excerpt): Excerpt => ({
        ...original,
        text: repo.get(original.path)?.text ?? "",
      });
      const both = conventions && { original: conventions, current: now(conventions) };
      return [
        ...notes,
        ...openingOf(strategy.layout, { task: task.text, selection, history, conventions: both }),
      ];
    },
    proceed(task, gateway) {
      turn++;
      return guarded(task, gateway, (helpers) => trim(task, false, helpers));
    },
    add(entries) {
      const added = { index: turn, entries };
      history = [...history, added];
      for (const entry of entries) if (entry.kind !== "note") lastStep.push(entry);
      return added;
    },
    messages: (turns) => prefix.concat(toMessages(turns)),
  };
}
