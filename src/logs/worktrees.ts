import { readFileSync, statSync } from "node:fs";
import { join, resolve } from "node:path";

/** Where clients put a checkout of their own: in the project, or beside it. The first group is the project. */
const NEAR_PROJECT =
  /^(.+?)(?:\/(?:\.(?:claude|gemini|git|opencode|pi)\/worktrees|\.worktrees|\.trees)|\.worktrees)\/./;
/** Those in a client's own folder give only the project's name. */
const BY_NAME =
  /\/(?:\.codex\/worktrees\/[^/]+|\.cursor\/worktrees|\.claude-worktrees|conductor\/workspaces)\/([^/]+)/;
const MAX_LINK_BYTES = 4096;

/** A worktree that is still on this machine names its repository in a `.git` file. */
function linkedProject(folder: string): string | undefined {
  // A path from a log must not make Windows call another machine.
  if (!/^(\/[^/]|[a-z]:\/)/i.test(folder)) return undefined;
  try {
    const link = join(folder, ".git");
    const stats = statSync(link);
    if (!stats.isFile() || stats.size > MAX_LINK_BYTES) return undefined;
    const project = /^gitdir: (.+)[\\/]\.git[\\/]worktrees[\\/]/.exec(readFileSync(link, "utf8"))?.[1];
    return project && resolve(folder, project);
  } catch {
    return undefined;
  }
}

/** The project that a folder is a git worktree of: its path, or its name alone. Any other folder is its own. */
export function projectOf(folder: string): string {
  const slashed = folder.replaceAll("\\", "/");
  const near = NEAR_PROJECT.exec(slashed)?.[1];
  return near
    ? folder.slice(0, near.length)
    : (linkedProject(slashed) ?? BY_NAME.exec(slashed)?.[1] ?? folder);
}
