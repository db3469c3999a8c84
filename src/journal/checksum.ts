import { hashText } from "../core/text.ts";

/** A line's checksum covers the line and the checksum before it, so that a changed line and a missing one both show. */
export const checksumOf = (previous: string, line: object): string =>
  hashText(previous + JSON.stringify(line));
