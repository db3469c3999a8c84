import { readFileSync, realpathSync, statSync } from "node:fs";
import { join } from "node:path";
import { fileProblem, InputError } from "../core/errors.ts";
import { decodeText } from "../core/file-text.ts";
import { plural } from "../core/text.ts";
import { isAgentFile } from "./agent-files.ts";
import type { Ignoring } from "./ignore-rules.ts";
import { type Reason, reasonByContent } from "./leave-out.ts";
import { isNotebook, withoutOutputs } from "./notebook.ts";
import type { Secrets } from "./secrets.ts";
import { type Repo, type RepoFile, repoOf, withFiles } from "./snapshot.ts";
import { type Found, MAX_FILE_BYTES, walk } from "./walk.ts";

const MAX_FILES = 50_000;
const MAX_TOTAL_BYTES = 256 * 2 ** 20;

/** A folder that is left out whole is one entry. */
export interface LeftOut {
  readonly path: string;
  readonly reason: string;
}

/** Reads a folder's text files into memory. `exclude` holds absolute paths of files or folders. */
export function loadRepo(
  root: string,
  exclude: readonly string[],
  ignoring?: Ignoring,
  fileOf = repoFileOf,
): { repo: Repo; leftOut: readonly LeftOut[] } {
  const found = listWithinLimits(root, exclude, ignoring);
  const outcomes = new Map<string, RepoFile | Reason>();
  for (const item of found) {
    if ("reason" in item) outcomes.set(item.path, item.reason);
    else if ("bytes" in item) outcomes.set(item.path, readRepoFile(root, item.path, fileOf));
  }
  // A link shares its target's fate, so that it cannot bring in a secret under a harmless name.
  for (const item of found) {
    if (!("linksTo" in item)) continue;
    const target = outcomes.get(item.linksTo) ?? "ignored";
    outcomes.set(item.path, typeof target === "string" ? target : { ...target, path: item.path });
  }
  const leftOut = [...outcomes]
    .flatMap(([path, reason]) => (typeof reason === "string" ? [{ path, reason }] : []))
    .sort((a, b) => (a.path < b.path ? -1 : 1));
  return { repo: repoOf([...outcomes.values()].filter((outcome) => typeof outcome !== "string")), leftOut };
}

/** A folder as a model may see it: with its secrets masked, and with the files that the user has let in. */
export function loadMasked(
  root: string,
  exclude: readonly string[],
  secrets: Secrets,
): { repo: Repo; leftOut: readonly LeftOut[] } {
  const { repo, leftOut } = loadRepo(root, exclude);
  const read = (isWanted: (each: LeftOut) => boolean): RepoFile[] =>
    leftOut
      .filter(isWanted)
      .map(({ path }) => readRepoFile(root, path, (_, bytes) => repoFileOf(path, bytes, true)))
      .filter((file) => typeof file !== "string");
  const letIn = read(({ path, reason }) => reason === "secret" && secrets.isLetIn(path));
  // A program's copy has the agent settings that git ignores, so it may quote their logins.
  secrets.hideIn(repoOf(read(({ path, reason }) => reason === "ignored" && isAgentFile(path))));
  const all = letIn.length > 0 ? withFiles(repo, letIn) : repo;
  return { repo: secrets.hideIn(all), leftOut: leftOut.filter(({ path }) => !all.has(path)) };
}

export const secretPathsIn = (leftOut: readonly LeftOut[]): string[] =>
  leftOut.filter(({ reason }) => reason === "secret").map(({ path }) => path);

function listWithinLimits(root: string, exclude: readonly string[], ignoring?: Ignoring): Found[] {
  const refuse = (cause: string): InputError => new InputError(`Cannot read the repo ${root}: ${cause}`);
  const tooBig = (limit: string): InputError =>
    refuse(`it is over the limit of ${limit}. Give a subfolder, or list what is not source in .gitignore.`);
  const found: Found[] = [];
  let files = 0;
  let totalBytes = 0;
  try {
    if (!statSync(root).isDirectory()) throw refuse("it is not a folder. Give the project's folder.");
    for (const item of walk(
      realpathSync.native(root),
      new Set(exclude.flatMap(realPathIfPresent)),
      ignoring,
    )) {
      found.push(item);
      if (!("reason" in item) && ++files > MAX_FILES) throw tooBig(plural(MAX_FILES, "file"));
      if ("bytes" in item) totalBytes += item.bytes;
      if (totalBytes > MAX_TOTAL_BYTES) throw tooBig(`${MAX_TOTAL_BYTES / 2 ** 20} MB of text`);
    }
  } catch (error) {
    throw error instanceof InputError ? error : refuse(`${fileProblem(error)}. Check the path.`);
  }
  return found;
}

function realPathIfPresent(path: string): string[] {
  try {
    return [realpathSync.native(path)];
  } catch {
    return [];
  }
}

function readRepoFile(root: string, path: string, fileOf: typeof repoFileOf): RepoFile | Reason {
  let bytes: Buffer;
  try {
    bytes = readFileSync(join(root, path));
  } catch {
    return "unreadable";
  }
  return fileOf(path, bytes);
}

/** A file as a snapshot holds it, or why its content keeps it out. */
export function repoFileOf(path: string, bytes: Uint8Array, isLetIn = false): RepoFile | Reason {
  const decoded = decodeText(bytes);
  if (!decoded) return "binary";
  const file = isNotebook(path) ? withoutOutputs({ path, ...decoded }) : { path, ...decoded };
  return file.text.length > MAX_FILE_BYTES
    ? "too large"
    : (reasonByContent(path, file.text, isLetIn) ?? file);
}

/** How many paths were left out for each reason, commonest first. */
export function countByReason(leftOut: readonly LeftOut[]): [reason: string, count: number][] {
  const counts = new Map<string, number>();
  for (const { reason } of leftOut) counts.set(reason, (counts.get(reason) ?? 0) + 1);
  return [...counts].sort(([a, countA], [b, countB]) => countB - countA || (a < b ? -1 : 1));
}

export function describeLeftOut(leftOut: readonly LeftOut[]): string | undefined {
  if (leftOut.length === 0) return undefined;
  const counts = countByReason(leftOut).map(
    ([reason, count]) => `${count.toLocaleString("en-US")} ${reason}`,
  );
  return `Left out ${plural(leftOut.length, "path")}: ${counts.join(", ")}.`;
}
