import { InputError, messageOf } from "../../core/errors.ts";
import { readTextFile } from "../../core/read-text-file.ts";
import { isUrl, withoutCredentials } from "../../core/url.ts";

/** What `--prices` named, as it was read. Plain data, so that one download serves every thread. */
export interface PricesSource {
  /** Safe to show. */
  readonly name: string;
  readonly text: string;
}

const MAX_BYTES = 32 * 2 ** 20;
const TIMEOUT_MS = 30_000;

async function download(address: string): Promise<string> {
  const url = new URL(address);
  const login = url.username && decodeURIComponent(`${url.username}:${url.password}`);
  url.username = url.password = "";
  const response = await fetch(url, {
    signal: AbortSignal.timeout(TIMEOUT_MS),
    headers: login ? { authorization: `Basic ${Buffer.from(login).toString("base64")}` } : {},
  });
  if (!response.ok) throw new Error(`the server answered ${response.status}`);
  const chunks: Uint8Array[] = [];
  let bytes = 0;
  for await (const chunk of response.body ?? []) {
    bytes += chunk.length;
    if (bytes > MAX_BYTES) throw new Error(`it is over the limit of ${MAX_BYTES / 2 ** 20} MB`);
    chunks.push(chunk);
  }
  return new TextDecoder().decode(Buffer.concat(chunks));
}

export async function readPricesSource(place: string): Promise<PricesSource> {
  if (!isUrl(place)) return { name: place, text: readTextFile(place, "prices file", MAX_BYTES) };
  const name = withoutCredentials(place);
  try {
    return { name, text: await download(place) };
  } catch (error) {
    const cause = messageOf((error as Error).cause ?? error);
    throw new InputError(
      `Cannot download the prices file ${name}: ${cause}. Check the address, or give a saved copy.`,
    );
  }
}
