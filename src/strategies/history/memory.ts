import type { Turn } from "../../conversation/transcript.ts";
import { helperRequest, isCondensed, transcriptOf } from "../helper-request.ts";
import type { Helpers, HistoryPart } from "../types.ts";
import { maskTurn } from "./mask.ts";

const INSTRUCTION =
  "Record the turn above in one line: what was asked and what was done, with its names, values and decisions.";

/** One line about a turn, from a helper that reads it without its files and tool output. */
export async function recordOf(turn: Turn, { ask }: Helpers): Promise<string> {
  const line = await ask(helperRequest(transcriptOf([maskTurn(turn)]), INSTRUCTION), "memory");
  return `Turn ${turn.index + 1}: ${line.trim().replace(/\s+/g, " ")}`;
}

export function memoryHistory(keepTurns: number): HistoryPart {
  return async ({ history }, helpers) => {
    const records: Turn[] = [];
    for (const turn of history.slice(-keepTurns))
      records.push(
        isCondensed(turn)
          ? turn
          : { index: turn.index, entries: [{ kind: "note", text: await recordOf(turn, helpers) }] },
      );
    return records;
  };
}
