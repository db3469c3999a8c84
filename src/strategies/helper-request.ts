import type { TextMessage } from "../conversation/messages.ts";
import { type Entry, renderEntry, type Turn } from "../conversation/transcript.ts";

const LABELS: Readonly<Record<Entry["kind"], string>> = {
  task: "Task: ",
  file: "File: ",
  reply: "Reply: ",
  tool: "Tool: ",
  note: "",
};

/** Turns as labelled text, for a helper model to read. */
export function transcriptOf(turns: readonly Turn[]): string {
  return turns
    .flatMap(({ entries }) => entries.map((entry) => LABELS[entry.kind] + renderEntry(entry)))
    .join("\n\n");
}

/** The instruction comes last, where a small model still heeds it after a long text. */
export function helperRequest(material: string, instruction: string): TextMessage[] {
  return [{ role: "user", content: `${material}\n\n---\n${instruction}` }];
}

/** True for a turn that a history part has already condensed. */
export function isCondensed(turn: Turn): boolean {
  return turn.entries.every(({ kind }) => kind === "note");
}
