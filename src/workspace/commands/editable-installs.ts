import { readFileSync } from "node:fs";
import { basename, delimiter, dirname, isAbsolute, join } from "node:path";
import { holds, pathsUnder, realPaths } from "./confine/paths.ts";

/** What `pip install -e` has added to a Python: folders to search, and single packages or modules. */
export function editablesIn(prefix: string): { folders: string[]; packages: string[] } {
  const files = pathsUnder(join(prefix, "lib"))
    .filter((folder) => basename(folder).startsWith("python"))
    .flatMap((python) => pathsUnder(join(python, "site-packages")));
  const found = (name: RegExp, path: RegExp): string[] =>
    realPaths(files.filter((file) => name.test(basename(file)))).flatMap(
      (file) => readFileSync(file, "utf8").match(path) ?? [],
    );
  return {
    folders: found(/\.pth$/, /^\/.*/gm),
    packages: found(/^__editable__.*\.py$/, /(?<='\w+': ')\/[^']+/g),
  };
}

/**
 * A Python outside the repo may have the repo installed, and would then import the user's code in place of the copy's.
 * This gives the `PYTHONPATH` that puts the copy first, or nothing where there is no such install.
 */
export function importingCopy(root: string, copy: string, program = ""): { PYTHONPATH?: string } {
  const bins = [dirname(program), ...(process.env.PATH ?? "").split(delimiter)].filter(isAbsolute);
  const installed = realPaths(bins.map(dirname))
    .filter((prefix) => !holds(root, prefix))
    .map(editablesIn)
    .flatMap(({ folders, packages }) => [...folders, ...packages.map(dirname)]);
  const own = realPaths(installed).filter((path) => holds(root, path));
  return own.length > 0
    ? { PYTHONPATH: own.map((path) => copy + path.slice(root.length)).join(delimiter) }
    : {};
}
