import { decodeText } from "../core/text.ts";
import { GITIGNORE_FILES_ALONE } from "./ignore-rules.ts";
import { reasonByContent } from "./leave-out.ts";
import { loadRepo } from "./load.ts";
import type { Repo } from "./snapshot.ts";
import { MAX_FILE_BYTES } from "./walk.ts";

/**
 * A folder as it was read for journals of version 1, whose hash of it must still be checked: with notebooks whole,
 * legacy text as ISO-8859-1, and no ignore rules but the folder's own .gitignore files.
 */
export function repoOfVersion1(root: string, exclude: readonly string[]): Repo {
  return loadRepo(root, exclude, GITIGNORE_FILES_ALONE, (path, bytes) => {
    if (bytes.length > MAX_FILE_BYTES) return "too large";
    let decoded = decodeText(bytes);
    if (decoded?.format.encoding === "latin1" && !decoded.format.bom)
      decoded = decodeText(Buffer.from(Buffer.from(bytes).toString("latin1")));
    return decoded ? (reasonByContent(path, decoded.text) ?? { path, ...decoded }) : "binary";
  }).repo;
}
