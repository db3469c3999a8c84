import { closeSync, existsSync, openSync, readSync, realpathSync, statSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { editablesIn } from "../editable-installs.ts";
import { entriesOf, isExecutable, pathsUnder, realPaths, upFrom } from "./paths.ts";
import { homeFolders } from "./private.ts";

// Which files a program needs in order to run, judged by how it is installed.

/** The folder around a `bin` can be anything, such as ~/.local or ~/.cargo, so only these parts of it count. */
const PREFIX_PARTS = ["bin", "lib", "lib64", "libexec", "include"];
/** The same for the folder around the `shims` of pyenv and its kin. */
const MANAGER_PARTS = [...PREFIX_PARTS, "shims", "plugins", "pyenv.d", "rbenv.d", "installs", "version"];
/** A folder with one of these is a toolchain and nothing else: a virtual or conda environment, Go, or a JDK. */
const TOOLCHAIN_MARKS = ["pyvenv.cfg", "conda-meta", "pkg/tool", "lib/modules"];
/** Where an install keeps the logins of its registry. */
const CREDENTIALS = [".env", ".git", ".npmrc", ".condarc", ".netrc", ".pypirc", "pip.conf", "etc/npmrc"];

const SOURCE_FILE = /\.([cm]?[jt]s|py|rb|jar)$/;
const MAX_SCRIPT_BYTES = 16_384;

function startOf(path: string): string {
  try {
    if (!statSync(path).isFile()) return "";
    const [file, bytes] = [openSync(path, "r"), Buffer.alloc(MAX_SCRIPT_BYTES)];
    const length = readSync(file, bytes);
    closeSync(file);
    return bytes.toString("utf8", 0, length);
  } catch {
    return "";
  }
}

const isHome = (folder: string): boolean => realPaths(homeFolders()).includes(folder);

const outermostPackages = (path: string): string | undefined =>
  upFrom(path).findLast((folder) => basename(folder) === "node_modules");

/** The Python that a virtual environment was made from. */
function baseOf(environment: string): string[] {
  const [, bin] = /^home *= *(\/.*?)\s*$/m.exec(startOf(join(environment, "pyvenv.cfg"))) ?? [];
  const python = join(environment, "bin/python");
  const others = realPaths([bin ?? "", ...realPaths([python]).map(dirname)]);
  return [python, bin ?? "", ...others.flatMap(partsAround)];
}

function editableSources(environment: string): string[] {
  const { folders, packages } = editablesIn(environment);
  return [...folders, ...packages.flatMap((path) => [path, `${path}.py`])];
}

function partsAround(bin: string): string[] {
  const prefix = dirname(bin);
  if (isHome(prefix) || !/^(s?bin|shims|condabin|libexec)$/.test(basename(bin))) return [];
  if (TOOLCHAIN_MARKS.some((mark) => existsSync(join(prefix, mark)))) return [prefix];
  const isManager = existsSync(join(prefix, "shims"));
  const parts = isManager ? [...MANAGER_PARTS, "versions"] : PREFIX_PARTS;
  return parts.map((part) => join(prefix, part));
}

/** What the programs in a folder need besides themselves. */
export function installAround(bin: string): string[] {
  const packages = outermostPackages(bin);
  if (packages) return [packages];
  const prefix = dirname(bin);
  const isEnvironment = basename(bin) === "bin" && existsSync(join(prefix, "pyvenv.cfg"));
  return [...partsAround(bin), ...(isEnvironment ? [...baseOf(prefix), ...editableSources(prefix)] : [])];
}

/** A launcher's interpreter, and the programs that it names. Any other path in it may be anything, and stays hidden. */
function startedBy(script: string): string[] {
  if (!script.startsWith("#!")) return [];
  const paths = script.match(/(?<=")\/[^"\n]+(?=")|(?<=')\/[^'\n]+(?=')|(?<=[\s!=])\/[^\s"';]+/g) ?? [];
  const isProgram = (path: string): boolean =>
    ["#!", "\x7fELF"].some((mark) => startOf(path).startsWith(mark));
  const execLines = script.match(/^\s*exec .*/gm)?.join() ?? "";
  return [...new Set(paths)].filter(
    (path) => isProgram(path) || (SOURCE_FILE.test(path) && execLines.includes(path)),
  );
}

/** A file that a command names, and its install if it is a program. */
export function installOf(path: string, seen = new Set<string>()): string[] {
  if (seen.has(path) || !existsSync(path)) return [];
  seen.add(path);
  const real = realpathSync(path);
  const start = startOf(real);
  const isJavaScript = /\.[cm]?[jt]s$/.test(real) || /^#!.*\bnode\b/.test(start);
  const ownPackage = isJavaScript && upFrom(real).find((folder) => existsSync(join(folder, "package.json")));
  return [
    path,
    ...realPaths([dirname(path), dirname(real)]).flatMap(installAround),
    ...(ownPackage ? [ownPackage] : []),
    ...startedBy(start).flatMap((program) => installOf(program, seen)),
  ];
}

/** A folder on PATH, with the installs of the programs that it links to. */
export function installsIn(bin: string): string[] {
  const links = entriesOf(bin)
    .flatMap((entry) => (entry.isSymbolicLink() ? join(bin, entry.name) : []))
    .filter(isExecutable);
  return [bin, ...links, ...realPaths([bin, ...realPaths(links).map(dirname)]).flatMap(installAround)];
}

/** The Pythons that a repo's own virtual environments were made from. */
export const pythonsOf = (repo: string): string[] =>
  pathsUnder(repo).flatMap((folder) => (existsSync(join(folder, "pyvenv.cfg")) ? baseOf(folder) : []));

/** The files in an install, or in each version or environment that it holds, that may hold a login. */
export function credentialsIn(install: string): string[] {
  const nested = basename(install) === "versions" ? install : join(install, "envs");
  return [install, ...pathsUnder(nested)].flatMap((folder) => CREDENTIALS.map((name) => join(folder, name)));
}
