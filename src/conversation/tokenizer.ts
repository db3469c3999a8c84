import type { TiktokenBPE } from "js-tiktoken/lite";
import { mergeBytePairs } from "./byte-pair-merge.ts";
import type { Encoding } from "./encodings.ts";
import { parseRankTable } from "./rank-table.ts";

/** Gives the ids of OpenAI's tokenizer. Special tokens such as `<|endoftext|>` are counted as plain text. */
export interface Tokenizer {
  readonly encoding: Encoding;
  encode(text: string): number[];
  count(text: string): number;
  /** How many UTF-8 bytes the token stands for. */
  byteLength(id: number): number;
}

const MAX_REMEMBERED_PIECES = 100_000;
const MAX_REMEMBERED_LENGTH = 128;

function createTokenizer(encoding: Encoding, tables: TiktokenBPE): Tokenizer {
  const { rankOf, byteLengths } = parseRankTable(tables.bpe_ranks);
  // JavaScript's \s takes in U+FEFF and leaves out U+0085; OpenAI's follows Unicode.
  const pattern = tables.pat_str.replaceAll("\\s", "\\p{White_Space}").replaceAll("\\S", "\\P{White_Space}");
  const piecePattern = new RegExp(pattern, "uy");
  const utf8 = new TextEncoder();
  const scratch = Buffer.alloc(3 * MAX_REMEMBERED_LENGTH);
  const remembered = new Map<string, readonly number[]>();

  function encodePiece(text: string, start: number, end: number): readonly number[] {
    const piece = text.slice(start, end);
    if (piece.length > MAX_REMEMBERED_LENGTH) {
      const bytes = utf8.encode(piece);
      return mergeBytePairs(bytes, bytes.length, rankOf);
    }
    let ids = remembered.get(piece);
    if (!ids) {
      const { written } = utf8.encodeInto(piece, scratch);
      ids = mergeBytePairs(scratch, written, rankOf);
      if (remembered.size >= MAX_REMEMBERED_PIECES) remembered.clear();
      // The key is a copy, as a slice would keep the whole text alive.
      remembered.set(scratch.toString("utf8", 0, written), ids);
    }
    return ids;
  }

  /** Most pieces of code are one ASCII token, which is found with no allocation. */
  function asciiRank(text: string, start: number, end: number): number {
    if (end - start > MAX_REMEMBERED_LENGTH) return -1;
    for (let at = start; at < end; at++) {
      const code = text.charCodeAt(at);
      if (code > 127) return -1;
      scratch[at - start] = code;
    }
    return rankOf(scratch, 0, end - start);
  }

  function scan(text: string, ids?: number[]): number {
    let count = 0;
    piecePattern.lastIndex = 0;
    for (let start = 0; piecePattern.test(text); start = piecePattern.lastIndex) {
      const rank = asciiRank(text, start, piecePattern.lastIndex);
      if (rank >= 0) {
        count++;
        ids?.push(rank);
        continue;
      }
      const pieceIds = encodePiece(text, start, piecePattern.lastIndex);
      count += pieceIds.length;
      if (ids) for (const id of pieceIds) ids.push(id);
    }
    return count;
  }

  return {
    encoding,
    count: (text) => scan(text),
    byteLength: (id) => byteLengths[id] ?? 0,
    encode(text) {
      const ids: number[] = [];
      scan(text, ids);
      return ids;
    },
  };
}

const TABLES: Readonly<Record<Encoding, () => Promise<{ default: TiktokenBPE }>>> = {
  o200k_base: () => import("js-tiktoken/ranks/o200k_base"),
  cl100k_base: () => import("js-tiktoken/ranks/cl100k_base"),
  p50k_base: () => import("js-tiktoken/ranks/p50k_base"),
  p50k_edit: () => import("js-tiktoken/ranks/p50k_edit"),
  r50k_base: () => import("js-tiktoken/ranks/r50k_base"),
  gpt2: () => import("js-tiktoken/ranks/gpt2"),
};

const loaded = new Map<Encoding, Promise<Tokenizer>>();

export function loadTokenizer(encoding: Encoding): Promise<Tokenizer> {
  const tokenizer =
    loaded.get(encoding) ?? TABLES[encoding]().then((tables) => createTokenizer(encoding, tables.default));
  loaded.set(encoding, tokenizer);
  return tokenizer;
}
