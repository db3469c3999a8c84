import type { Analysis, Paste } from "../analysis/types.ts";
import { printable } from "../core/text.ts";
import { pasteVerb, savingSentence } from "./analysis-words.ts";
import { wrapText } from "./table.ts";

const INDENT = "   ";

/** A setting or a command is never wrapped, so that it can be pasted. */
const pasted = (label: string, text: string): string =>
  printable(
    text.includes("\n")
      ? `${INDENT}${label}:\n${text.trimEnd().replace(/^/gm, `${INDENT}  `)}`
      : `${INDENT}${label}: ${text}`,
  );

export const pasteLines = (paste: readonly Paste[], all: boolean): string[] =>
  paste
    .slice(0, all ? undefined : 1)
    .map((each, at) => pasted(`${pasteVerb(each, at)}${each.file ? ` ${each.file}` : ""}`, each.text));

export function adviceLines(
  advice: Analysis["advice"][number],
  place: number,
  width: number,
  all: boolean,
): string[] {
  const { change, risk, paste, test, check } = advice;
  const prose = (text: string): string => wrapText(INDENT + text, width, INDENT);
  return [
    wrapText(`${place}. ${change}`, width, INDENT),
    prose(savingSentence(advice)),
    prose(`Risk: ${risk}`),
    ...pasteLines(paste, all),
    ...(all && test ? [pasted("Try it on a model first", test)] : []),
    pasted("Check in a week", check),
  ];
}
