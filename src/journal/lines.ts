import { readFileSync, statSync } from "node:fs";
import { z } from "zod";
import { fileProblem, InputError } from "../core/errors.ts";
import { decodeText } from "../core/file-text.ts";
import { parseJson } from "../core/parse-json.ts";
import { hashText } from "../core/text.ts";
import { checksumOf } from "./checksum.ts";
import { JOURNAL_VERSION, type Line, lineSchema } from "./events.ts";
import { upgradeLine } from "./version-1.ts";

const MAX_BYTES = 500 * 2 ** 20;

export const damage = (place: string, cause: string): InputError =>
  new InputError(`${place}: the journal is damaged: ${cause}. Restore it from a copy, or run again.`);

/** The journal's text, without a last line that a crash tore. */
function readText(path: string): string[] {
  let bytes: Buffer | undefined;
  try {
    if (statSync(path).size <= MAX_BYTES) bytes = readFileSync(path);
  } catch (error) {
    throw new InputError(`Cannot read the journal ${path}: ${fileProblem(error)}.`);
  }
  if (!bytes)
    throw new InputError(`The journal ${path} is over the limit of 500 MB. Split the run with --shard.`);

  // A tear can fall inside a character, or leave zeros; neither may change how the lines before it are decoded.
  const isPlain = bytes[0] === 0x7b && bytes[1] !== 0;
  const text = isPlain ? bytes.toString("utf8") : (decodeText(bytes)?.text ?? "");
  const lines = text.trimEnd().split(/\r?\n|\r/);
  return parseJson(lines.at(-1) ?? "") === undefined ? lines.slice(0, -1) : lines;
}

const anyObject = z.custom<Record<string, unknown>>((value) => typeof value === "object" && value !== null);

export interface NumberedLine {
  readonly line: Line;
  readonly number: number;
  readonly hasChecksum: boolean;
}

/** Each line, checked, and in today's form whichever version wrote it. */
export function* readLines(path: string): Generator<NumberedLine> {
  let isVersion1: boolean | undefined;
  let checksum = "";
  for (const [index, text] of readText(path).entries()) {
    if (text.trim() === "") continue;
    const place = `${path}:${index + 1}`;
    const json = anyObject.safeParse(parseJson(text)).data;
    if (!json) throw damage(place, "this line is not JSON");
    const { sum, ...fields } = json;
    if (typeof fields.version === "number" && fields.version > JOURNAL_VERSION) {
      throw new InputError(
        `${path} has format version ${fields.version}, from a newer release. Upgrade token-bench to read it.`,
      );
    }
    isVersion1 ??= fields.version === 1 && sum === undefined;
    if (isVersion1 === false && index === 0 && fields.type !== "run")
      throw damage(place, "the line that describes the run is missing");
    checksum = isVersion1 ? "" : checksumOf(checksum, fields);
    if (!isVersion1 && sum !== checksum)
      throw damage(
        place,
        "its checksum does not match, so this line was changed or the one before it is missing",
      );

    const { data: line, error } = lineSchema.safeParse(isVersion1 ? upgradeLine(fields) : fields);
    if (!line)
      throw damage(place, error.issues.map((issue) => [...issue.path, issue.message].join(": "))[0] ?? "");
    if (isVersion1 && line.type === "text" && hashText(line.text) !== line.hash)
      throw damage(place, "this text does not match its hash");
    yield { line, number: index + 1, hasChecksum: !isVersion1 };
  }
}
