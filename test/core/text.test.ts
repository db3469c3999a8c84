import fc from "fast-check";
import { expect, test } from "vitest";
import { decodeText, encodeText, whyUnsavable } from "../../src/core/file-text.ts";
import { formatMean, formatPercent, formatUsd } from "../../src/core/format.ts";
import { printable, shellQuote } from "../../src/core/text.ts";

test("text comes back as it was, however it is saved", () => {
  const format = fc.record({
    encoding: fc.constantFrom("utf-8", "utf-16le", "utf-16be"),
    bom: fc.boolean(),
    eol: fc.constantFrom("\n", "\r\n", "\r"),
  });
  const lines = fc.array(fc.constantFrom("x = 1", "", "name = 'é中😀'", "# \uFFFD"), { minLength: 1 });
  fc.assert(
    fc.property(lines, format, (someLines, saved) => {
      fc.pre(saved.bom || saved.encoding === "utf-8");
      const text = `import os\n${someLines.join("\n")}`;
      expect(decodeText(encodeText(text, saved))).toEqual({ text, format: saved });
    }),
    { seed: 1 },
  );
});

test("bytes that are not UTF-8 are read as Latin-1, and binary data is not text", () => {
  expect(decodeText(Buffer.from("caf\xe9\n", "latin1"))?.text).toBe("café\n");
  expect(decodeText(Buffer.from([0x89, 0x50, 0x4e, 0x47, 0, 0, 0, 13, 1, 2]))).toBeUndefined();
});

const resaved = (bytes: Uint8Array, edit: (text: string) => string): Buffer => {
  const { text, format } = decodeText(bytes) ?? expect.unreachable();
  return Buffer.from(encodeText(edit(text), format));
};

test.each(["x", "a\n", '{"a": [1, 2]}\n', "1,2\n3,4\n", "\u001b[31mé\u001b[0m\n", "BM = 1\n", ""])(
  "%j is read in UTF-8 with or without a BOM, and in UTF-16 with one",
  (text) => {
    for (const encoding of ["utf-8", "utf-16le", "utf-16be"] as const) {
      for (const bom of encoding === "utf-8" ? [true, false] : [true]) {
        const bytes = encodeText(text, { encoding, bom, eol: "\n" });
        expect(decodeText(bytes)?.text).toBe(text);
        expect(decodeText(bytes)?.format.encoding).toBe(encoding);
      }
    }
  },
);

test("a stray zero byte makes a file binary, not UTF-16", () => {
  expect(decodeText(Buffer.from("abc\0def\n"))).toBeUndefined();
});

test("any bytes that are read as text are written back as they were", () => {
  const byte = fc.oneof(fc.constantFrom(10, 13, 97), fc.integer({ min: 1, max: 253 }));
  fc.assert(
    fc.property(fc.array(byte, { maxLength: 40 }), (bytes) => {
      expect([...resaved(Buffer.from(bytes), (text) => text)]).toEqual(bytes);
    }),
    { seed: 1, numRuns: 300 },
  );
});

test.each([
  ["blue", "pink", "red\r\ngreen\npink\r\ngrey\n"],
  ["green", "lime\nsage", "red\r\nlime\nsage\nblue\r\ngrey\n"],
  ["green\n", "", "red\r\nblue\r\ngrey\n"],
  ["red\ngreen\nblue\ngrey", "tan\ngreen\nblue\nash", "tan\r\ngreen\nblue\r\nash\n"],
])("mixed line ends stay where %j becomes %j", (old, given, saved) => {
  const bytes = resaved(Buffer.from("red\r\ngreen\nblue\r\ngrey\n"), (text) => text.replace(old, given));
  expect(bytes.toString()).toBe(saved);
});

test("a legacy file takes what Windows-1252 has, and says what it lacks", () => {
  const bytes = Buffer.from("; caf\xe9 \x81\nunit = old\n", "latin1");
  expect(resaved(bytes, (text) => text.replace("old", "€")).toString("latin1")).toBe(
    "; caf\xe9 \x81\nunit = \x80\n",
  );
  expect(whyUnsavable("首页", decodeText(bytes)?.format ?? expect.unreachable())).toMatch(/encoding.*"首"/);
});

test("UTF-16 with half a character is read, but not saved", () => {
  const { text, format } = decodeText(Buffer.from([0xff, 0xfe, 97, 0, 10])) ?? expect.unreachable();
  expect([text, whyUnsavable(text, format)]).toEqual(["a\uFFFD", expect.stringContaining("UTF-16LE")]);
});

test("escape sequences cannot reach a terminal", () => {
  expect(printable("a\u001b[2J\r\u202eb\n")).toBe("a\\u001b[2J\\u000d\\u202eb\n");
});

test("a word is quoted for the shell only where it needs to be", () => {
  expect(["select=search:200,history=none", "it's $(x)"].map(shellQuote)).toEqual([
    "select=search:200,history=none",
    "'it'\\''s $(x)'",
  ]);
});

test("figures are never rounded into a better result", () => {
  expect([formatMean(5.99), formatMean(6), formatPercent(-0.01), formatUsd(0.0023071)]).toEqual([
    "5.9",
    "6",
    "0.0%",
    "$0.0023",
  ]);
  const dollars = [0, 0.000095, 0.01, 0.0996, 0.1234, -0.05, 1234.567].map(formatUsd);
  expect(dollars).toEqual(["$0.00", "$0.000095", "$0.010", "$0.10", "$0.12", "-$0.050", "$1,234.57"]);
});
