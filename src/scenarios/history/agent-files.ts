import { createHash } from "node:crypto";
import { lstatSync, readFileSync, readlinkSync } from "node:fs";
import { join, posix } from "node:path";
import { isAgentFile } from "../../repo/agent-files.ts";
import { type Git, MODES, type Tree, type TreeEntry } from "../../workspace/git.ts";

const DOCUMENT = /\.(md|mdx|mdc|txt)$/i;
/** How one file of instructions takes in another. */
const IMPORT = /(?<=^|\s)@([\w./-]*\w)/g;

function entryAt(file: string): TreeEntry | undefined {
  const stats = lstatSync(file, { throwIfNoEntry: false });
  if (!stats?.isFile() && !stats?.isSymbolicLink()) return undefined;
  const content = stats.isFile() ? readFileSync(file) : readlinkSync(file, "buffer");
  const mode = stats.isSymbolicLink() ? MODES.link : stats.mode & 0o100 ? MODES.program : MODES.file;
  // As git would name it, so that a file that has not changed is seen to be the same.
  const id = createHash("sha1").update(`blob ${content.length}\0`).update(content).digest("hex");
  return { mode, id, bytes: content.length, content };
}

/** The agents' own files as the checkout has them now, with the documents that they import or link to. Only tracked ones. */
export function agentFilesNow(git: Git): Tree {
  const tracked = git.list("ls-files", "-z");
  const documents = tracked.filter((path) => DOCUMENT.test(path));
  const wanted = new Set(tracked.filter(isAgentFile));
  const files = new Map<string, TreeEntry>();
  for (const path of wanted) {
    const entry = entryAt(join(git.root, path));
    if (!entry) continue;
    files.set(path, entry);
    const isLink = entry.mode === MODES.link;
    const text = isLink || DOCUMENT.test(path) ? String(entry.content) : "";
    for (const named of isLink ? [text] : [...text.matchAll(IMPORT)].map(([, name = ""]) => name)) {
      const target = posix.join(posix.dirname(path), named, ".");
      for (const each of documents)
        if (each === target || (isLink && each.startsWith(`${target}/`))) wanted.add(each);
    }
  }
  return files;
}

/** An old tree with today's agent files in place of its own. */
export function withAgentFiles(tree: Tree, now: Tree): Tree {
  return new Map([...[...tree].filter(([path]) => !isAgentFile(path)), ...now]);
}
