import { existsSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { loadRepo, repoFileOf } from "../../repo/load.ts";
import { type Repo, repoOf } from "../../repo/snapshot.ts";
import { holds, realPaths } from "../../workspace/commands/confine/paths.ts";

export function textIn(folder: string, path: string): string | undefined {
  // A program can leave a link to a file that it cannot read itself.
  const [real] = realPaths([join(folder, path)]);
  if (!real || !holds(folder, real) || !statSync(real).isFile()) return undefined;
  const file = repoFileOf(path, readFileSync(real));
  return typeof file === "string" ? undefined : file.text;
}

/**
 * Notes a folder's text files. Call the result after a program has worked there: it gives `repo` with the program's
 * changes, or `repo` itself if there were none.
 */
export function watchFolder(folder: string): (repo: Repo) => Repo {
  let before = loadRepo(folder, []).repo;
  return (repo) => {
    const after: Repo = realPaths([folder])[0] === folder ? loadRepo(folder, []).repo : new Map();
    const changed = [...after.values()].filter(({ path, text }) => before.get(path)?.text !== text);
    // A file that a new ignore rule hides is still there.
    const deleted = new Set([...before.keys()].filter((path) => !existsSync(join(folder, path))));
    before = after;
    if (changed.length === 0 && deleted.size === 0) return repo;
    return repoOf([...repo.values(), ...changed].filter(({ path }) => !deleted.has(path)));
  };
}
