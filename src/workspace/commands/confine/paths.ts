import {
  accessSync,
  constants,
  type Dirent,
  existsSync,
  lstatSync,
  readdirSync,
  readlinkSync,
  realpathSync,
  statSync,
} from "node:fs";
import { dirname, isAbsolute, join, resolve, sep } from "node:path";

const MAX_LINKS = 40;

export const holds = (folder: string, path: string): boolean =>
  path === folder || path.startsWith(folder.endsWith(sep) ? folder : folder + sep);

/** The real path of each that exists. */
export const realPaths = (paths: readonly string[]): string[] => [
  ...new Set(
    paths.filter((path) => isAbsolute(path) && existsSync(path)).map((path) => realpathSync.native(path)),
  ),
];

/** The path, then each folder around it. */
export const upFrom = (path: string): string[] => [
  path,
  ...(dirname(path) === path ? [] : upFrom(dirname(path))),
];

export function isExecutable(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}

/** None where it is no folder, or cannot be read. */
export function entriesOf(folder: string): Dirent[] {
  try {
    return readdirSync(folder, { withFileTypes: true });
  } catch {
    return [];
  }
}

export const pathsUnder = (folder: string): string[] =>
  entriesOf(folder).map(({ name }) => join(folder, name));

/** Each link that is followed on the way to a path that exists, with what it points at. */
export function linksTo(path: string, left = MAX_LINKS): [link: string, target: string][] {
  const link = upFrom(path).findLast((each) => lstatSync(each, { throwIfNoEntry: false })?.isSymbolicLink());
  if (!link || left === 0) return [];
  const target = readlinkSync(link);
  return [[link, target], ...linksTo(resolve(dirname(link), target) + path.slice(link.length), left - 1)];
}
