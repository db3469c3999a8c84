import { bytesOf } from "./bytes.ts";
import type { Mark } from "./session.ts";

/** Each character is shifted out of a 32-bit hash after this many more. No line may be shorter. */
const WINDOW = 11;
const SHIFT = 3;
const FILTER_BITS = 17;

interface Sought {
  readonly line: number;
  readonly text: string;
  /** Where in the text the hashed window ends. */
  readonly end: number;
}

const SCATTER = 0x9e3779b1;

/**
 * Looks for many lines at once, in one pass over a text. A line also counts where it stands inside a longer one, or
 * inside JSON, as in a tool call's arguments.
 */
export function createLineFinder(lines: readonly string[]): (text: string) => Mark[] {
  const byWindow = new Map<number, Sought[]>();
  const filter = new Uint8Array(2 ** FILTER_BITS);

  /** Files a text under the last of its least crowded windows, since lines of code share their starts and ends. */
  function add(text: string, line: number): void {
    let best = { hash: 0, end: 0, crowd: Number.POSITIVE_INFINITY };
    for (let end = text.length; end >= WINDOW && best.crowd > 0; end--) {
      let hash = 0;
      for (let at = end - WINDOW; at < end; at++) hash = ((hash << SHIFT) + (text.charCodeAt(at) & 0xff)) | 0;
      const crowd = byWindow.get(hash)?.length ?? 0;
      if (crowd < best.crowd) best = { hash, end, crowd };
    }
    const crowd = byWindow.get(best.hash) ?? [];
    crowd.push({ line, text, end: best.end });
    byWindow.set(best.hash, crowd);
    filter[Math.imul(best.hash, SCATTER) >>> (32 - FILTER_BITS)] = 1;
  }

  for (const [index, line] of lines.entries()) {
    const escaped = JSON.stringify(line).slice(1, -1);
    add(line, index);
    if (escaped !== line) add(escaped, index);
  }

  return (text) => {
    if (text.length < WINDOW) return [];
    const found = new Map<number, Mark & { inTail: number }>();
    // One byte for each character, so that places agree.
    const { bytes, length } = bytesOf(text, "latin1");
    let hash = 0;
    for (let at = 0; at < length; at++) {
      hash = ((hash << SHIFT) + (bytes[at] as number)) | 0;
      const crowd = filter[Math.imul(hash, SCATTER) >>> (32 - FILTER_BITS)] !== 0 && byWindow.get(hash);
      if (!crowd) continue;
      for (const { line, text: sought, end } of crowd) {
        const start = at + 1 - end;
        if (text.slice(start, start + sought.length) !== sought) continue;
        const mark = found.get(line);
        if (mark) mark.inTail = length - start;
        else found.set(line, { line, inHead: start + sought.length, inTail: length - start });
      }
    }
    return [...found.values()];
  };
}
