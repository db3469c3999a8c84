import { type Dirent, existsSync, readdirSync, realpathSync, statSync } from "node:fs";
import { isAbsolute, join, relative, sep } from "node:path";
import { AS_GIT_IGNORES, isIgnored } from "./ignore-rules.ts";
import { type Reason, reasonByName } from "./leave-out.ts";
import { isNotebook } from "./notebook.ts";

export const MAX_FILE_BYTES = 2 ** 20;
/** Most of a notebook is outputs, which do not count. */
const MAX_NOTEBOOK_BYTES = 32 * 2 ** 20;

/** A file worth reading, or a file or folder that is left out. */
export type Found =
  | { readonly path: string; readonly bytes: number }
  | { readonly path: string; readonly linksTo: string }
  | { readonly path: string; readonly reason: Reason };

const NEVER_SOURCE = new Set([".git", ".hg", ".svn", "node_modules", "__pycache__"]);

/** Lists a folder without reading its files. `root` and `exclude` are real paths, with no links in them. */
export function* walk(
  root: string,
  exclude: ReadonlySet<string>,
  { rulesAround, rulesInside } = AS_GIT_IGNORES,
): Generator<Found> {
  const folders = [{ base: "", inherited: rulesAround(root) }];
  for (const { base, inherited } of folders) {
    let entries: Dirent[];
    try {
      entries = readdirSync(join(root, base), { withFileTypes: true });
    } catch (error) {
      if (base === "") throw error;
      yield { path: base.slice(0, -1), reason: "unreadable" };
      continue;
    }
    const holdsResults = entries.some((entry) => isResults(join(root, base), entry));
    if (holdsResults && base !== "") {
      yield { path: base.slice(0, -1), reason: "benchmark results" };
      continue;
    }
    const rules = rulesInside(join(root, base.slice(0, -1)), inherited);
    for (const entry of entries) {
      const path = base + entry.name;
      const isFolder = entry.isDirectory();
      if (exclude.has(join(root, path))) yield { path, reason: "excluded" };
      else if (NEVER_SOURCE.has(entry.name) || isIgnored(rules, join(root, path), isFolder)) {
        yield { path, reason: "ignored" };
      } else if (holdsResults && RESULT_NAMES.test(entry.name)) yield { path, reason: "benchmark results" };
      else if (isFolder && entry.name.startsWith(".env")) yield { path, reason: "secret" };
      else if (isFolder) folders.push({ base: `${path}/`, inherited: rules });
      else yield inspect(root, path, entry);
    }
  }
}

/** What a run writes. It matters where the repo's own root was used as the results folder. */
const RESULT_NAMES = /^(runs|results\.json|results(_steps)?\.csv|report\.html)$/;

function isResults(folder: string, entry: Dirent): boolean {
  if (entry.name === "journal.jsonl") return true;
  if (entry.name !== "runs" || !entry.isDirectory()) return false;
  try {
    const runs = join(folder, "runs");
    return readdirSync(runs).some((run) => existsSync(join(runs, run, "journal.jsonl")));
  } catch {
    return false;
  }
}

function inspect(root: string, path: string, entry: Dirent): Found {
  const reason = reasonByName(path);
  if (reason) return { path, reason };
  try {
    if (entry.isSymbolicLink()) return followLink(root, path);
    if (!entry.isFile()) return { path, reason: "special file" };
    const bytes = statSync(join(root, path)).size;
    return bytes > (isNotebook(path) ? MAX_NOTEBOOK_BYTES : MAX_FILE_BYTES)
      ? { path, reason: "too large" }
      : { path, bytes };
  } catch (error) {
    return { path, reason: (error as NodeJS.ErrnoException).code === "ELOOP" ? "link loop" : "unreadable" };
  }
}

/** A link to a folder in the repo is not entered: that folder's files are there under their own paths. */
function followLink(root: string, path: string): Found {
  const target = realpathSync.native(join(root, path));
  const inside = relative(root, target);
  if (inside.split(sep)[0] === ".." || isAbsolute(inside)) return { path, reason: "link outside" };
  const linksTo = inside.split(sep).join("/");
  if (!statSync(target).isDirectory()) return { path, linksTo };
  return { path, reason: linksTo === "" || path.startsWith(`${linksTo}/`) ? "link loop" : "folder link" };
}
