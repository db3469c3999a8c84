const KEPT_UNITS = 2 ** 18;
const kept = Buffer.alloc(2 * KEPT_UNITS);
const keptUnits = new Uint16Array(kept.buffer, kept.byteOffset, KEPT_UNITS);
const IS_BIG_ENDIAN = new Uint8Array(Uint16Array.of(1).buffer)[0] === 0;

/**
 * An array that starts with the text's UTF-16 code units, until the next call. A loop reads it several times as fast
 * as it does `charCodeAt`, once it has met the engine's many kinds of string.
 */
export function codeUnits(text: string): Uint16Array {
  const bytes = text.length <= KEPT_UNITS ? kept : Buffer.alloc(2 * text.length);
  const written = bytes.write(text, "utf16le");
  if (IS_BIG_ENDIAN) bytes.subarray(0, written).swap16();
  return bytes === kept ? keptUnits : new Uint16Array(bytes.buffer, bytes.byteOffset, text.length);
}
