import type { Repo, RepoFile } from "../repo/snapshot.ts";

export function editedFiles(original: Repo, current: Repo): RepoFile[] {
  return [...current.values()].filter(({ path, text }) => original.get(path)?.text !== text);
}

export function deletedPaths(original: Repo, current: Repo): string[] {
  return [...original.keys()].filter((path) => !current.has(path));
}
