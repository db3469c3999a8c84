import { execFileSync, spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import { lstatSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { type MineOptions, mineScenario } from "../../src/library/mine.ts";
import { folderWith } from "./workspace.ts";

/** Null deletes a file. */
type Files = Record<string, string | Buffer | null>;

export const canRun = (program: string, ...args: string[]): boolean => spawnSync(program, args).status === 0;

/** A real repo with one commit, removed when the test ends. */
export function gitRepo(first: Files) {
  const root = folderWith();
  const identity = ["-c", "user.name=T", "-c", "user.email=t@example.com", "-c", "commit.gpgsign=false"];
  const git = (...args: string[]): string =>
    execFileSync("git", [...identity, ...args], { cwd: root, encoding: "utf8", stdio: "pipe" }).trim();
  const write = (files: Files): void => {
    for (const [path, content] of Object.entries(files)) {
      mkdirSync(dirname(join(root, path)), { recursive: true });
      if (content === null) rmSync(join(root, path));
      else writeFileSync(join(root, path), content);
    }
  };
  const commit = (message: string, files: Files): string => {
    write(files);
    git("add", "--all");
    git("commit", "--message", message);
    return git("rev-parse", "HEAD");
  };
  git("init", "--initial-branch=main");
  commit("Start", first);
  return { root, git, write, commit };
}

/** Covers every name, byte and time of change in a folder. */
export function fingerprint(root: string): string {
  const hash = createHash("sha256");
  for (const path of readdirSync(root, { recursive: true, encoding: "utf8" }).sort()) {
    const stats = lstatSync(join(root, path));
    hash.update(`${path} ${stats.mtimeMs}`).update(stats.isFile() ? readFileSync(join(root, path)) : "");
  }
  return hash.digest("hex");
}

export async function mineQuietly(options: MineOptions, onLine = (_: string, __: AbortController) => {}) {
  const [out, stop] = [join(folderWith(), "mined.yaml"), new AbortController()];
  const host = { notify: (line: string) => onLine(line, stop), signal: stop.signal };
  return { ...(await mineScenario({ out, allowCommands: true, ...options }, host)), out };
}
