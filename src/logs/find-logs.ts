import { closeSync, existsSync, openSync, readdirSync, readSync, realpathSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { fileProblem, InputError } from "../core/errors.ts";
import { sniffEncoding } from "../core/text.ts";

export interface LogFile {
  readonly path: string;
  readonly bytes: number;
  readonly modifiedMs: number;
}

export interface FoundLogs {
  /** Oldest first, so that a request is counted in the file that made it and not in a copy. */
  readonly files: readonly LogFile[];
  readonly skipped: readonly { readonly source: string; readonly reason: string }[];
}

const IGNORED_FOLDERS = new Set([".git", "node_modules"]);
const HEAD_BYTES = 2 ** 16;

/** Where Claude Code and Codex keep their logs. */
export function usualFolders(): string[] {
  const { CLAUDE_CONFIG_DIR, CODEX_HOME } = process.env;
  const claude = CLAUDE_CONFIG_DIR
    ? [CLAUDE_CONFIG_DIR]
    : [join(homedir(), ".claude"), join(homedir(), ".config", "claude")];
  const codex = CODEX_HOME || join(homedir(), ".codex");
  return [
    ...claude.map((folder) => join(folder, "projects")),
    join(codex, "sessions"),
    join(codex, "archived_sessions"),
  ];
}

function firstTimestamp(path: string): string {
  const head = Buffer.alloc(HEAD_BYTES);
  const descriptor = openSync(path, "r");
  try {
    const bytes = head.subarray(0, readSync(descriptor, head));
    const text = new TextDecoder(sniffEncoding(bytes).encoding).decode(bytes);
    return /"timestamp": ?"([^"]{1,40})"/.exec(text)?.[1] ?? "";
  } finally {
    closeSync(descriptor);
  }
}

const compare = (a: string, b: string): number => Number(a > b) - Number(a < b);

/** Every file under the paths, each once. With no paths, the `.jsonl` files in the usual folders. */
export function findLogs(paths: readonly string[]): FoundLogs {
  const files: (LogFile & { readonly started: string })[] = [];
  const skipped: { source: string; reason: string }[] = [];
  const visited = new Set<string>();

  function visit(path: string): void {
    const stats = statSync(path);
    if (stats.isFile() || stats.isDirectory()) {
      const real = realpathSync(path);
      if (visited.has(real)) return;
      visited.add(real);
    } else {
      skipped.push({ source: path, reason: "not a regular file" });
      return;
    }
    if (stats.isFile()) {
      if (paths.length === 0 && !path.endsWith(".jsonl")) return;
      files.push({ path, bytes: stats.size, modifiedMs: stats.mtimeMs, started: firstTimestamp(path) });
      return;
    }
    for (const name of readdirSync(path).sort()) if (!IGNORED_FOLDERS.has(name)) tryVisit(join(path, name));
  }

  function tryVisit(path: string): void {
    try {
      visit(path);
    } catch (error) {
      skipped.push({ source: path, reason: fileProblem(error) });
    }
  }

  for (const path of paths) {
    if (!existsSync(path))
      throw new InputError(`Cannot read the logs at ${path}: it does not exist. Check the path.`);
  }
  for (const path of paths.length > 0 ? paths : usualFolders().filter(existsSync)) tryVisit(path);
  // A resumed copy starts as its original does, and is longer.
  files.sort((a, b) => compare(a.started, b.started) || a.bytes - b.bytes || compare(a.path, b.path));
  return { files, skipped };
}
