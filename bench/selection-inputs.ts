import { spawnSync } from "node:child_process";
import { existsSync, mkdirSync, mkdtempSync, renameSync, rmSync } from "node:fs";
import { tmpdir, userInfo } from "node:os";
import { join } from "node:path";

const DJANGO = "Django==2.2.14";
const REPOMIX = "repomix@1.4.2";

export type Located = { readonly path: string } | { readonly skipped: string };

/** Installs once into a temp cache. A folder gets its final name only when the install has succeeded. */
export function cached(name: string, alternatives: readonly string[][]): string | undefined {
  const cache = join(tmpdir(), `token-bench-cache-${userInfo().username}`);
  const folder = join(cache, name.replace(/\W+/g, "-"));
  if (existsSync(folder)) return folder;
  mkdirSync(cache, { recursive: true, mode: 0o700 });
  const partial = mkdtempSync(`${folder}-`);
  // npm is a batch file on Windows, which only a shell starts.
  const options = {
    cwd: partial,
    stdio: "ignore",
    timeout: 300_000,
    shell: process.platform === "win32",
  } as const;
  const isInstalled = alternatives.some(
    ([command = "", ...args]) => spawnSync(command, args, options).status === 0,
  );
  if (isInstalled) renameSync(partial, folder);
  else rmSync(partial, { recursive: true, force: true });
  return isInstalled ? folder : undefined;
}

/** A folder that holds the `django/` package. */
export function findDjango(): Located {
  const install = ["-m", "pip", "install", "--no-deps", "--no-compile", "--target"];
  const path =
    process.env.TOKEN_BENCH_DJANGO ||
    cached(
      DJANGO,
      ["python3", "python"].map((python) => [python, ...install, ".", DJANGO]),
    );
  if (path && existsSync(join(path, "django"))) return { path };
  return {
    skipped: `it needs pip, or TOKEN_BENCH_DJANGO set to a folder that holds the django/ package of ${DJANGO}`,
  };
}

export function findRepomix(): Located {
  const folder = cached(REPOMIX, [["npm", "install", "--ignore-scripts", "--prefix", ".", REPOMIX]]);
  return folder
    ? { path: join(folder, "node_modules/repomix/bin/repomix.cjs") }
    : { skipped: `npm could not install ${REPOMIX}` };
}
