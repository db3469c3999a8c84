import { codeUnits } from "../measuring/code-units.ts";

/** Each character is shifted out of a 32-bit hash after this many more. No line may be shorter. */
const WINDOW = 11;
const SHIFT = 3;
const FILTER_BITS = 16;

interface Sought {
  readonly index: number;
  readonly text: string;
  /** Where in the text the hashed window ends. */
  readonly end: number;
}

const roll = (hash: number, code: number): number => ((hash << SHIFT) + code) | 0;
const slotOf = (hash: number): number => Math.imul(hash, 0x9e3779b1) >>> (32 - FILTER_BITS);

/**
 * Looks for many lines at once, in one pass over a text, and gives the indexes of those that it holds. A line also
 * counts where it stands inside JSON, as in a tool call's arguments.
 */
export function createLineFinder(lines: readonly string[]): (text: string) => number[] {
  const byWindow = new Map<number, Sought[]>();
  const filter = new Uint8Array(2 ** FILTER_BITS);

  /** Files a text under the last of its least crowded windows, since lines of code share their starts and ends. */
  function add(text: string, index: number): void {
    let best = { hash: 0, end: 0, crowd: Number.POSITIVE_INFINITY };
    for (let end = text.length; end >= WINDOW && best.crowd > 0; end--) {
      let hash = 0;
      for (let at = end - WINDOW; at < end; at++) hash = roll(hash, text.charCodeAt(at));
      const crowd = byWindow.get(hash)?.length ?? 0;
      if (crowd < best.crowd) best = { hash, end, crowd };
    }
    const crowd = byWindow.get(best.hash) ?? [];
    crowd.push({ index, text, end: best.end });
    byWindow.set(best.hash, crowd);
    filter[slotOf(best.hash)] = 1;
  }

  for (const [index, line] of lines.entries()) {
    const escaped = JSON.stringify(line).slice(1, -1);
    add(line, index);
    if (escaped !== line) add(escaped, index);
  }

  return (text) => {
    const found = new Set<number>();
    let hash = 0;
    const { length } = text;
    const codes = codeUnits(text);
    for (let at = 0; at < length; at++) {
      hash = roll(hash, codes[at] as number);
      if (filter[slotOf(hash)] === 0) continue;
      for (const { index, text: line, end } of byWindow.get(hash) ?? [])
        if (!found.has(index) && text.startsWith(line, at + 1 - end)) found.add(index);
    }
    return [...found];
  };
}
