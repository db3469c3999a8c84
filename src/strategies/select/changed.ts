import type { Turn } from "../../conversation/transcript.ts";
import type { Selection, SelectPart, SelectView } from "../types.ts";
import { wholeFiles } from "./all.ts";

/** The newest whole copy of each file that the history still holds. */
export function filesHeld(history: readonly Turn[]): Map<string, string> {
  const held = new Map<string, string>();
  for (const entry of history.flatMap(({ entries }) => entries)) {
    if (entry.kind === "file" && entry.scope === "whole") held.set(entry.path, entry.text);
  }
  return held;
}

function changedFiles({ repo, history }: SelectView): Selection {
  const held = filesHeld(history);
  return { excerpts: wholeFiles(repo).filter(({ path, text }) => held.get(path) !== text) };
}

export const selectChanged: SelectPart = Object.assign(changedFiles, { sends: "changed" as const });
