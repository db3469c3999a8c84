import { bytesOf } from "./bytes.ts";

const [LOWER, UPPER, DIGIT, SPACE, LINE_END, MARK, WIDE] = [0, 1, 2, 3, 4, 5, 6];
/** How many bytes of each kind one token holds, at most. */
const LONGEST = Uint8Array.of(10, 4, 3, 64, 16, 4, 3);

function kindOf(character: string): number {
  if (character > "~") return WIDE;
  if (/[a-z]/i.test(character)) return character >= "a" ? LOWER : UPPER;
  if (/[\r\n]/.test(character)) return LINE_END;
  if (/\s/.test(character)) return SPACE;
  return /\d/.test(character) ? DIGIT : MARK;
}

const KINDS = Uint8Array.from({ length: 256 }, (_, code) => kindOf(String.fromCharCode(code)));

/** A word takes in its capital and the one space before it, and marks take in a space and a line end. */
function joins(kind: number, before: number, run: number): boolean {
  if (kind <= UPPER) return run === 1 && (before === SPACE || before === UPPER);
  if (kind === MARK) return run === 1 && before === SPACE;
  return kind === LINE_END && (before === MARK || before === SPACE);
}

/** A state is the last byte's kind and the length of its run. For each state and kind: the next state, doubled, plus 1 for a new token. */
const STEPS = Uint16Array.from({ length: 8 * 8 * 65 }, (_, at) => {
  const [kind, before, run] = [at & 7, (at >> 3) & 7, at >> 6];
  if (kind === before && run < (LONGEST[kind] ?? 0)) return 2 * (((run + 1) << 6) | (kind << 3));
  return 2 * ((1 << 6) | (kind << 3)) + Number(!joins(kind, before, run));
});

/**
 * About what o200k_base counts, from the runs of letters, digits, blanks and marks, with no vocabulary. Length alone
 * would underrate listings and overrate indentation.
 */
export function estimateTokens(text: string): number {
  const { bytes, length } = bytesOf(text, "utf8");
  let tokens = 0;
  let state = 7 << 3;
  for (let at = 0; at < length; at++) {
    const step = STEPS[state | (KINDS[bytes[at] as number] as number)] as number;
    tokens += step & 1;
    state = step >> 1;
  }
  return tokens;
}
