import { PLAIN_TEXT, type TextFormat, whyUnsavable } from "../core/file-text.ts";
import { Refusal } from "./refusal.ts";

export interface RepoFile {
  /** Relative to the repo, with forward slashes. */
  readonly path: string;
  /** With LF line ends and no BOM, however the file was saved. */
  readonly text: string;
  readonly format: TextFormat;
}

/**
 * A repo's text files by path, in path order. Never changed: an edit makes a new snapshot that shares the
 * untouched files, so work on a file can be cached by its identity.
 */
export type Repo = ReadonlyMap<string, RepoFile>;

export function repoOf(files: Iterable<RepoFile>): Repo {
  const byPath = new Map([...files].map((file) => [file.path, Object.freeze(file)]));
  return new Map([...byPath].sort(([a], [b]) => (a < b ? -1 : 1)));
}

export function withFiles(repo: Repo, changed: readonly RepoFile[]): Repo {
  return repoOf([...repo.values(), ...changed]);
}

/** The file with a new text, in the format that it has. It is refused where saving it would change other bytes. */
export function editedFile(repo: Repo, path: string, text: string): RepoFile {
  const format = repo.get(path)?.format ?? PLAIN_TEXT;
  const cause = whyUnsavable(text, format);
  if (cause) throw new Refusal(`${path} cannot be saved: ${cause}`);
  return { path, text, format };
}
