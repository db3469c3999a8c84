import { createHash } from "node:crypto";
import { createRequire } from "node:module";
import { keepingOriginals } from "./line-changes.ts";

/** The detector's names for the encodings that are read, in the order to try. Its "UNICODE" takes any bytes. */
const ENCODINGS = { UTF16LE: "utf-16le", UTF16BE: "utf-16be", UTF8: "utf-8", UNICODE: "latin1" } as const;
type Detector = { detect(bytes: Uint8Array, among: string[]): keyof typeof ENCODINGS | false };

/** How a file was saved, so that an edit can be written back the same way. */
export interface TextFormat {
  /** "latin1" is Windows-1252, as on the web. It keeps the bytes of any other legacy encoding too. */
  readonly encoding: (typeof ENCODINGS)[keyof typeof ENCODINGS];
  readonly bom: boolean;
  readonly eol: "\n" | "\r\n" | "\r";
  /** Where line ends are mixed, the text as it was saved, so that each line can keep its own. */
  readonly mixed?: string;
  /** Some of its bytes stand for no character, so its text does not give them back. */
  readonly isDamaged?: boolean;
  /** What `text` leaves out of the file: each match of `marker`, which has one group, stands for the next part. */
  readonly omitted?: { readonly text: string; readonly marker: RegExp; readonly parts: readonly string[] };
}

export const PLAIN_TEXT: TextFormat = { encoding: "utf-8", bom: false, eol: "\n" };

const load = createRequire(import.meta.url);
const ESCAPE = 0x1b;

function encodingOf(bytes: Uint8Array): TextFormat["encoding"] {
  // The detector keeps this byte for ISO-2022, but here it starts a terminal colour.
  const plain = bytes.includes(ESCAPE)
    ? Uint8Array.from(bytes, (byte) => (byte === ESCAPE ? 0x20 : byte))
    : bytes;
  return ENCODINGS[(load("encoding-japanese") as Detector).detect(plain, Object.keys(ENCODINGS)) || "UTF8"];
}

function decoded(bytes: Uint8Array, encoding: string): string {
  const decoder = new TextDecoder(encoding, { ignoreBOM: true });
  // Without `stream`, some versions of Node read Windows-1252 as ISO-8859-1.
  return decoder.decode(bytes, { stream: true }) + decoder.decode();
}

/** The encoding of a stream of JSON, whose first character is ASCII, from its first bytes. */
export function sniffEncoding(bytes: Uint8Array): Pick<TextFormat, "encoding"> {
  return { encoding: encodingOf(bytes.subarray(0, bytes[0] === 0xef ? 3 : 2)) };
}

/** One zero byte is enough to be taken for UTF-16, but binary data then comes out as rare characters. */
const isBinary = (raw: string, encoding: string): boolean =>
  raw.includes("\0") ||
  (/^utf-16/.test(encoding) && raw[0] !== "\uFEFF" && raw.replace(/[\t-\xff]+/g, "").length > raw.length / 2);

const withLf = (saved: string, eol: string): string => saved.replaceAll(eol === "\r" ? "\r" : "\r\n", "\n");

/** The text with LF line ends and no BOM, or undefined for binary data. */
export function decodeText(bytes: Uint8Array): { text: string; format: TextFormat } | undefined {
  const encoding = encodingOf(bytes);
  const raw = decoded(bytes, encoding);
  if (isBinary(raw, encoding)) return undefined;
  const bom = raw[0] === "\uFEFF";
  const saved = bom ? raw.slice(1) : raw;
  const eol = (/\r?\n/.exec(saved)?.[0] ?? (saved.includes("\r") ? "\r" : "\n")) as TextFormat["eol"];
  const text = withLf(saved, eol);
  const isMixed = saved !== (eol === "\n" ? text : text.replaceAll("\n", eol));
  const isDamaged = raw.includes("\uFFFD") && !encoded(raw, encoding).equals(bytes);
  return {
    text,
    format: { encoding, bom, eol, ...(isMixed && { mixed: saved }), ...(isDamaged && { isDamaged }) },
  };
}

