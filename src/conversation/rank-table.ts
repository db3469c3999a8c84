/** The rank of the token made of `bytes[start..end)`, or -1 if there is none. */
export type RankOf = (bytes: Uint8Array, start: number, end: number) => number;

const SLOT_MASK = 2 ** 19 - 1;

function slotOf(bytes: Uint8Array, start: number, end: number): number {
  let hash = 0x811c9dc5;
  for (let at = start; at < end; at++) hash = Math.imul(hash ^ (bytes[at] as number), 0x01000193);
  return (hash ^ (hash >>> 15)) & SLOT_MASK;
}

const BASE64_VALUES = new Int8Array(128).fill(-1);
for (const [value, digit] of [
  ..."ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/",
].entries()) {
  BASE64_VALUES[digit.charCodeAt(0)] = value;
}

/**
 * Reads js-tiktoken's table: lines of `! FIRST_RANK BASE64 BASE64 ...`. A hash table over typed arrays
 * loads in a tenth of the time and memory of a Map with 200,000 string keys.
 */
export function parseRankTable(table: string): { rankOf: RankOf; byteLengths: Uint8Array } {
  const pool = new Uint8Array(table.length);
  const ranks = new Int32Array(SLOT_MASK + 1).fill(-1);
  const starts = new Int32Array(SLOT_MASK + 1);
  const byteLengths = new Uint8Array(SLOT_MASK + 1);
  let used = 0;

  for (const line of table.split("\n")) {
    const head = /^! (\d+) /.exec(line);
    if (!head) continue;
    let rank = Number(head[1]);
    for (let at = head[0].length; at < line.length; at++) {
      const start = used;
      for (let bits = 0, bitCount = 0; at < line.length && line.charCodeAt(at) !== 32; at++) {
        const value = BASE64_VALUES[line.charCodeAt(at)] as number;
        if (value < 0) continue;
        bits = (bits << 6) | value;
        bitCount += 6;
        if (bitCount < 8) continue;
        bitCount -= 8;
        pool[used++] = bits >> bitCount;
      }
      let slot = slotOf(pool, start, used);
      while (ranks[slot] !== -1) slot = (slot + 1) & SLOT_MASK;
      ranks[slot] = rank;
      starts[slot] = start;
      byteLengths[rank++] = used - start;
    }
  }

  const rankOf: RankOf = (bytes, start, end) => {
    const length = end - start;
    for (let slot = slotOf(bytes, start, end); ranks[slot] !== -1; slot = (slot + 1) & SLOT_MASK) {
      if (byteLengths[ranks[slot] as number] !== length) continue;
      const stored = starts[slot] as number;
      let same = 0;
      while (same < length && pool[stored + same] === bytes[start + same]) same++;
      if (same === length) return ranks[slot] as number;
    }
    return -1;
  };
  return { rankOf, byteLengths };
}
