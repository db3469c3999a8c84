import { isUtf8 } from "node:buffer";
import { getBOMEncoding } from "@exodus/bytes/encoding-lite.js";
import iconv from "iconv-lite";
import { keepingOriginals } from "./line-changes.ts";

/** How a file was saved, so that an edit can be written back the same way. */
export interface TextFormat {
  /** Windows-1252 has a character for each byte, so it keeps the bytes of any other legacy encoding too. */
  readonly encoding: "utf-8" | "utf-16le" | "utf-16be" | "windows-1252";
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

const decoded = (bytes: Uint8Array, encoding: string): string =>
  iconv.decode(bytes, encoding, { stripBOM: false });

const withLf = (saved: string, eol: string): string => saved.replaceAll(eol === "\r" ? "\r" : "\r\n", "\n");

/** The text with LF line ends and no BOM, or undefined for binary data. */
export function decodeText(bytes: Uint8Array): { text: string; format: TextFormat } | undefined {
  const encoding = getBOMEncoding(bytes) ?? (isUtf8(bytes) ? "utf-8" : "windows-1252");
  const raw = decoded(bytes, encoding);
  if (raw.includes("\0")) return undefined;
  const bom = raw[0] === "\uFEFF";
  const saved = bom ? raw.slice(1) : raw;
  const eol = (/\r?\n/.exec(saved)?.[0] ?? (saved.includes("\r") ? "\r" : "\n")) as TextFormat["eol"];
  const text = withLf(saved, eol);
  const isMixed = saved !== (eol === "\n" ? text : text.replaceAll("\n", eol));
  const isDamaged = raw.includes("\uFFFD") && Buffer.compare(iconv.encode(raw, encoding), bytes) !== 0;
  return {
    text,
    format: { encoding, bom, eol, ...(isMixed && { mixed: saved }), ...(isDamaged && { isDamaged }) },
  };
}

/** Why the text cannot be saved in the format without changing other bytes, if it cannot. */
export function whyUnsavable(text: string, { encoding, isDamaged }: TextFormat): string | undefined {
  if (isDamaged) return `it has bytes that are not valid in its encoding, ${encoding.toUpperCase()}`;
  const isSaved = (some: string): boolean => decoded(iconv.encode(some, encoding), encoding) === some;
  if (encoding !== "windows-1252" || isSaved(text)) return undefined;
  const lacking = [...new Set(text)].find((character) => !isSaved(character));
  return `its encoding is not UTF-8 and is read as Windows-1252 (Latin-1), which has no "${lacking}"`;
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
  return iconv.encode(
    (format.bom ? "\uFEFF" : "") + withLineEnds(withOmittedParts(text, format), format),
    format.encoding,
  );
}