const windows1252 = (): string => decoded(Uint8Array.from(Array(256).keys()), "latin1");

function encoded(raw: string, encoding: TextFormat["encoding"]): Buffer {
  if (encoding === "utf-8") return Buffer.from(raw);
  if (encoding === "utf-16le") return Buffer.from(raw, "utf16le");
  if (encoding === "utf-16be") return Buffer.from(raw, "utf16le").swap16();
  const characters = windows1252();
  const byteOf = (character: string): string => {
    if (!characters.includes(character)) throw new Error(`Windows-1252 has no "${character}".`);
    return String.fromCharCode(characters.indexOf(character));
  };
  return Buffer.from(raw.replace(/\P{ASCII}/gu, byteOf), "latin1");
}

/** Why the text cannot be saved in the format without changing other bytes, if it cannot. */
export function whyUnsavable(text: string, { encoding, isDamaged }: TextFormat): string | undefined {
  if (isDamaged) return `it has bytes that are not valid in its encoding, ${encoding.toUpperCase()}`;
  if (encoding !== "latin1") return undefined;
  const lacking = new RegExp(`[^\\0-\\x7f${windows1252().slice(0x80)}]`, "u").exec(text)?.[0];
  return (
    lacking && `its encoding is not UTF-8 and is read as Windows-1252 (Latin-1), which has no "${lacking}"`
  );
}

const linesOf = (text: string): string[] => text.split(/(?<=\n)/);

function withOmittedParts(text: string, { omitted }: TextFormat): string {
  if (!omitted) return text;
  const piecesOf = (some: string): string[] => some.split(omitted.marker).flatMap(linesOf);
  const [before, parts] = [piecesOf(omitted.text), omitted.parts.values()];
  const saved = before.map((piece) => (omitted.marker.test(piece) ? (parts.next().value ?? piece) : piece));
  return keepingOriginals(before, piecesOf(text), saved, (piece) => piece).join("");
}

/** A changed line ends as the one that it replaces did, and a new one as the line above it. */
function withLineEnds(text: string, { eol, mixed }: TextFormat): string {
  if (mixed === undefined) return text.replaceAll("\n", eol);
  const saved = linesOf(mixed);
  const ended = (line: string, near: number): string =>
    line.replace("\n", /\r?\n/.exec(saved[near]?.slice(-2) ?? "")?.[0] ?? eol);
  return keepingOriginals(linesOf(withLf(mixed, eol)), linesOf(text), saved, ended).join("");
}

/** The bytes of a file. With the format that it was read with, what did not change keeps its bytes. */
export function encodeText(text: string, format: TextFormat): Uint8Array {
  return encoded(
    (format.bom ? "\uFEFF" : "") + withLineEnds(withOmittedParts(text, format), format),
    format.encoding,
  );
}

/** Makes users' and models' text safe for a terminal: control and direction characters are shown, not obeyed. */
export function printable(text: string): string {
  return text.replace(
    /(?![\n\t])[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
}

/** The text on one line, cut to `maxLength` with an ellipsis. */
export function oneLine(text: string, maxLength: number): string {
  const line = text.trim().replace(/\s+/g, " ");
  return line.length <= maxLength ? line : `${line.slice(0, maxLength - 1).replace(/[\ud800-\udbff]$/, "")}…`;
}

export function hashText(text: string): string {
  return createHash("sha256").update(text).digest("hex").slice(0, 16);
}

/** "1 trial", "2 trials". */
export function plural(count: number, noun: string): string {
  return `${count.toLocaleString("en-US")} ${noun}${count === 1 ? "" : "s"}`;
}

/** One word of a command that is shown for pasting into a POSIX shell. */
export function shellQuote(word: string): string {
  return /^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
}

export const escapeRegExp = (text: string): string => text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
