import type { Turn } from "../../conversation/transcript.ts";
import { helperRequest, isCondensed, transcriptOf } from "../helper-request.ts";
import type { HistoryPart } from "../types.ts";
import { entryTokens } from "./entry-tokens.ts";

const INSTRUCTION =
  "Summarize the coding session above in three sentences. Keep the names, values and decisions that later tasks may need.";

/** Folds the whole history, any earlier summary included, once its raw turns pass the threshold. */
export function summaryHistory(thresholdTokens: number): HistoryPart {
  const sizes = new WeakMap<Turn, number>();
  return async ({ history, turn }, helpers) => {
    let rawTokens = 0;
    for (const past of history) {
      const tokens =
        sizes.get(past) ??
        (isCondensed(past) ? 0 : past.entries.reduce((sum, entry) => sum + entryTokens(entry, helpers), 0));
      sizes.set(past, tokens);
      rawTokens += tokens;
    }
    if (rawTokens <= thresholdTokens) return history;

    const summary = (await helpers.ask(helperRequest(transcriptOf(history), INSTRUCTION), "summary")).trim();
    // An empty summary would lose the history and show the loss as a saving.
    if (summary === "") return history;
    return [
      { index: turn - 1, entries: [{ kind: "note", text: `Summary of the earlier turns: ${summary}` }] },
    ];
  };
}
