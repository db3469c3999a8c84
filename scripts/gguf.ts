/** Bytes of each fixed-size GGUF value type, by type id. 8 is a string and 9 an array. */
const VALUE_BYTES = [1, 1, 2, 2, 4, 4, 4, 1, undefined, undefined, 8, 8, 8];
const STRING = 8;
const ARRAY = 9;

export interface MetadataChange {
  /** New values for keys that hold a string. */
  readonly strings: Readonly<Record<string, string>>;
  renameKey?(key: string): string;
}

function ggufString(text: string): Buffer {
  const length = Buffer.alloc(8);
  length.writeBigUInt64LE(BigInt(Buffer.byteLength(text)));
  return Buffer.concat([length, Buffer.from(text)]);
}

/** A new header from the start of a GGUF file, and where in that file the tensors begin that must follow it. */
export function rewriteGgufHeader(
  file: Buffer,
  { strings, renameKey = (key) => key }: MetadataChange,
): { header: Buffer; dataStart: number } {
  if (file.toString("latin1", 0, 4) !== "GGUF") throw new Error("The converted model is not a GGUF file.");
  let at = 8;
  const skip = (bytes: number): number => {
    at += bytes;
    return at - bytes;
  };
  const uint32 = (): number => file.readUInt32LE(skip(4));
  const uint64 = (): number => Number(file.readBigUInt64LE(skip(8)));
  const string = (): string => file.toString("utf8", skip(uint64()), at);
  const skipValue = (type: number): void => {
    if (type === ARRAY) {
      const itemType = uint32();
      for (let left = uint64(); left > 0; left--) skipValue(itemType);
    } else skip(type === STRING ? uint64() : (VALUE_BYTES[type] ?? Number.NaN));
  };

  const tensorCount = uint64();
  const keyCount = uint64();
  const pieces = [file.subarray(0, at)];
  const unseen = new Set(Object.keys(strings));
  let alignment = 32;
  for (let left = keyCount; left > 0; left--) {
    const key = string();
    const type = uint32();
    const start = at;
    skipValue(type);
    const replaced = type === STRING && unseen.delete(key);
    const value = replaced ? ggufString(strings[key] ?? "") : file.subarray(start, at);
    pieces.push(ggufString(renameKey(key)), file.subarray(start - 4, start), value);
    if (key === "general.alignment") alignment = file.readUInt32LE(start);
  }
  if (unseen.size > 0) throw new Error(`The converted model has no ${[...unseen].join(" or ")}.`);
  const tensorsStart = at;
  for (let left = tensorCount; left > 0; left--) {
    string();
    // Its dimensions, type and offset. Offsets count from the start of the data, so they stay valid.
    skip(8 * uint32() + 4 + 8);
  }

  const header = Buffer.concat([...pieces, file.subarray(tensorsStart, at)]);
  const aligned = (offset: number): number => Math.ceil(offset / alignment) * alignment;
  return { header: Buffer.concat([header], aligned(header.length)), dataStart: aligned(at) };
}
