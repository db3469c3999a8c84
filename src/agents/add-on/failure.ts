import { oneLine } from "../../core/text.ts";
import { reachHint } from "../program/confine.ts";
import type { Exit } from "../program/scratch.ts";
import type { AddOnFile } from "./add-on-file.ts";

const MAX_QUOTED_OUTPUT = 160;

/** An add-on is given up after this many. */
export const MAX_HANGS = 3;

/** An add-on did not do its job once. The message is a clause. */
export class AddOnFailure extends Error {
  readonly hung: boolean;

  constructor(message: string, hung = false) {
    super(message);
    this.hung = hung;
  }
}

/** A failure that may come of what the add-on cannot reach. */
export const confinedFailure = ({ allowNetwork }: AddOnFile, clause: string, hung = false): AddOnFailure =>
  new AddOnFailure(clause + reachHint(allowNetwork), hung);

export function failureOf(
  file: AddOnFile,
  { problem = "exited", stderr }: Exit,
  quotes: boolean,
): AddOnFailure {
  const lines = stderr.trim().split("\n");
  const said = quotes ? (lines.findLast((line) => /error/i.test(line)) ?? lines.at(-1)) : undefined;
  return confinedFailure(
    file,
    said ? `${problem}: ${oneLine(said, MAX_QUOTED_OUTPUT)}` : problem,
    problem.startsWith("timed out"),
  );
}

/** For an add-on that changed nothing at all: the failure that this is, if it rests on a download. */
export function idleFailure({ downloads, allowNetwork }: AddOnFile): AddOnFailure | undefined {
  if (downloads === undefined) return undefined;
  const fix = allowNetwork ? "Check that it can" : "Add --allow-network";
  return new AddOnFailure(
    `changed nothing, and may have failed to download ${oneLine(downloads, 80)}. ${fix}`,
  );
}

/** What to say of an add-on that changed nothing at all. */
export const idleClause = (file: AddOnFile): string =>
  idleFailure(file)?.message ?? `changed nothing${reachHint(file.allowNetwork)}`;
