import { createReadStream } from "node:fs";
import { sniffEncoding } from "../core/text.ts";

/** Longer than any real line, images included, and short enough to parse in bounded memory. */
export const MAX_LINE_MB = 64;
const MAX_LINE_LENGTH = MAX_LINE_MB * 2 ** 20;
const CHUNK_BYTES = 2 ** 18;

export interface LineBatch {
  /** Lines that are not blank. One over the limit is null. */
  readonly lines: readonly (string | null)[];
  readonly bytes: number;
}

/** Streams a file's lines, whatever its encoding and line ends. */
export async function* readLines(path: string): AsyncGenerator<LineBatch> {
  let decoder: InstanceType<typeof TextDecoder> | undefined;
  let unfinished: string | null = "";
  const extend = (piece: string): string | null =>
    unfinished === null || unfinished.length + piece.length > MAX_LINE_LENGTH ? null : unfinished + piece;
  const isFilled = (line: string | null): boolean => line === null || /\S/.test(line);

  for await (const chunk of createReadStream(path, { highWaterMark: CHUNK_BYTES }) as AsyncIterable<Buffer>) {
    decoder ??= new TextDecoder(sniffEncoding(chunk).encoding);
    const decoded = decoder.decode(chunk, { stream: true });
    const [first = "", ...rest] = decoded.replaceAll("\r", "\n").split("\n");
    const lines: (string | null)[] = [extend(first), ...rest];
    unfinished = lines.pop() ?? null;
    yield { lines: lines.filter(isFilled), bytes: chunk.length };
  }
  yield { lines: [unfinished].filter(isFilled), bytes: 0 };
}
