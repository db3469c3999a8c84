import { createHash } from "node:crypto";
import { mkdirSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";

const ENCODINGS = ["o200k_base", "cl100k_base"];

/** Python's tiktoken downloads these on first use. This writes them, byte for byte, as it would cache them. */
export function writeVocabularies(folder: string): void {
  mkdirSync(folder, { recursive: true });
  for (const name of ENCODINGS) {
    const { bpe_ranks: ranks }: { bpe_ranks: string } = createRequire(import.meta.url)(
      `js-tiktoken/ranks/${name}`,
    );
    const lines = ranks.split("\n").flatMap((run) => {
      const [, first, ...tokens] = run.split(" ");
      return tokens.map((token, at) => `${token} ${Number(first) + at}\n`);
    });
    const address = `https://openaipublic.blob.core.windows.net/encodings/${name}.tiktoken`;
    writeFileSync(join(folder, createHash("sha1").update(address).digest("hex")), lines.join(""));
  }
}
