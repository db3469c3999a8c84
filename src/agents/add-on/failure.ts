import { oneLine } from "../../core/text.ts";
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

export function failureOf({ problem = "exited", stderr }: Exit, quotes: boolean): AddOnFailure {
  const lines = stderr.trim().split("\n");
  const said = quotes ? (lines.findLast((line) => /error/i.test(line)) ?? lines.at(-1)) : undefined;
  return new AddOnFailure(
    said ? `${problem}: ${oneLine(said, MAX_QUOTED_OUTPUT)}` : problem,
    problem.startsWith("timed out"),
  );
}

/** For an add-on that changed nothing at all: the failure that this is, if it rests on a download. */
export function idleFailure({ downloads, allowNetwork }: AddOnFile): AddOnFailure | undefined {
  if (downloads === undefined) return undefined;
  const fix = allowNetwork ? "Check that it can" : "Add --allow-network";
  return new AddOnFailure(`changed nothing, and needs to download ${oneLine(downloads, 80)}. ${fix}`);
}
