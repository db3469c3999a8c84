import type { Entry, Turn } from "../../conversation/transcript.ts";
import type { HistoryPart } from "../types.ts";

const OMITTED_OUTPUT = "[output omitted]";
const OMITTED_FILES: Entry = { kind: "note", text: "[files omitted]" };

const isMaskable = (entry: Entry): boolean =>
  entry.kind === "file" || (entry.kind === "tool" && entry.result.length > OMITTED_OUTPUT.length);

/** Blanks a turn's files and tool output. A turn with nothing to blank is returned as it is. */
export function maskTurn(turn: Turn): Turn {
  if (!turn.entries.some(isMaskable)) return turn;
  const firstFile = turn.entries.findIndex(({ kind }) => kind === "file");
  const entries = turn.entries.flatMap((entry, index): Entry[] => {
    if (entry.kind === "file") return index === firstFile ? [OMITTED_FILES] : [];
    return [entry.kind === "tool" && isMaskable(entry) ? { ...entry, result: OMITTED_OUTPUT } : entry];
  });
  return { index: turn.index, entries };
}

export const maskBefore = (history: readonly Turn[], firstKept: number): Turn[] =>
  history.map((past) => (past.index < firstKept ? maskTurn(past) : past));

/** Masks in batches, once every `keepTurns` turns, because each rewrite breaks the provider's cache. */
export function maskHistory(keepTurns: number): HistoryPart {
  return ({ history, turn }) => (turn % keepTurns === 0 ? maskBefore(history, turn - keepTurns) : history);
}
