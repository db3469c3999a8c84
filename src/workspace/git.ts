import { spawnSync } from "node:child_process";
import { InputError } from "../core/errors.ts";
import { oneLine } from "../core/text.ts";

export interface TreeEntry {
  readonly mode: string;
  readonly id: string;
  readonly bytes: number;
  /** For a file that comes from the checkout, and may not be in git. */
  readonly content?: Buffer;
}

/** A commit's files by path, relative to the folder that was opened. */
export type Tree = ReadonlyMap<string, TreeEntry>;

export const MODES = { file: "100644", link: "120000", submodule: "160000", program: "100755" } as const;

/** A git repo, or a folder in one. It is only ever read. */
export interface Git {
  readonly root: string;
  text(...args: string[]): string;
  /** For a command that is given `-z`. */
  list(...args: string[]): string[];
  tree(commit: string): Tree;
  /** The contents of these entries, in their order. */
  read(entries: readonly TreeEntry[]): Buffer[];
}

const LOCATES_REPO = /^GIT_(DIR|WORK_TREE|INDEX_FILE|COMMON_DIR|PREFIX)$/;
/** Left alone, git refreshes its index, starts a file monitor, and downloads what a partial clone lacks. */
const READ_ONLY = {
  GIT_OPTIONAL_LOCKS: "0",
  GIT_NO_LAZY_FETCH: "1",
  GIT_ALLOW_PROTOCOL: "none",
  LC_ALL: "C",
};
const SETTINGS = ["core.fsmonitor=false", "log.showSignature=false", "i18n.logOutputEncoding=UTF-8"];
const TREE_LINE = /^(\d+) \w+ (\w+) +(\S+)\t(.*)$/s;
const UNSAFE_PATH = /(^|\/)(\.\.?|\.git)(\/|$)/i;

export function openGit(root: string): Git {
  const inherited = Object.entries(process.env).filter(([name]) => !LOCATES_REPO.test(name));
  const env = { ...Object.fromEntries(inherited), ...READ_ONLY };
  const blobs = new Map<string, Buffer>();
  const lacksFiles = (): InputError =>
    new InputError(`The git repo ${root} lacks some of its old files. Give a clone made without --filter.`);

  function run(args: readonly string[], input?: string): Buffer {
    const words = ["-C", root, ...SETTINGS.flatMap((setting) => ["-c", setting]), ...args];
    const { error, status, stdout, stderr } = spawnSync("git", words, { env, input, maxBuffer: 2 ** 31 - 1 });
    if (status === 0) return stdout;
    if ((error as NodeJS.ErrnoException | undefined)?.code === "ENOENT")
      throw new InputError("git was not found. Install it, or put it on PATH.");
    if (/promisor|lazy fetching/.test(String(stderr))) throw lacksFiles();
    throw new InputError(`git cannot read ${root}: ${oneLine(String(stderr || error?.message), 400)}`);
  }
  const text = (...args: string[]): string => run(args).toString();
  const list = (...args: string[]): string[] =>
    text(...args)
      .split("\0")
      .slice(0, -1);

  return {
    root,
    text,
    list,
    tree: (commit) =>
      new Map(
        list("ls-tree", "-r", "-l", "-z", commit).flatMap((line) => {
          const [, mode = "", id = "", size, path = ""] = TREE_LINE.exec(line) ?? [];
          return UNSAFE_PATH.test(path) ? [] : [[path, { mode, id, bytes: Number(size) || 0 }] as const];
        }),
      ),
    read(entries) {
      const unread = [...new Set(entries.flatMap(({ id, content }) => (content ? [] : id)))].filter(
        (id) => !blobs.has(id),
      );
      const batch = unread.length > 0 ? run(["cat-file", "--batch"], `${unread.join("\n")}\n`) : Buffer.of();
      let at = 0;
      for (const id of unread) {
        const start = batch.indexOf("\n", at) + 1;
        const size = Number(batch.toString("latin1", at, start).split(" ")[2]);
        if (Number.isNaN(size)) throw lacksFiles();
        blobs.set(id, batch.subarray(start, start + size));
        at = start + size + 1;
      }
      return entries.map(({ id, content }) => content ?? (blobs.get(id) as Buffer));
    },
  };
}
