import { type Excerpt, renderExcerpt } from "../../conversation/transcript.ts";
import { excerptOf, linesOfPiece, outlineOf, type Piece, wholeFile } from "./render.ts";
import { type Source, textOf, type Unit } from "./units.ts";

export interface Budget {
  readonly budgetTokens: number;
  count(text: string): number;
}

export interface Packed {
  readonly source: Source;
  readonly pieces: readonly Piece[];
  readonly excerpt: Excerpt;
  readonly tokens: number;
}

/** Each `add` changes nothing and gives false if the result would pass the budget, or the file `maxTokens`. */
export interface Packer {
  addFile(source: Source, maxTokens?: number): boolean;
  addPiece(piece: Piece, maxTokens?: number): boolean;
  /** For a file that has nothing else in; a later piece takes their place. */
  addSignatures(source: Source, units: readonly Unit[], maxTokens?: number): boolean;
  holds(unit: Unit): boolean;
  freeTokens(): number;
  /** The files in the order of their first addition, or as `order` sorts them. */
  finish(order?: (a: Packed, b: Packed) => number): Packed[];
}

const SEPARATOR = "\n\n";
const UNLIMITED = Number.POSITIVE_INFINITY;

export function createPacker({ budgetTokens, count }: Budget): Packer {
  const files = new Map<Source, Packed>();
  const separatorTokens = count(SEPARATOR);
  // The last file needs no separator.
  let free = budgetTokens + separatorTokens;
  const roomFor = (source: Source, maxTokens: number): number =>
    Math.min(maxTokens, free + (files.get(source)?.tokens ?? -separatorTokens));

  const put = (source: Source, pieces: readonly Piece[], excerpt: Excerpt, maxTokens: number): boolean => {
    const tokens = count(renderExcerpt(excerpt));
    if (tokens > roomFor(source, maxTokens)) return false;
    free = roomFor(source, UNLIMITED) - tokens;
    files.set(source, { source, pieces, excerpt, tokens });
    return true;
  };
  const isWhole = (source: Source): boolean => files.get(source)?.excerpt.scope === "whole";
  const holds = (unit: Unit, whole = false): boolean =>
    isWhole(unit.source) ||
    (files.get(unit.source)?.pieces ?? []).some((piece) =>
      piece.whole
        ? piece.unit.lines[0] <= unit.lines[0] && unit.lines[1] <= piece.unit.lines[1]
        : piece.unit === unit && !whole,
    );

  return {
    holds,
    freeTokens: () => free - separatorTokens,
    addFile: (source, maxTokens = UNLIMITED) =>
      isWhole(source) || put(source, [], wholeFile(source), maxTokens),
    addSignatures: (source, units, maxTokens = UNLIMITED) =>
      put(source, [], outlineOf(source, units), maxTokens),
    addPiece(piece, maxTokens = UNLIMITED) {
      const { source } = piece.unit;
      if (holds(piece.unit, piece.whole)) return true;
      // Turns most misfits away without rendering the file again.
      if (count(textOf(source, linesOfPiece(piece))) > roomFor(source, maxTokens)) return false;
      const pieces = [...(files.get(source)?.pieces ?? []), piece];
      const excerpt = excerptOf(source, pieces);
      const savesNothing = renderExcerpt(excerpt).length >= source.file.text.length + source.file.path.length;
      return (
        (savesNothing && put(source, [], wholeFile(source), maxTokens)) ||
        put(source, pieces, excerpt, maxTokens)
      );
    },
    finish(order = () => 0) {
      const packed = [...files.values()].sort(order);
      // Tokens can merge across a join, so only a count of the joined text proves that it fits.
      const joined = (): string => packed.map(({ excerpt }) => renderExcerpt(excerpt)).join(SEPARATOR);
      while (packed.length > 0 && count(joined()) > budgetTokens) packed.pop();
      return packed;
    },
  };
}
