import { renderEntry, type Turn } from "../conversation/transcript.ts";

/** A helper call that a history part made. */
export interface HelperCall {
  readonly material: string;
  readonly answer: string;
}

/** Looks for texts that mostly come in order, so that checking all of them takes one pass. */
function finderIn(haystack: string): (text: string) => boolean {
  let from = 0;
  return (text) => {
    const ahead = haystack.indexOf(text, from);
    if (ahead >= 0) from = ahead;
    return ahead >= 0 || haystack.includes(text);
  };
}

/**
 * Whether one step of a history part kept the conversation: each text that must stay is still in the turns that it
 * returned, or was shown to a helper whose answer is. It judges by the result alone, so it holds for plug-ins.
 */
export function keepsConversation(
  removed: readonly Turn[],
  added: readonly Turn[],
  calls: readonly HelperCall[],
  isSummary: (text: string) => boolean,
): boolean {
  const sameTurns = new Set(added);
  const entries = added.flatMap((turn) => turn.entries);
  const kept = new Set(entries);
  const keptCalls = new Set(entries.map((entry) => entry.kind === "tool" && entry.call));
  const missing = removed
    .filter((turn) => !sameTurns.has(turn))
    .flatMap((turn) => turn.entries)
    .filter((entry) => !kept.has(entry) && !(entry.kind === "tool" && keptCalls.has(entry.call)))
    .flatMap((entry) => {
      // A tool call is part of the model's reply; only its result may go.
      if (entry.kind === "tool") return [entry.call.trim()];
      const mustStay =
        entry.kind === "task" || entry.kind === "reply" || (entry.kind === "note" && isSummary(entry.text));
      return mustStay ? [entry.text.trim()] : [];
    });
  if (missing.length === 0) return true;

  const isInHistory = finderIn(entries.map(renderEntry).join("\n"));
  const summarized = calls
    .filter(({ answer }) => isInHistory(answer))
    .map(({ material }) => finderIn(material));
  return missing.every((text) => summarized.some((holds) => holds(text)) || isInHistory(text));
}
