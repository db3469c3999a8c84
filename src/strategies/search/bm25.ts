import { type Bag, countIn, type Term } from "./terms.ts";

export type Weights = ReadonlyMap<Term, number>;

/** The usual BM25 settings: how soon repeats stop counting, and how much length counts against a text. */
const K1 = 1.2;
const B = 0.75;

const rarity = (holders: number, total: number): number =>
  Math.log(1 + (total - holders + 0.5) / (holders + 0.5));

/** Multiplies each term's weight by its inverse document frequency among `bags`. */
export function weighByRarity(weights: Weights, bags: readonly Bag[]): Weights {
  const holders = (term: Term): number => bags.reduce((sum, bag) => sum + Math.sign(countIn(bag, term)), 0);
  return new Map([...weights].map(([term, weight]) => [term, weight * rarity(holders(term), bags.length)]));
}

/** A BM25 scorer, for weights that already include rarity. `typical` sets the length that counts as normal. */
export function bm25(weights: Weights, typical: readonly Bag[]): (bag: Bag) => number {
  const meanLength = typical.reduce((sum, bag) => sum + bag.length, 0) / typical.length || 1;
  const terms = [...weights];
  return (bag) => {
    if (bag.length === 0) return 0;
    const damping = K1 * (1 - B + (B * bag.length) / meanLength);
    let score = 0;
    for (const [term, weight] of terms) {
      const count = countIn(bag, term);
      if (count > 0) score += (weight * count * (K1 + 1)) / (count + damping);
    }
    return score;
  };
}

/** Sorts by score, keeping the order of ties. Rounding keeps a last-bit difference from deciding one. */
export function bestFirst<T extends { readonly score: number }>(items: readonly T[]): T[] {
  return items.toSorted((a, b) => Math.fround(b.score) - Math.fround(a.score));
}
