import { printable } from "../core/text.ts";
import type { Analysis } from "../what-if/types.ts";
import { adviceIntro, noAdvice, savingSentence } from "./analysis-words.ts";
import { wrapText } from "./table.ts";

const SHOWN = 3;
const INDENT = "   ";

/** The last lines of `analyze`. A setting or a command is never wrapped, so that it can be pasted. */
export function adviceLines(analysis: Analysis, width: number, all: boolean): string[] {
  const { advice } = analysis;
  if (advice.length === 0) return [wrapText(noAdvice(analysis), width, "  ")];
  const shown = all ? advice : advice.slice(0, SHOWN);
  const more = advice.length > shown.length ? `; --all shows ${advice.length - shown.length} more` : "";
  const pasted = (label: string, text: string | null): string[] =>
    text ? [printable(`${INDENT}${label}: ${text}`)] : [];
  return [
    wrapText(`What to change (${adviceIntro(analysis)}${more}):`, width, "  "),
    ...shown.flatMap((each, index) => [
      wrapText(`${index + 1}. ${each.change} ${savingSentence(each)}`, width, INDENT),
      wrapText(`${INDENT}Risk: ${each.risk}`, width, `${INDENT}  `),
      ...pasted("Test it live", each.test),
      ...pasted("Set", each.setting),
    ]),
  ];
}
