import { codeUnits } from "./code-units.ts";

const SLOT_BITS = 18;
const [WORD, MARK, BLANK, LINE_END, OTHER] = [1, 2, 4, 8, 16];
/** Claude Code puts it after the number of each line that it reads. With no cut there, hardly a line would repeat. */
const ARROW = 0x2192;

function kindOf(character: string): number {
  if (/[a-z\d]/i.test(character)) return WORD;
  if (character === "'") return OTHER;
  if (character === "\n") return LINE_END;
  if (character === " " || character === "\t") return BLANK;
  return /[!-~]/.test(character) ? MARK : OTHER;
}

const KINDS = Uint8Array.from({ length: 128 }, (_, code) => kindOf(String.fromCharCode(code)));
/** For each kind, the kinds that start a new part after it. */
const CUTS_AFTER = new Uint8Array(OTHER + 1);
CUTS_AFTER[WORD] = MARK | BLANK | LINE_END;
CUTS_AFTER[MARK] = BLANK;

/**
 * The same counts as `count` with o200k_base, several times as fast on logs, which repeat their words. No token spans
 * the end of an ASCII word, or of a mark before a blank, so the text is cut there and each part is counted once.
 * Parts are known by two hashes, so about one new part in four billion is taken for another.
 */
export function quickCount(count: (text: string) => number): (text: string) => number {
  /** Pairs of a part's second hash and its count, placed by its first. */
  const table = new Int32Array(2 << SLOT_BITS);

  function countPart(text: string, start: number, end: number, place: number, check: number): number {
    const slot = (place >>> (32 - SLOT_BITS)) << 1;
    if (table[slot] !== check || table[slot + 1] === 0) {
      table[slot] = check;
      table[slot + 1] = count(text.slice(start, end));
    }
    return table[slot + 1] as number;
  }

  return (text) => {
    let tokens = 0;
    let start = 0;
    let place = 1;
    let check = 1;
    let cuts = 0;
    const { length } = text;
    const codes = codeUnits(text);
    for (let at = 0; at < length; at++) {
      const code = codes[at] as number;
      const kind = code < 128 ? (KINDS[code] as number) : code === ARROW ? MARK : OTHER;
      if ((kind & cuts) !== 0) {
        tokens += countPart(text, start, at, place, check);
        start = at;
        place = check = 1;
      }
      place = Math.imul(place ^ code, 0x9e3779b1);
      check = Math.imul((check ^ (check >>> 15)) + code, 0x85ebca6b);
      cuts = CUTS_AFTER[kind] as number;
    }
    return tokens + countPart(text, start, length, place, check);
  };
}
