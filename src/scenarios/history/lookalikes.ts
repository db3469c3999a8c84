import { posix } from "node:path";
import type { Repo, RepoFile } from "../../repo/snapshot.ts";
import { isCode, isNamedTest, isProse, isTestFile, mayBeSource } from "./file-roles.ts";

// A project may have a package called spec or test, or a module called openapi_spec.py. Its place in the source tells.

/** Code that may use tests without being part of the product. */
const TOOLING =
  /^(scripts?|tools?|bench\w*|examples?)\/|\.(sh|bash)$|\.conf(ig)?\.\w+$|(^|[/._-]|run)tests?([._-][^/]*)$|(^|\/)(setup|noxfile)\.py$/i;
const DECLARES_TESTS = /\b(def test|(describe|it|test)\(|@Test\b|TestCase\b)/;
const QUOTED_PATH = /["'`](?:[@~]\/)?([\w.-]*\/[\w./-]+)["'`]/g;
const DOTTED_IMPORT = /^[ \t]*(?:from (\.*)([\w.]*) import (\([^)]*|.*)|import ([\w.]+))/gm;

const imports = new WeakMap<RepoFile, readonly string[]>();

/** What a file loads, as paths with no ending. One that starts with a slash is from the repo's top. */
function importsOf(file: RepoFile): readonly string[] {
  const beside = (path: string): string => posix.join("/", posix.dirname(file.path), path);
  const found =
    imports.get(file) ??
    [
      ...[...file.text.matchAll(QUOTED_PATH)].map(([, path = ""]) => (path[0] === "." ? beside(path) : path)),
      ...[...file.text.matchAll(DOTTED_IMPORT)].flatMap(([, dots, from, names = "", plain]) => {
        const parts = (from ?? plain ?? "").split(".").filter(Boolean);
        const packages = parts.map((_, depth) => parts.slice(0, depth + 1));
        const paths = [...packages, ...(names.match(/\w+/g) ?? []).map((name) => [...parts, name])];
        return paths.map((path) =>
          dots ? beside("../".repeat(dots.length - 1) + path.join("/")) : path.join("/"),
        );
      }),
    ].map((path) => path.replace(/\.\w+$/, ""));
  imports.set(file, found);
  return found;
}

/** The ways in which `importsOf` can name a file. A bare name could be anyone's, so it must start at a source root. */
function spellingsOf(path: string): string[] {
  const module = path.replace(/\.\w+$/, "");
  return [module, module.replace(/\/(index|__init__)$/, "")].flatMap((name) => {
    const parts = name.split("/");
    const endings = parts.slice(0, -1).map((_, at) => parts.slice(at).join("/"));
    return [`/${name}`, name.replace(/^(src|lib)\//, ""), ...endings];
  });
}

/** A folder inside the source, with no test in it. */
function isSourceFolder(folder: string, repo: Repo): boolean {
  const isInSource =
    /(^|\/)(src|lib|app)\/(.*\/)?specs?\/$/.test(folder) || repo.has(posix.join(folder, "../__init__.py"));
  return isInSource && ![...repo.keys()].some((path) => path.startsWith(folder) && isNamedTest(path));
}

/** The files that look like tests by their paths, but lie in the project's source or are loaded by it. */
export function sourceAmongTests(repo: Repo): Set<string> {
  const doubtful = [...repo.values()].filter(
    ({ path, text }) => mayBeSource(path) && !(isNamedTest(path) && DECLARES_TESTS.test(text)),
  );
  if (doubtful.length === 0) return new Set();
  const folderOf = (path: string): string => /^.*?\/(test|specs?)\//.exec(path)?.[0] ?? "";
  const folders = [...new Set(doubtful.map(({ path }) => folderOf(path)))].filter(
    (folder) => folder && isSourceFolder(folder, repo),
  );
  const bySpelling = new Map<string, RepoFile[]>();
  for (const file of doubtful)
    for (const name of spellingsOf(file.path)) bySpelling.set(name, [...(bySpelling.get(name) ?? []), file]);

  const source = new Set([
    ...[...repo.values()].filter(
      ({ path }) => isCode(path) && !isTestFile(path) && !isProse(path) && !TOOLING.test(path),
    ),
    ...doubtful.filter(({ path }) => folders.includes(folderOf(path))),
  ]);
  for (const file of source)
    for (const name of importsOf(file)) for (const loaded of bySpelling.get(name) ?? []) source.add(loaded);
  return new Set(doubtful.filter((file) => source.has(file)).map(({ path }) => path));
}
