const SLOT_BITS = 18;
const [WORD, MARK, APOSTROPHE, BLANK, OTHER] = [0, 1, 2, 3, 4];

function kindOf(character: string): number {
  if (/[a-z\d]/i.test(character)) return WORD;
  if (character === "'") return APOSTROPHE;
  if (character === " " || character === "\t") return BLANK;
  return /[!-~]/.test(character) ? MARK : OTHER;
}

const KINDS = Uint8Array.from({ length: 128 }, (_, code) => kindOf(String.fromCharCode(code)));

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
    let before = OTHER;
    for (let at = 0; at < text.length; at++) {
      const code = text.charCodeAt(at);
      const kind = code < 128 ? (KINDS[code] as number) : OTHER;
      if (
        before === WORD ? kind === MARK || kind === BLANK || code === 10 : before === MARK && kind === BLANK
      ) {
        tokens += countPart(text, start, at, place, check);
        start = at;
        place = check = 1;
      }
      place = Math.imul(place ^ code, 0x9e3779b1);
      check = Math.imul((check ^ (check >>> 15)) + code, 0x85ebca6b);
      before = kind;
    }
    return tokens + countPart(text, start, text.length, place, check);
  };
}
