import type { Message } from "../conversation/messages.ts";
import { type Entry, type Excerpt, renderExcerpt, type Turn } from "../conversation/transcript.ts";
import { filesHeld } from "./select/changed.ts";
import type { Layout, Selection } from "./types.ts";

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

/** The entries that open a step's first turn. */
export function openingOf(layout: Layout, draft: Draft): Entry[] {
  const {
    task,
    selection: { restatedTask, namedFiles = [] },
  } = draft;
  const files = excerptsToSend(layout, draft).map(
    ({ path, text, scope }): Entry => ({ kind: "file", path, text, scope }),
  );
  const text = [
    task,
    restatedTask && restatedTask !== task.replace(/\s+/g, " ") && `In other words: ${restatedTask}`,
    namedFiles.length > 0 && `Files to look at: ${namedFiles.join(", ")}`,
  ];
  const ask: Entry = { kind: "task", text: text.filter(Boolean).join("\n\n") };
  return layout === "plain" ? [ask, ...files] : [...files, ask];
}

/** What every request of an arm starts with. */
export function fixedPrefix(
  layout: Layout,
  systemPrompt: string,
  conventions: Excerpt | undefined,
): Message[] {
  const system: Message = { role: "system", content: systemPrompt };
  if (layout === "plain" || !conventions) return [system];
  return [
    system,
    { role: "user", content: renderExcerpt(conventions) },
    { role: "assistant", content: ACKNOWLEDGEMENT },
  ];
}
