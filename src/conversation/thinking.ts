const NAME = "(?:\\w{1,12}:)?(?:think|thinking|thought|reasoning|scratchpad)";
/** `<think>`, `[THINK]`, `◁think▷`, `<|begin_of_thought|>`; then the channels of Gemma and of Harmony. */
const OPENING = String.raw`[<◁]\|?(?:(?:begin|start)_(?:of_)?)?${NAME}\|?[>▷]|\[THINK\]|<\|channel>\w{0,20}|(?:<\|start\|>assistant)?<\|channel\|>analysis`;
/** Harmony's reasoning lasts until another channel opens. */
const CLOSING = String.raw`[<◁]\|?(?:/|end_(?:of_)?)${NAME}\|?[>▷]|\[/THINK\]|<channel\|>|<\|channel\|>(?:final|commentary)[^\n]{0,80}?<\|message\|>`;
const TAG_OR_CODE = new RegExp(
  `^[ \\t]*(\`{3,}(?![^\\n]*?\`)|~{3,})|\`[^\`\\n]+\`|(${OPENING})|(${CLOSING})`,
  "gim",
);
const CLOSING_TAG = new RegExp(CLOSING, "gi");

function isQuoted(text: string, start: number, end: number): boolean {
  const quote = text[start - 1] ?? "";
  return /["'`]/.test(quote) && text[end] === quote && !text.startsWith("```", end);
}

function endOfThought(reply: string, from: number): number | undefined {
  CLOSING_TAG.lastIndex = from;
  for (let tag = CLOSING_TAG.exec(reply); tag; tag = CLOSING_TAG.exec(reply)) {
    if (!isQuoted(reply, tag.index, CLOSING_TAG.lastIndex)) return CLOSING_TAG.lastIndex;
  }
  return undefined;
}

/**
 * The reply without its reasoning. Some chat templates put the opening tag in the prompt, and a reply that
 * runs out of tokens never closes it, so either tag may be missing. A tag in code or in quotes is text.
 */
export function withoutThinking(reply: string): string {
  const scanner = new RegExp(TAG_OR_CODE);
  let kept = "";
  let keptUpTo = 0;
  let fence: string | undefined;
  let closingTagsRemain = true;
  for (let match = scanner.exec(reply); match; match = scanner.exec(reply)) {
    const [, marker, opening, closing] = match;
    if (marker && !fence) fence = marker;
    else if (fence && marker?.startsWith(fence)) fence = undefined;
    if (!(opening ?? closing) || fence || isQuoted(reply, match.index, scanner.lastIndex)) continue;
    if (closing) {
      kept = "";
      keptUpTo = scanner.lastIndex;
      continue;
    }
    const end: number | undefined = closingTagsRemain ? endOfThought(reply, scanner.lastIndex) : undefined;
    closingTagsRemain = end !== undefined;
    // Never closed and in mid-sentence, it is a mention of the tag.
    const inSentence = /[a-z,] $/i.test(reply.slice(Math.max(keptUpTo, match.index - 2), match.index));
    if (end === undefined && inSentence) continue;
    kept += reply.slice(keptUpTo, match.index);
    keptUpTo = end ?? reply.length;
    scanner.lastIndex = keptUpTo;
  }
  // Blank lines go, but not the indentation of the first line, which may be code.
  const spoken = (kept + reply.slice(keptUpTo)).replace(/^\s*\n|^ (?=\S)/, "");
  return keptUpTo === 0 ? reply : spoken.trimEnd().replace(/<\|(?:return|end|call)\|>$|<turn\|>$/, "");
}
