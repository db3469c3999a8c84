import { type Entry, renderEntry, type Turn } from "../../conversation/transcript.ts";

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

/** The text of an entry that must stay. A tool call is part of the model's reply; only its result may go. */
function lastingText(entry: Entry, isSummary: (text: string) => boolean): string | undefined {
  if (entry.kind === "tool") return entry.call;
  return entry.kind === "file" || (entry.kind === "note" && !isSummary(entry.text)) ? undefined : entry.text;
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
  const missing: string[] = [];
  for (const [at, turn] of removed.entries()) {
    // Most parts change a turn where it stands, if at all.
    const standing = added[at]?.entries ?? [];
    for (const entry of turn === added[at] ? [] : turn.entries) {
      const text = lastingText(entry, isSummary);
      if (text !== undefined && !standing.some((other) => lastingText(other, isSummary) === text))
        missing.push(text.trim());
    }
  }
  if (missing.length === 0) return true;

  const isInHistory = finderIn(added.flatMap(({ entries }) => entries.map(renderEntry)).join("\n"));
  const summarized = calls
    .filter(({ answer }) => isInHistory(answer))
    .map(({ material }) => finderIn(material));
  return missing.every((text) => summarized.some((holds) => holds(text)) || isInHistory(text));
}
