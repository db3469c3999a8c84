const kept = Buffer.allocUnsafeSlow(2 ** 18);

/**
 * A text's bytes, until the next call. A loop reads them several times as fast as a string, and one buffer for all the
 * texts spares the collector.
 */
export function bytesOf(text: string, encoding: "utf8" | "latin1"): { bytes: Buffer; length: number } {
  if (3 * text.length <= kept.length) return { bytes: kept, length: kept.write(text, encoding) };
  const bytes = Buffer.from(text, encoding);
  return { bytes, length: bytes.length };
}
