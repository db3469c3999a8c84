import fc from "fast-check";
import { expect, it } from "vitest";
import { rewriteGgufHeader } from "../../scripts/gguf.ts";

const u32 = (value: number) => Buffer.from(new Uint32Array([value]).buffer);
const u64 = (value: number) => Buffer.concat([u32(value), u32(0)]);
const text = (value: string) => Buffer.concat([u64(Buffer.byteLength(value)), Buffer.from(value)]);

function gguf(value: string, tokens: string[], countKey = "count") {
  const header = Buffer.concat([
    ...[Buffer.from("GGUF"), u32(3), u64(1), u64(3)],
    ...[text("tokens"), u32(9), u32(8), u64(tokens.length), ...tokens.map(text)],
    ...[text("pre"), u32(8), text(value)],
    ...[text(countKey), u32(4), u32(7)],
    ...[text("weight"), u32(2), u64(2), u64(1), u32(0), u64(0)],
  ]);
  return Buffer.concat([header, Buffer.alloc(-header.length & 31), Buffer.from("tensors!")]);
}

function rewritten(file: Buffer, key: string, value: string) {
  const renameKey = (name) => name.replace("count", "renamed.count");
  const { header, dataStart } = rewriteGgufHeader(file, { strings: { [key]: value }, renameKey });
  return Buffer.concat([header, file.subarray(dataStart)]);
}

it("gives the file that would have been written with the new string and key, its tensors still aligned", () => {
  const strings = fc.string({ unit: "grapheme", maxLength: 40 });
  const property = fc.property(strings, strings, fc.array(strings), (before, after, tokens) =>
    rewritten(gguf(before, tokens), "pre", after).equals(gguf(after, tokens, "renamed.count")),
  );
  fc.assert(property, { seed: 1 });
});

it("refuses another format, and a key that is not there", () => {
  expect(() => rewritten(Buffer.from("PK"), "pre", "x")).toThrow("not a GGUF file");
  expect(() => rewritten(gguf("a", []), "other", "x")).toThrow("has no other");
});
