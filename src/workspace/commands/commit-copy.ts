import { existsSync, lstatSync, mkdirSync, readdirSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { basename, dirname, join, relative } from "node:path";
import { isAgentFile } from "../../repo/agent-files.ts";
import { type Git, MODES, type Tree } from "../git.ts";
import { copyPaths, pathInCopy, type Scratch } from "./scratch-copy.ts";

/** Files from history, to stand in a copy in place of those that the user has checked out. */
export interface CommitFiles {
  readonly git: Git;
  readonly tree: Tree;
  /** Whether one of the user's untracked files gives the answer away. */
  readonly holdsFix?: (source: string, isInstalled: boolean) => boolean;
}

const PACKAGE_FOLDER = /^(node_modules|vendor|bower_components|\.yarn|\.bundle|__pypackages__)$|\.egg-info$/;
/** Such as a version file or a compiled extension, without which a package does not load. */
const GENERATED_CODE = /\.(py|[cm]?[jt]s|go|rb|rs|java|php|h|so|pyd|dylib|node)$/;
const BUILD_CACHE = /^\.(cache|vite|vitest|tmp)$/;

/**
 * What tests need and git does not hold. Other untracked files stay out: build output, caches and backups were made
 * from today's code, so they hold every fix.
 */
function dependencyPaths({ git, tree }: CommitFiles): { folders: string[]; files: string[] } {
  const untracked = (...flags: string[]): string[] =>
    git.list("ls-files", "-z", "--others", "--directory", ...flags).filter((path) => !isAgentFile(path));
  const packages = untracked()
    .map((path) => path.replace(/\/$/, ""))
    .filter((path) => PACKAGE_FOLDER.test(basename(path)) || existsSync(join(git.root, path, "pyvenv.cfg")));
  const submodules = [...tree].filter(([, { mode }]) => mode === MODES.submodule).map(([path]) => path);
  return {
    folders: [...packages, ...submodules],
    files: untracked("--ignored", "--exclude-standard").filter((path) => GENERATED_CODE.test(path)),
  };
}

/** Adds the packages of a workspace's shared `node_modules` to those that the copy has. */
export function addPackages(scratch: Scratch, signal: AbortSignal): Promise<void> {
  return copyPaths(scratch, ["node_modules"], signal, (source) => {
    const target = join(scratch.copy, relative(scratch.root, source));
    const isThere = lstatSync(target, { throwIfNoEntry: false });
    const isTaken = isThere && (!isThere.isDirectory() || existsSync(join(target, "package.json")));
    return isTaken || BUILD_CACHE.test(basename(source));
  });
}

/** Gives a function that makes the copy hold just a commit's files and the dependencies. It writes only what differs. */
export function commitLayer(scratch: Scratch, signal: AbortSignal): (files: CommitFiles) => Promise<void> {
  let dependencies: Set<string> | undefined;
  const written = new Map<string, string>();
  const stampOf = (path: string, tree: Tree): string => {
    const { ctimeMs, ino, size } = lstatSync(join(scratch.copy, path));
    return [tree.get(path)?.id, tree.get(path)?.mode, ctimeMs, ino, size].join();
  };

  async function copyDependencies(files: CommitFiles): Promise<Set<string>> {
    const { folders, files: generated } = dependencyPaths(files);
    const { holdsFix = () => false } = files;
    mkdirSync(scratch.copy, { recursive: true });
    await copyPaths(
      scratch,
      folders,
      signal,
      (from) => BUILD_CACHE.test(basename(from)) || holdsFix(from, true),
    );
    await copyPaths(scratch, generated, signal, (from) => holdsFix(from, false));
    return new Set([...folders, ...generated]);
  }

  /** Removes all that is neither a dependency nor as the tree wants it, and gives the paths that are left. */
  function prune(folder: string, tree: Tree): string[] {
    return readdirSync(join(scratch.copy, folder), { withFileTypes: true }).flatMap((entry) => {
      const path = folder + entry.name;
      const isWanted = dependencies?.has(path) && (entry.isDirectory() || !tree.has(path));
      if (isWanted) return [path];
      const left = entry.isDirectory()
        ? prune(`${path}/`, tree)
        : [path].filter(() => written.get(path) === stampOf(path, tree));
      if (left.length === 0) rmSync(join(scratch.copy, path), { recursive: true, force: true });
      return left;
    });
  }

  return async (files) => {
    const { git, tree } = files;
    dependencies ??= await copyDependencies(files);
    const left = new Set(prune("", tree));
    const missing = [...tree].filter(([path, { mode }]) => !left.has(path) && mode !== MODES.submodule);
    const contents = git.read(missing.map(([, entry]) => entry));
    for (const [index, [path, { mode }]] of missing.entries()) {
      const [target, content] = [pathInCopy(scratch.copy, path), contents[index] as Buffer];
      mkdirSync(dirname(target), { recursive: true });
      rmSync(target, { force: true });
      if (mode === MODES.link && process.platform !== "win32")
        symlinkSync(scratch.relocate(content.toString()), target);
      else writeFileSync(target, content, { mode: mode === MODES.program ? 0o777 : 0o666 });
      written.set(path, stampOf(path, tree));
    }
  };
}
