import { posix } from "node:path";
import type { Repo, RepoFile } from "../../repo/snapshot.ts";
import { languageOf } from "../../repo/syntax.ts";
import { byIdentity } from "./memo.ts";

/** Finds the files that a path, a dotted module name or an import statement stands for. */

const withoutExtension = (path: string): string => path.replace(/\.\w+$/, "");

/** `pkg/util/__init__.py` and `pkg/util.py` are both the module `pkg/util`. */
const moduleOf = (path: string): string => withoutExtension(path).replace(/\/(__init__|index|mod)$/, "");

function groupByLastSegment(repo: Repo, keyOf: (path: string) => string | undefined): Map<string, Entry[]> {
  const groups = new Map<string, Entry[]>();
  for (const file of repo.values()) {
    const segments = keyOf(file.path)?.split("/");
    if (!segments) continue;
    const last = segments.at(-1) ?? "";
    const group = groups.get(last) ?? [];
    group.push({ file, segments });
    groups.set(last, group);
  }
  return groups;
}

interface Entry {
  readonly file: RepoFile;
  readonly segments: readonly string[];
}

const tablesOf = byIdentity((repo: Repo) => ({
  path: groupByLastSegment(repo, (path) => path),
  module: groupByLastSegment(repo, (path) => (languageOf(path) ? moduleOf(path) : undefined)),
  goPackage: groupByLastSegment(repo, (path) => (path.endsWith(".go") ? posix.dirname(path) : undefined)),
}));

type Table = keyof ReturnType<typeof tablesOf>;

/**
 * The files whose path ends as `segments` does, or the reverse: a traceback's path has more folders in
 * front than the repo's, and a module name often has fewer. Only the longest matches are kept.
 */
function endingIn(repo: Repo, table: Table, segments: readonly string[]): RepoFile[] {
  const matches = (tablesOf(repo)[table].get(segments.at(-1) ?? "") ?? []).flatMap((entry) => {
    const shorter = Math.min(segments.length, entry.segments.length);
    let shared = 1;
    while (shared < shorter && segments.at(-shared - 1) === entry.segments.at(-shared - 1)) shared++;
    // A root such as `src` or `lib` is gone from an installed package's paths.
    const isMatch = shared === shorter || (shared >= 2 && shared === entry.segments.length - 1);
    return isMatch ? [{ file: entry.file, shared }] : [];
  });
  const longest = matches.reduce((most, { shared }) => Math.max(most, shared), 0);
  return matches.filter(({ shared }) => shared === longest).map(({ file }) => file);
}

/** `a.b.C.d` may be a module, or something inside one. */
function moduleHolding(repo: Repo, segments: readonly string[], minSegments: number): RepoFile[] {
  for (let length = segments.length; length >= Math.max(minSegments, segments.length - 2); length--) {
    const files = endingIn(repo, "module", segments.slice(0, length));
    if (files.length > 0) return files;
  }
  return [];
}

export function filesAtPath(repo: Repo, path: string): RepoFile[] {
  const segments = path.split(/[\\/]+/).filter((segment) => segment !== "." && segment !== "");
  const exact = repo.get(segments.join("/"));
  return exact ? [exact] : endingIn(repo, "path", segments);
}

export const filesOfDottedName = (repo: Repo, name: string): RepoFile[] =>
  moduleHolding(repo, name.split("."), 2);

export function filesImportedBy(repo: Repo, importer: string, statement: string): RepoFile[] {
  const folder = posix.dirname(importer);
  const quoted = [...statement.matchAll(/["']([^"'\n]{1,300})["']/g)].map((match) => match[1] ?? "");
  switch (languageOf(importer)) {
    case "go":
      return quoted.flatMap((path) => endingIn(repo, "goPackage", path.split("/")));
    case "python":
      return pythonModules(statement, folder).flatMap((path) => nearest(repo, folder, path.split("/")));
    case "rust":
    case "java":
      return scopedPaths(statement).flatMap((segments) => nearest(repo, folder, segments));
    default:
      return quoted.flatMap((path) => {
        const full = path.startsWith(".") ? posix.join(folder, path) : path.replace(/^[@~#]\//, "");
        const module = languageOf(full) ? moduleOf(full) : full;
        return endingIn(repo, "module", module === "." ? ["index"] : module.split("/"));
      });
  }
}

/** Of several modules with one name, a neighbour of the importer is the likeliest. */
function nearest(repo: Repo, folder: string, segments: readonly string[]): RepoFile[] {
  const files = moduleHolding(repo, segments, 1);
  const neighbours = files.filter(({ path }) => posix.dirname(path) === folder);
  return neighbours.length > 0 ? neighbours : files.length <= 2 ? files : [];
}

function pythonModules(statement: string, folder: string): string[] {
  const [, dots = "", from = "", list = ""] = /^(?:from (\.*)([\w.]*) +)?import(.*)/s.exec(statement) ?? [];
  const base = dots === "" ? "" : posix.join(folder, "../".repeat(dots.length - 1));
  const names = list.replace(/#.*/g, "").split(",");
  return names.flatMap((item) => {
    const name = /[\w.*]+/.exec(item)?.[0];
    return name ? [posix.join(base, `${from}.${name}`.replace(/^\./, "").replaceAll(".", "/"))] : [];
  });
}

/** `use crate::a::{b, C};` gives a/b and a/C; `import x.y.Z;` gives x/y/Z. */
function scopedPaths(statement: string): string[][] {
  const [prefix = "", ...lists] = statement.split("{");
  const segmentsOf = (text: string): string[] =>
    (text.split(" as ")[0]?.match(/\w+/g) ?? []).filter(
      (word) => !/^(pub|use|import|static|crate|self|super)$/.test(word),
    );
  return lists
    .join(",")
    .split(",")
    .map((item) => [...segmentsOf(prefix), ...segmentsOf(item)]);
}
