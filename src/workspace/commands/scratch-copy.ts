import {
  chmodSync,
  constants,
  copyFileSync,
  type Dirent,
  existsSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  realpathSync,
  rmSync,
  type Stats,
  statSync,
  symlinkSync,
  utimesSync,
  writeFileSync,
} from "node:fs";
import { basename, dirname, isAbsolute, join, relative, resolve, sep } from "node:path";
import { setImmediate } from "node:timers/promises";
import { encodeText } from "../../core/file-text.ts";
import { reasonByName } from "../../repo/leave-out.ts";
import type { RepoFile } from "../../repo/snapshot.ts";

export interface Scratch {
  /** Both are real paths. */
  readonly root: string;
  readonly copy: string;
  readonly excluded: ReadonlySet<string>;
  /** Points every mention of the user's folder at the copy. */
  relocate(text: string): string;
}

interface Place {
  readonly inPackages: boolean;
  readonly holdsLaunchers: boolean;
}

const VERSION_CONTROL = new Set([".git", ".hg", ".svn"]);
/** In these, a `.pem` is a package's certificate bundle or fixture, not the user's key. */
const PACKAGE_FOLDERS = new Set(["node_modules", "site-packages"]);
const SECRET_FOLDERS = new Set([".ssh", ".aws", ".gnupg"]);
const TEMPLATE_FILE = /\.(example|sample|template)$/i;
const EDITABLE_INSTALL = /\.(pth|egg-link)$|^__editable__.*\.py$/;
const MAX_RELOCATED_BYTES = 2 ** 20;
const SLICE_MS = 20;

function isWithin(folder: string, path: string): boolean {
  const way = relative(folder, path);
  return way !== ".." && !way.startsWith(`..${sep}`) && !isAbsolute(way);
}

/** The real path, also of something that does not exist yet. */
export function realPathOf(path: string): string {
  try {
    return realpathSync.native(path);
  } catch {
    return dirname(path) === path ? path : join(realPathOf(dirname(path)), basename(path));
  }
}

/**
 * Files are cloned where the file system can, else copied. Hard links would be cheaper, but a write to one
 * changes the original. Synchronous calls are several times faster here, so they run in slices.
 */
export async function copyPaths(
  scratch: Scratch,
  paths: readonly string[],
  signal: AbortSignal,
  skips: (source: string) => boolean = () => false,
): Promise<void> {
  let sliceEnd = performance.now() + SLICE_MS;

  async function copyEntry(
    source: string,
    target: string,
    kind: Dirent | Stats,
    place: Place,
  ): Promise<void> {
    if (performance.now() > sliceEnd) {
      await setImmediate();
      signal.throwIfAborted();
      sliceEnd = performance.now() + SLICE_MS;
    }
    const name = basename(source);
    if (VERSION_CONTROL.has(name) || scratch.excluded.has(source) || skips(source)) return;
    if (!place.inPackages && isLeftOut(name, kind.isDirectory())) return;
    try {
      if (kind.isDirectory()) await copyFolder(source, target, place.inPackages || PACKAGE_FOLDERS.has(name));
      else if (kind.isSymbolicLink()) copyLink(source, target, scratch);
      else if (kind.isFile())
        copyFile(source, target, place.holdsLaunchers || EDITABLE_INSTALL.test(name), scratch);
    } catch (error) {
      // The user's tests could not read it either.
      if (!["ENOENT", "EACCES"].includes((error as NodeJS.ErrnoException).code ?? "")) throw error;
    }
  }

  async function copyFolder(from: string, to: string, inPackages: boolean): Promise<void> {
    mkdirSync(to, { recursive: true });
    const holdsLaunchers = basename(from) === ".bin" || existsSync(join(from, "..", "pyvenv.cfg"));
    for (const entry of readdirSync(from, { withFileTypes: true }))
      await copyEntry(join(from, entry.name), join(to, entry.name), entry, { inPackages, holdsLaunchers });
  }

  for (const path of paths) {
    const [source, target] = [join(scratch.root, path), join(scratch.copy, path)];
    const stats = lstatSync(source, { throwIfNoEntry: false });
    if (path === ".") await copyFolder(source, target, false);
    else if (stats) {
      mkdirSync(dirname(target), { recursive: true });
      await copyEntry(source, target, stats, { inPackages: false, holdsLaunchers: false });
    }
  }
}

function isLeftOut(name: string, isFolder: boolean): boolean {
  // Python takes cached bytecode for current if an edit keeps the file's size and falls in the same second.
  if (isFolder) return SECRET_FOLDERS.has(name) || name === "__pycache__";
  return reasonByName(name) === "secret" && !TEMPLATE_FILE.test(name);
}

function copyFile(source: string, target: string, mayNameRoot: boolean, scratch: Scratch): void {
  const stats = lstatSync(source);
  copyFileSync(source, target, constants.COPYFILE_FICLONE);
  // Launchers and editable installs hold absolute paths, through which tests would import the unedited code.
  if (mayNameRoot && stats.size <= MAX_RELOCATED_BYTES) {
    const text = readFileSync(target, "utf8");
    const relocated = scratch.relocate(text);
    if (relocated !== text && !text.includes("\0")) replaceFile(target, relocated);
  }
  // Build tools tell by these what is up to date.
  utimesSync(target, stats.atimeMs / 1000, stats.mtimeMs / 1000);
}

function copyLink(source: string, target: string, { root, copy }: Scratch): void {
  const destination = realPathOf(resolve(dirname(source), readlinkSync(source)));
  const inside = isWithin(root, destination);
  // A link to a folder above the repo would be a way back into it.
  if (!inside && isWithin(destination, root)) return;
  const moved = inside ? join(copy, relative(root, destination)) : destination;
  if (process.platform !== "win32") {
    symlinkSync(inside ? relative(dirname(target), moved) || "." : moved, target);
    return;
  }
  // Windows allows other kinds of link only with special rights.
  if (statSync(destination).isDirectory()) symlinkSync(moved, target, "junction");
  else copyFileSync(destination, target);
}

/** Never writes through a link, and keeps a script executable. */
function replaceFile(path: string, content: string | Uint8Array): void {
  const old = lstatSync(path, { throwIfNoEntry: false });
  rmSync(path, { force: true });
  writeFileSync(path, content, { flag: "wx", mode: old?.isFile() ? old.mode | 0o200 : 0o666 });
}

export function pathInCopy(copy: string, inRepo: string): string {
  const path = resolve(copy, inRepo);
  if (!isWithin(copy, realPathOf(dirname(path)))) throw new Error("it leads out of the repo");
  return path;
}

export function writeEdit(copy: string, file: RepoFile): void {
  const path = pathInCopy(copy, file.path);
  mkdirSync(dirname(path), { recursive: true });
  replaceFile(path, encodeText(file.text, file.format));
}

export function removeScratch(folder: string): void {
  const remove = (): void => rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
  try {
    remove();
  } catch {
    try {
      makeWritable(folder);
      remove();
    } catch {
      // Files that a container made as root, say. Leftovers in the temporary folder do not undo a result.
    }
  }
}

function makeWritable(folder: string): void {
  chmodSync(folder, 0o700);
  for (const entry of readdirSync(folder, { withFileTypes: true })) {
    if (entry.isDirectory()) makeWritable(join(folder, entry.name));
  }
}
