import type { RankOf } from "./rank-table.ts";

/** Packs a rank and a position into one number that sorts by rank, then leftmost first. */
const POSITIONS = 2 ** 31;

function push(heap: number[], value: number): void {
  let at = heap.length;
  for (; at > 0 && (heap[(at - 1) >> 1] as number) > value; at = (at - 1) >> 1) {
    heap[at] = heap[(at - 1) >> 1] as number;
  }
  heap[at] = value;
}

function pop(heap: number[]): number {
  const least = heap[0] as number;
  const last = heap.pop() as number;
  if (heap.length === 0) return least;
  let at = 0;
  for (let child = 1; child < heap.length; child = 2 * at + 1) {
    if (child + 1 < heap.length && (heap[child + 1] as number) < (heap[child] as number)) child++;
    if ((heap[child] as number) >= last) break;
    heap[at] = heap[child] as number;
    at = child;
  }
  heap[at] = last;
  return least;
}

/** Byte-pair encoding of one piece. The heap keeps a long run of one letter at n log n, not n². */
export function mergeBytePairs(bytes: Uint8Array, length: number, rankOf: RankOf): number[] {
  const whole = rankOf(bytes, 0, length);
  if (whole >= 0) return [whole];

  // A linked list of parts, each known by its first byte, with the rank of joining it to the next.
  const next: number[] = [];
  const previous: number[] = [];
  const pairRanks: number[] = [];
  const heap: number[] = [];
  const rankPair = (start: number): void => {
    const second = next[start] as number;
    const rank = second < length ? rankOf(bytes, start, next[second] as number) : -1;
    pairRanks[start] = rank;
    if (rank >= 0) push(heap, rank * POSITIONS + start);
  };
  for (let at = 0; at < length; at++) {
    next.push(at + 1);
    previous.push(at - 1);
  }
  for (let at = 0; at < length; at++) rankPair(at);

  while (heap.length > 0) {
    const packed = pop(heap);
    const rank = Math.floor(packed / POSITIONS);
    const start = (packed - rank * POSITIONS) | 0;
    if (pairRanks[start] !== rank) continue;
    const absorbed = next[start] as number;
    const following = next[absorbed] as number;
    pairRanks[absorbed] = -1;
    next[start] = following;
    if (following < length) previous[following] = start;
    rankPair(start);
    if (start > 0) rankPair(previous[start] as number);
  }

  const ids: number[] = [];
  for (let at = 0; at < length; at = next[at] as number) ids.push(rankOf(bytes, at, next[at] as number));
  return ids;
}
