/** Gives uniform numbers in (0, 1). */
export type Random = () => number;

/** A Weyl sequence through MurmurHash3's finalizer: the same numbers on every platform. */
export function seededRandom(seed: number): Random {
  let state = seed | 0;
  return () => {
    state = (state + 0x9e3779b9) | 0;
    let bits = Math.imul(state ^ (state >>> 16), 0x85ebca6b);
    bits = Math.imul(bits ^ (bits >>> 13), 0xc2b2ae35);
    return (((bits ^ (bits >>> 16)) >>> 0) + 0.5) / 2 ** 32;
  };
}

/** `size` of the items, drawn without replacement. */
export function subset<T>(items: readonly T[], size: number, random: Random): T[] {
  let wanted = size;
  return items.filter((_, index) => {
    const taken = random() * (items.length - index) < wanted;
    if (taken) wanted -= 1;
    return taken;
  });
}
