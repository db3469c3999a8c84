import type { Message } from "./messages.ts";

/** Text from one file: all of it, some of its definitions, or only its signatures. */
export interface Excerpt {
  readonly path: string;
  readonly text: string;
  readonly scope: "whole" | "part" | "outline";
}

/** What a conversation is made of, in live runs and recorded logs alike. */
export type Entry =
  /** `replyForm` ends the task's message. It stands apart so that no search or summary takes it for the user's words. */
  | { readonly kind: "task"; readonly text: string; readonly replyForm?: string }
  | ({ readonly kind: "file" } & Excerpt)
  | ({ readonly kind: "reply"; readonly text: string } & Pick<Message, "reasoning" | "echo">)
  /** A call and its result are one entry, so that trimming cannot orphan either. */
  | {
      readonly kind: "tool";
      readonly name: string;
      readonly call: string;
      readonly result: string;
      readonly id?: string;
      readonly echo?: string | undefined;
    }
  /** Written by a history part in place of what it removed: a summary, a record, a placeholder. */
  | { readonly kind: "note"; readonly text: string };

/** One model request with its reply. Never changed: a history part that rewrites a turn makes a new one. */
export interface Turn {
  /** Position in the conversation, from 0. A summary takes the index of the last turn that it covers. */
  readonly index: number;
  readonly entries: readonly Entry[];
}

const SCOPE_LABELS: Readonly<Record<Excerpt["scope"], string>> = {
  whole: "",
  part: " (excerpt)",
  outline: " (signatures only)",
};

/** An excerpt as a model sees it. Budgets are measured on this text. */
export function renderExcerpt({ path, text, scope }: Excerpt): string {
  const longestRun = (text.match(/`{3,}/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2);
  const fence = "`".repeat(longestRun + 1);
  const body = text === "" || text.endsWith("\n") ? text : `${text}\n`;
  return `${path}${SCOPE_LABELS[scope]}\n${fence}\n${body}${fence}`;
}

export function renderEntry(entry: Entry): string {
  switch (entry.kind) {
    case "file":
      return renderExcerpt(entry);
    case "tool":
      return `${entry.name} ${entry.call}\n${entry.result}`;
    default:
      return entry.text;
  }
}
