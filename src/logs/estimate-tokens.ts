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

/**
 * About what o200k_base counts, from the runs of letters, digits, blanks and marks, with no vocabulary. Length alone
 * would underrate listings and overrate indentation.
 */
export function estimateTokens(text: string): number {
  const bytes = Buffer.from(text);
  const { length } = bytes;
  let tokens = 0;
  let before = WIDE;
  let run = LONGEST[WIDE] as number;
  for (let at = 0; at < length; at++) {
    const kind = KINDS[bytes[at] as number] as number;
    if (kind === before && run < (LONGEST[kind] as number)) {
      run++;
      continue;
    }
    // A word takes in its capital and the one space before it, and marks take in a space and a line end.
    const isJoined =
      kind <= UPPER
        ? run === 1 && (before === SPACE || before === UPPER)
        : kind === MARK
          ? run === 1 && before === SPACE
          : kind === LINE_END && (before === MARK || before === SPACE);
    if (!isJoined) tokens++;
    before = kind;
    run = 1;
  }
  return tokens;
}
