import { readFileSync, statSync } from "node:fs";
import { fileProblem, InputError } from "./errors.ts";
import { decodeText } from "./file-text.ts";

const MAX_BYTES = 5 * 2 ** 20;

/** Reads a file that the user named, however it was saved. `what` names it in errors: "scenario file". */
export function readTextFile(path: string, what: string, maxBytes = MAX_BYTES): string {
  const refuse = (cause: string): InputError => new InputError(`Cannot read the ${what} ${path}: ${cause}`);
  let bytes: Buffer | undefined;
  try {
    if (statSync(path).size <= maxBytes) bytes = readFileSync(path);
  } catch (error) {
    throw refuse(`${fileProblem(error)}. Check the path.`);
  }
  if (!bytes) throw refuse(`it is over the limit of ${maxBytes / 2 ** 20} MB. Give a smaller file.`);
  const decoded = decodeText(bytes);
  if (!decoded) throw refuse("it is not text. Save it as UTF-8.");
  return decoded.text;
}
