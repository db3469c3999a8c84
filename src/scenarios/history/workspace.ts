import { existsSync } from "node:fs";
import { join, resolve } from "node:path";
import type { Layout } from "../../workspace/commands/command-check.ts";
import { type Git, openGit } from "../../workspace/git.ts";
import { type Commit, commitReader } from "./commit.ts";

/** The checkout around a package that cannot be tested alone. */
interface Workspace {
  readonly git: Git;
  /** The package's folder in it, with a slash at its end. */
  readonly folder: string;
  /** The folders above the package, nearest first. */
  readonly parents: readonly string[];
  read(id: string): Commit;
}

const SHARED = ["node_modules", "go.work", "Cargo.toml"];
const workspaces = new WeakMap<Git, Workspace | undefined>();

function findWorkspace(inner: Git): Workspace | undefined {
  const [top = "", folder = ""] = inner.text("rev-parse", "--show-toplevel", "--show-prefix").split("\n");
  const parts = folder.split("/").slice(0, -1);
  const parents = parts.map((_, depth) => join(top, ...parts.slice(0, depth))).reverse();
  if (!parents.some((parent) => SHARED.some((name) => existsSync(join(parent, name))))) return undefined;
  const git = openGit(resolve(top));
  return { git, folder, parents, read: commitReader(git) };
}

export function workspaceAround(git: Git): Workspace | undefined {
  if (!workspaces.has(git)) workspaces.set(git, findWorkspace(git));
  return workspaces.get(git);
}

/** Puts a package's layout into the rest of its workspace. No agent can edit that, so its changes come with the tests. */
export function inWorkspace(layout: Layout, commit: Commit, withTests: boolean): Layout {
  const workspace = workspaceAround(commit.git);
  if (!workspace || !layout.commit) return layout;
  const { git, folder } = workspace;
  const { before, after } = workspace.read(commit.id);
  const around = [...(withTests ? after : before)].filter(([path]) => !path.startsWith(folder));
  const own = [...layout.commit.tree].map(([path, entry]) => [folder + path, entry] as const);
  return {
    ...layout,
    root: git.root,
    folder,
    commit: {
      ...layout.commit,
      git,
      tree: new Map([...around, ...own]),
    },
    edited: layout.edited.map((file) => ({ ...file, path: folder + file.path })),
    deleted: layout.deleted?.map((path) => folder + path),
  };
}
