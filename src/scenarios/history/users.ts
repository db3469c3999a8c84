import { posix } from "node:path";
import type { Repo, RepoFile } from "../../repo/snapshot.ts";
import { isCode, isNamedTest } from "./file-roles.ts";

// Who uses a file is told from names alone, in any language. A test that is taken in by mistake costs only time.

/** An import statement, or a quoted word or path. */
const REFERENCE =
  /^[ \t]*(?:from \S+ import \([^)]*|(?:from|import|use|using) .*)|(?<=["'`])[\w@~#./[\]()-]+(?=["'`:])/gm;
const STANDS_FOR_FOLDER = /(^|\/)(__init__\.py|index\.\w+|mod\.rs)$|\.go$/;

const referenced = new WeakMap<RepoFile, ReadonlySet<string>>();

function namesIn(file: RepoFile): ReadonlySet<string> {
  const names =
    referenced.get(file) ??
    new Set(
      (file.text.match(REFERENCE) ?? []).flatMap(
        (text) => text.replace(/^[./]+$/, "index").match(/[\w-]+/g) ?? [],
      ),
    );
  referenced.set(file, names);
  return names;
}

function namesOf(path: string, repo: Repo): string[] {
  const folders = path.split("/").slice(0, -1);
  const stem = /[\w-]+/.exec(posix.basename(path))?.[0] ?? "";
  // Data is often found by listing its folder.
  if (!isCode(path)) return [stem, ...folders.filter((folder) => !/^(tests?|src)$/.test(folder))];
  if (!STANDS_FOR_FOLDER.test(path)) return [stem];
  const manifest = repo.get(path.endsWith(".go") ? "go.mod" : "package.json")?.text ?? "";
  const project = /^(?:module |\s*"name": *")(?:\S*?\/)??([\w-]+)(?:\/v\d+)?(?:"|$)/m.exec(manifest)?.[1];
  const isTop = folders.every((folder) => /^(src|lib)$/.test(folder));
  return [...folders.slice(-1), ...(isTop && project ? [project] : []), ...(stem === "index" ? [stem] : [])];
}

/** Uses that need no import. */
function isBeside(user: string, used: string): boolean {
  const folder = posix.dirname(used);
  if (used.endsWith(".go")) return user.endsWith(".go") && posix.dirname(user) === folder;
  if (used.endsWith(".snap")) return posix.basename(used) === `${posix.basename(user)}.snap`;
  return posix.basename(used) === "conftest.py" && (folder === "." || user.startsWith(`${folder}/`));
}

/** The test files that use these files, in rings: first those that do so directly, then by way of one other file, and so on. */
export function testsUsing(paths: readonly string[], repo: Repo): string[][] {
  const rings: string[][] = [];
  let left = [...repo.values()].filter(({ path }) => isCode(path) && !paths.includes(path));
  for (let used = paths; used.length > 0; ) {
    const names = [...new Set(used.flatMap((path) => namesOf(path, repo)))];
    const users = new Set(
      left.filter(
        (file) =>
          names.some((name) => namesIn(file).has(name)) || used.some((path) => isBeside(file.path, path)),
      ),
    );
    left = left.filter((file) => !users.has(file));
    const found = [...users].map(({ path }) => path);
    rings.push(found.filter(isNamedTest));
    used = found.filter((path) => !isNamedTest(path));
  }
  return rings.filter((ring) => ring.length > 0);
}
