import { randomBytes } from "node:crypto";
import { existsSync, mkdirSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { basename, dirname, join, relative, sep } from "node:path";
import { fileProblem, InputError, isOutOfSpace, StoppedError } from "../core/errors.ts";
import { replaceFile } from "../core/replace-file.ts";

const JOURNAL_NAME = "journal.jsonl";

export const journalPath = (runFolder: string): string => join(runFolder, JOURNAL_NAME);

export const runFolder = (resultsDir: string, id: string): string => join(resultsDir, "runs", id);

/** How a journal names a place: from its own folder, so that it holds no path of one machine. */
export const portablePath = (from: string, to: string): string =>
  relative(from, to).replaceAll(sep, "/") || ".";

/** Sorts by time, and differs even between runs that start in the same millisecond. */
export function newRunId(startedAt: Date): string {
  const stamp = startedAt.toISOString().replace(/[-:Z]/g, "").replace(/[T.]/g, "-");
  return `${stamp}-${randomBytes(2).toString("hex")}`;
}

export function newestRun(resultsDir: string): string | undefined {
  let ids: string[];
  try {
    ids = readdirSync(join(resultsDir, "runs"));
  } catch {
    return undefined;
  }
  return ids
    .sort()
    .map((id) => runFolder(resultsDir, id))
    .findLast((folder) => existsSync(journalPath(folder)));
}

/** A run's folder, from that folder, its journal, or a results folder, which stands for its newest run. */
export function findRun(path: string): string {
  if (basename(path) === JOURNAL_NAME && existsSync(path)) return dirname(path);
  const folder = existsSync(journalPath(path)) ? path : newestRun(path);
  if (folder) return folder;
  const cause = existsSync(path) ? `holds no ${JOURNAL_NAME} and no runs` : "does not exist";
  throw new InputError(`${path} ${cause}. Give a results folder, or one run's folder inside its runs/.`);
}

/** Node's recursive mkdir spins for ever on some virtual file systems, such as /proc. */
function makeFolder(folder: string): void {
  if (existsSync(folder) || dirname(folder) === folder) return;
  makeFolder(dirname(folder));
  try {
    mkdirSync(folder);
  } catch (error) {
    if (!existsSync(folder)) throw error;
  }
}

/** Never leaves half a file, whenever the process dies. */
export function writeWhole(path: string, content: string): void {
  try {
    makeFolder(dirname(path));
    replaceFile(path, content);
  } catch (error) {
    if (isOutOfSpace(error))
      throw new StoppedError(`Cannot write ${path}: ${fileProblem(error)}. Make room.`);
    throw new InputError(
      `Cannot write ${path}: ${fileProblem(error)}. Choose a place that you can write to.`,
    );
  }
}

/** Proves by writing that results can be saved, before any call is spent. */
export function requireWritable(resultsDir: string): void {
  try {
    for (const folder of [resultsDir, join(resultsDir, "runs")]) {
      makeFolder(folder);
      const probe = join(folder, `.write-test-${process.pid}`);
      try {
        writeFileSync(probe, "x");
      } finally {
        if (existsSync(probe)) rmSync(probe);
      }
    }
  } catch (error) {
    throw new InputError(
      `Cannot write to the results folder ${resultsDir}: ${fileProblem(error)}. Choose another with --results-dir.`,
    );
  }
}
