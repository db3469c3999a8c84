// The interpreter's memory as it is after start-up. Each job starts from it, and saved on disk it spares the start-up.

import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { deserialize, serialize } from "node:v8";

const PAGE_BYTES = 65_536;
const DIGEST_BYTES = 32;
const BLANK = Buffer.alloc(PAGE_BYTES);

const digestOf = (bytes) => createHash("sha256").update(bytes).digest();

const pagesOf = ({ buffer }) =>
  Array.from({ length: buffer.byteLength / PAGE_BYTES }, (_, index) =>
    Buffer.from(buffer, index * PAGE_BYTES, PAGE_BYTES),
  );

/** Pages that stay blank are neither stored nor written, so cost no RAM. */
export const copyPages = (memory) =>
  pagesOf(memory).map((page) => (page.equals(BLANK) ? null : Buffer.from(page)));

export const bytesIn = (saved) => saved.length * PAGE_BYTES;

export function restorePages(memory, saved) {
  for (const [index, page] of pagesOf(memory).entries()) {
    const clean = saved[index] ?? BLANK;
    if (!page.equals(clean)) page.set(clean);
  }
}

export function packImage(image) {
  const body = serialize(image);
  return Buffer.concat([digestOf(body), body]);
}

/** Undefined for a file that is missing or damaged. */
export function readImage(path) {
  try {
    const file = readFileSync(path);
    const body = file.subarray(DIGEST_BYTES);
    return digestOf(body).equals(file.subarray(0, DIGEST_BYTES)) ? deserialize(body) : undefined;
  } catch {
    return undefined;
  }
}
