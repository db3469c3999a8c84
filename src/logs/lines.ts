import { closeSync, openSync, readSync } from "node:fs";
import { setImmediate } from "node:timers/promises";
import { InputError } from "../core/errors.ts";
import { sniffEncoding } from "../core/text.ts";

/** Longer than any real line, images included, and short enough to parse in bounded memory. */
export const MAX_LINE_MB = 64;
const CHUNK_BYTES = 2 ** 18;
/** Compressed bytes can stand for 30,000 times as many, so they are taken a little at a time. */
const COMPRESSED_BYTES = 2 ** 11;
const ZSTD_MAGIC = Buffer.from([0x28, 0xb5, 0x2f, 0xfd]);
const [LF, CR] = [10, 13];

export interface Chunk {
  readonly data: Buffer;
  /** How much of the file on disk it took. */
  readonly bytes: number;
}

/** A stream's round trips through the thread pool take longer than the reads. */
function* readBytes(path: string, chunkBytes: number): Generator<Buffer> {
  const descriptor = openSync(path, "r");
  try {
    for (;;) {
      const buffer = Buffer.allocUnsafe(chunkBytes);
      const length = readSync(descriptor, buffer);
      if (length === 0) return;
      yield buffer.subarray(0, length);
    }
  } finally {
    closeSync(descriptor);
  }
}

async function* readUnpacked(path: string, chunkBytes: number): AsyncGenerator<Chunk> {
  const unpacked: Uint8Array[] = [];
  let zstd: { push(data: Uint8Array): void } | false | undefined;
  for (const data of readBytes(path, chunkBytes)) {
    zstd ??=
      data.subarray(0, ZSTD_MAGIC.length).equals(ZSTD_MAGIC) &&
      new (await import("fzstd")).Decompress((piece) => unpacked.push(piece));
    if (!zstd) yield { data, bytes: data.length };
    for (let start = 0; zstd && start < data.length; start += COMPRESSED_BYTES) {
      const packed = data.subarray(start, start + COMPRESSED_BYTES);
      try {
        zstd.push(packed);
      } catch {
        throw new InputError("its zstd data is damaged");
      }
      if (unpacked.length > 0) yield { data: Buffer.concat(unpacked.splice(0)), bytes: packed.length };
    }
  }
}

/** Streams a file as UTF-8, however it was encoded or compressed. */
export async function* readChunks(path: string, chunkBytes = CHUNK_BYTES): AsyncGenerator<Chunk> {
  let decoder: InstanceType<typeof TextDecoder> | undefined;
  for await (const { data, bytes } of readUnpacked(path, chunkBytes)) {
    decoder ??= new TextDecoder(sniffEncoding(data).encoding);
    const isUtf8 = decoder.encoding === "utf-8";
    yield { data: isUtf8 ? data : Buffer.from(decoder.decode(data, { stream: true })), bytes };
  }
}

export interface LineBatch {
  /** Still bytes, as decoding takes as long as parsing and many lines need neither. One over the limit is null. */
  readonly lines: readonly (Buffer | null)[];
  readonly bytes: number;
}

/** Streams a file's lines, whatever its line ends. Empty ones are left out. */
export async function* readLines(path: string): AsyncGenerator<LineBatch> {
  let pieces: Buffer[] = [];
  let length = 0;
  const extend = (piece: Buffer): void => {
    length += piece.length;
    if (length <= MAX_LINE_MB * 2 ** 20) pieces.push(piece);
    else pieces = [];
  };
  const endLine = (lines: (Buffer | null)[]): (Buffer | null)[] => {
    if (length > 0) lines.push(pieces.length > 1 ? Buffer.concat(pieces) : (pieces[0] ?? null));
    [pieces, length] = [[], 0];
    return lines;
  };

  for await (const { data, bytes } of readChunks(path)) {
    for (let at = data.indexOf(CR); at >= 0; at = data.indexOf(CR, at + 1)) data[at] = LF;
    const lines: (Buffer | null)[] = [];
    let start = 0;
    for (let end = data.indexOf(LF); end >= 0; end = data.indexOf(LF, start)) {
      extend(data.subarray(start, end));
      endLine(lines);
      start = end + 1;
    }
    if (start < data.length) extend(data.subarray(start));
    yield { lines, bytes };
    // Lets Ctrl-C through.
    await setImmediate();
  }
  yield { lines: endLine([]), bytes: 0 };
}
