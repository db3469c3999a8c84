/** A bad flag or file. Its message names the place, the cause and the fix. Exit code 2. */
export class InputError extends Error {
  override readonly name = "InputError";
}

/** No backend, or a run that cannot go on. What was finished is saved. Exit code 3. */
export class StoppedError extends Error {
  override readonly name = "StoppedError";
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

const FILE_PROBLEMS: Readonly<Record<string, string>> = {
  ENOENT: "it does not exist",
  EACCES: "permission is denied",
  EPERM: "permission is denied",
  EISDIR: "it is a folder",
  ENOTDIR: "a part of its path is a file, not a folder",
  EEXIST: "a file is in its place",
  EROFS: "the disk is read-only",
  ENOSPC: "the disk is full",
  EDQUOT: "the disk quota is used up",
  EFBIG: "the file would be larger than the system allows",
};

export const isOutOfSpace = (error: unknown): boolean =>
  ["ENOSPC", "EDQUOT", "EFBIG"].includes((error as NodeJS.ErrnoException | undefined)?.code ?? "");

/** The cause of a failed file operation, as a clause. */
export function fileProblem(error: unknown): string {
  return FILE_PROBLEMS[(error as NodeJS.ErrnoException | undefined)?.code ?? ""] ?? messageOf(error);
}
