import { closeSync, openSync, readSync } from "node:fs";
import { setImmediate } from "node:timers/promises";
import { getBOMEncoding } from "@exodus/bytes/encoding-lite.js";
import { InputError } from "../core/errors.ts";

/** Longer than any real line, images included, and short enough to parse in bounded memory. */
export const MAX_LINE_MB = 64;
const CHUNK_BYTES = 2 ** 18;
/** Compressed bytes can stand for 30,000 times as many, so they are taken a little at a time. */
const COMPRESSED_BYTES = 2 ** 11;
const ZSTD_MAGIC = Buffer.from([0x28, 0xb5, 0x2f, 0xfd]);
const [LF, CR] = [10, 13];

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

async function* readUnpacked(path: string, chunkBytes: number): AsyncGenerator<Buffer> {
  const unpacked: Uint8Array[] = [];
  let zstd: { push(data: Uint8Array): void } | false | undefined;
  for (const data of readBytes(path, chunkBytes)) {
    zstd ??=
      data.subarray(0, ZSTD_MAGIC.length).equals(ZSTD_MAGIC) &&
      new (await import("fzstd")).Decompress((piece) => unpacked.push(piece));
    if (!zstd) yield data;
    for (let start = 0; zstd && start < data.length; start += COMPRESSED_BYTES) {
      try {
        zstd.push(data.subarray(start, start + COMPRESSED_BYTES));
      } catch {
        throw new InputError("its zstd data is damaged");
      }
      if (unpacked.length > 0) yield Buffer.concat(unpacked.splice(0));
    }
  }
}

/** Streams a file as UTF-8, however it was encoded or compressed. */
export async function* readChunks(path: string, chunkBytes = CHUNK_BYTES): AsyncGenerator<Buffer> {
  let decoder: InstanceType<typeof TextDecoder> | undefined;
  for await (const data of readUnpacked(path, chunkBytes)) {
    decoder ??= new TextDecoder(getBOMEncoding(data) ?? "utf-8");
    const isUtf8 = decoder.encoding === "utf-8";
    yield isUtf8 ? data : Buffer.from(decoder.decode(data, { stream: true }));
  }
}

/** Still bytes, as decoding takes as long as parsing and many lines need neither. One over the limit is null. */
export type Lines = (Buffer | null)[];

/** Streams a file's lines, whatever its line ends. Empty ones are left out. */
export async function* readLines(path: string): AsyncGenerator<Lines> {
  let pieces: Buffer[] = [];
  let length = 0;
  const extend = (piece: Buffer): void => {
    length += piece.length;
    if (length <= MAX_LINE_MB * 2 ** 20) pieces.push(piece);
    else pieces = [];
  };
  const endLine = (lines: Lines): Lines => {
    if (length > 0) lines.push(pieces.length > 1 ? Buffer.concat(pieces) : (pieces[0] ?? null));
    [pieces, length] = [[], 0];
    return lines;
  };

  for await (const data of readChunks(path)) {
    for (let at = data.indexOf(CR); at >= 0; at = data.indexOf(CR, at + 1)) data[at] = LF;
    const lines: Lines = [];
    let start = 0;
    for (let end = data.indexOf(LF); end >= 0; end = data.indexOf(LF, start)) {
      extend(data.subarray(start, end));
      endLine(lines);
      start = end + 1;
    }
    if (start < data.length) extend(data.subarray(start));
    yield lines;
    // Lets Ctrl-C through.
    await setImmediate();
  }
  yield endLine([]);
}
