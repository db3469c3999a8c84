import type { Message } from "../conversation/messages.ts";
import {
  type Entry,
  type Excerpt,
  renderEntry,
  renderExcerpt,
  type Turn,
} from "../conversation/transcript.ts";
import { filesHeld } from "./select/changed.ts";
import type { Layout, Selection } from "./types.ts";

/** The same for every arm. No strategy can change it. */
export const SYSTEM_PROMPT = `You are a coding agent working in the user's repository. Follow its conventions.
To change code, write the file's path on its own line, then a fenced code block with each new or changed definition in full. Leave out what stays the same.
To answer a question, write no code, and end with a line of the form "ANSWER: <value>".`;

const ACKNOWLEDGEMENT = "Understood. I will follow these conventions.";

export interface Draft {
  readonly task: string;
  readonly selection: Selection;
  readonly history: readonly Turn[];
  /** The conventions file as it was before the first step, and as it is now. */
  readonly conventions: { readonly original: Excerpt; readonly current: Excerpt } | undefined;
}

/** Every arm gets the current conventions exactly once, whatever it selects. */
function excerptsToSend(layout: Layout, { selection, history, conventions }: Draft): readonly Excerpt[] {
  if (!conventions) return selection.excerpts;
  const { original, current } = conventions;
  const isSelected = selection.excerpts.some(
    ({ path, text }) => path === current.path && text === current.text,
  );
  if (layout === "plain" && isSelected) return selection.excerpts;

  const others = selection.excerpts.filter(({ path }) => path !== current.path);
  const known = filesHeld(history).get(current.path) ?? (layout === "stable" ? original.text : undefined);
  return known === current.text ? others : [current, ...others];
}

/** Consecutive entries from the user's side become one message, so that roles alternate. */
function toMessages(entries: readonly Entry[]): Message[] {
  const groups: { role: Message["role"]; texts: string[] }[] = [];
  for (const entry of entries) {
    const role = entry.kind === "reply" ? "assistant" : "user";
    const last = groups.at(-1);
    if (last?.role === role) last.texts.push(renderEntry(entry));
    else groups.push({ role, texts: [renderEntry(entry)] });
  }
  return groups.map(({ role, texts }) => ({ role, content: texts.join("\n\n") }));
}

/** The request, and the entries of the new turn as they were sent. */
export function layOut(layout: Layout, draft: Draft): { messages: Message[]; entries: Entry[] } {
  const { task, selection, history, conventions } = draft;
  const files = excerptsToSend(layout, draft).map(
    ({ path, text, scope }): Entry => ({ kind: "file", path, text, scope }),
  );
  const restated = selection.restatedTask && selection.restatedTask !== task.replace(/\s+/g, " ");
  const ask: Entry = {
    kind: "task",
    text: restated ? `${task}\n\nIn other words: ${selection.restatedTask}` : task,
  };
  const entries = layout === "plain" ? [ask, ...files] : [...files, ask];

  const prefix: Message[] = [{ role: "system", content: SYSTEM_PROMPT }];
  if (layout === "stable" && conventions) {
    prefix.push({ role: "user", content: renderExcerpt(conventions.original) });
    prefix.push({ role: "assistant", content: ACKNOWLEDGEMENT });
  }
  return {
    messages: [...prefix, ...toMessages([...history.flatMap((turn) => turn.entries), ...entries])],
    entries,
  };
}
