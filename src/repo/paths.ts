import { oneLine } from "../core/text.ts";
import { Refusal } from "./refusal.ts";
import type { Repo } from "./snapshot.ts";

const WINDOWS_DEVICE = /^(?:con|prn|aux|nul|com\d|lpt\d)(?:\.|$)/i;

function problemWith(path: string): string | undefined {
  const parts = path.split("/");
  if (/^(?:[\\/~]|[a-z]:)/i.test(path) || path.split(/[\\/]/).includes("..")) return "leaves the repo";
  if (path.includes("\\")) return "has backslashes";
  if (parts.some((part) => /^(?:\.git|git~1)[. ]*$/i.test(part))) return "is inside .git";
  const isUnportable = (part: string): boolean =>
    /^$|[\p{C}<>:"|?*]|[. ]$/u.test(part) || WINDOWS_DEVICE.test(part) || Buffer.byteLength(part) > 255;
  return parts.some(isUnportable) ? "is not a valid file name" : undefined;
}

/** The path in the repo's own spelling. One that could reach outside the repo, on any system, is refused. */
export function safePath(written: string): string {
  const path = written.replace(/(?<=^|\/)(?:\.\/)+/g, "");
  const problem = problemWith(path);
  if (problem) throw new Refusal(`the path ${oneLine(written, 80)} ${problem}`);
  return path;
}

/** The files that a path may mean: itself, else those that it names but for case or leading folders. */
export function filesNamed(repo: Repo, path: string): string[] {
  if (repo.has(path)) return [path];
  const lower = path.toLowerCase();
  const paths = [...repo.keys()];
  const sameButCase = paths.filter((other) => other.toLowerCase() === lower);
  return sameButCase.length > 0
    ? sameButCase
    : paths.filter((other) => other.toLowerCase().endsWith(`/${lower}`));
}

/** The file meant by a path under folders that the repo lacks: `my_repo/utils.py`, `path/to/utils.py`. */
export function fileUnderInventedFolder(repo: Repo, path: string): string | undefined {
  const parts = path.split("/");
  if ([...repo.keys()].some((other) => other.startsWith(`${parts[0]}/`))) return undefined;
  return parts.map((_, index) => parts.slice(index).join("/")).find((rest) => repo.has(rest));
}

export function checkCanCreate(repo: Repo, path: string): void {
  const lower = path.toLowerCase();
  for (const other of repo.keys()) {
    if (other.toLowerCase().startsWith(`${lower}/`)) throw new Refusal(`${path} is a folder`);
    if (lower.startsWith(`${other.toLowerCase()}/`))
      throw new Refusal(`${path} cannot be made, as ${other} is a file`);
  }
}
