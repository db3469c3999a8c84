import { existsSync, readdirSync, realpathSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { basename, join, resolve } from "node:path";
import { fileProblem, InputError } from "../core/errors.ts";
import { geminiPlaceOf } from "./gemini-place.ts";
import { readChunks } from "./lines.ts";
import { isStore, listStore } from "./opencode-store.ts";

export interface LogFile {
  readonly path: string;
  readonly bytes: number;
  readonly modifiedMs: number;
  /** When anything about it last changed. Unlike the time above, no program can set it back. */
  readonly changedMs: number;
}

export interface Skipped {
  readonly source: string;
  readonly reason: string;
}

/** The files of one session. */
export interface LogGroup {
  readonly source: string;
  /** In the order for reading, in which a request is met in the file that made it before any copy. */
  readonly files: readonly LogFile[];
}

export interface FoundLogs {
  /** Oldest first, so that a request is counted in the session that made it and not in a copy. */
  readonly groups: readonly LogGroup[];
  readonly skipped: readonly Skipped[];
}

const IGNORED_FOLDERS = new Set([".git", "node_modules"]);
const HEAD_BYTES = 2 ** 14;
const JSON_LINES = /\.jsonl(\.zst)?$/;
/** Claude Code keeps its compaction calls in a file with the second ending. */
const LOG_NAME = /\.jsonl(\.zst|\.record)?$/;
/** What the clients keep beside a session that is no conversation. */
const SIDE_FILES =
  /[\\/](tool-results[\\/][^\\/]+|agent-[^\\/]+\.meta\.json|sessions-index\.json|\.project_root)$|\.(db|sqlite3?)-(wal|shm)$/;

/** Where the clients keep their logs, and which files there are logs. */
export function usualPlaces(): { readonly folder: string; readonly logs: RegExp }[] {
  const { CLAUDE_CONFIG_DIR, CODEX_HOME, PI_CODING_AGENT_DIR, GEMINI_CLI_HOME, COPILOT_HOME } = process.env;
  const home = homedir();
  const claude = CLAUDE_CONFIG_DIR
    ? [CLAUDE_CONFIG_DIR]
    : [join(home, ".claude"), join(home, ".config", "claude")];
  const opencode = join(process.env.XDG_DATA_HOME || join(home, ".local", "share"), "opencode");
  const named = (path: string | undefined, from = "."): string[] =>
    path ? [resolve(from, path.replace(/^~(?=$|[\\/])/, home))] : [];
  // Each release channel has a store of its own. The rest of that folder is too large to search.
  const channels = existsSync(opencode)
    ? readdirSync(opencode).filter((name) => /^opencode-.+\.db$/.test(name))
    : [];
  const stores = ["opencode.db", ...channels, process.env.OPENCODE_DB].flatMap((name) =>
    named(name, opencode),
  );
  const codex = CODEX_HOME || join(home, ".codex");
  return [
    ...[
      ...claude.map((folder) => join(folder, "projects")),
      join(codex, "sessions"),
      join(codex, "archived_sessions"),
      join(PI_CODING_AGENT_DIR || join(home, ".pi", "agent"), "sessions"),
      ...named(process.env.PI_CODING_AGENT_SESSION_DIR),
    ].map((folder) => ({ folder, logs: LOG_NAME })),
    { folder: join(GEMINI_CLI_HOME || home, ".gemini", "tmp"), logs: /[\\/]chats[\\/].*\.jsonl?$/ },
    { folder: join(COPILOT_HOME || join(home, ".copilot"), "session-state"), logs: /[\\/]events\.jsonl$/ },
    ...stores.map((folder) => ({ folder, logs: /./ })),
  ];
}

/** A file with what its first lines say of its place among the others. */
interface Placed extends LogFile {
  readonly started: string;
  readonly id: string | undefined;
  readonly spawnedBy: string | undefined;
}

async function place(file: LogFile): Promise<Placed> {
  let head = "";
  try {
    for await (const data of readChunks(file.path, HEAD_BYTES)) {
      head += data.toString("latin1", 0, 4 * HEAD_BYTES);
      if (/"timestamp"/.test(head) || head.length >= 4 * HEAD_BYTES) break;
    }
  } catch {
    // Reading the file will name the fault.
  }
  const field = (name: string): string | undefined =>
    new RegExp(`"${name}": ?"([^"]{1,80})"`).exec(head)?.[1];
  if (head.includes('"projectHash"') && field("sessionId"))
    return {
      ...file,
      started: field("startTime") ?? field("timestamp") ?? "",
      id: field("sessionId"),
      spawnedBy: geminiPlaceOf(file.path).parentId,
    };
  const isRollout = head.includes('"session_meta"');
  const isSubagent = isRollout ? head.includes('"thread_spawn"') : basename(file.path).startsWith("agent-");
  return {
    ...file,
    started: field("timestamp") ?? "",
    id: isRollout ? field("id") : basename(file.path).replace(JSON_LINES, ""),
    spawnedBy: isSubagent ? field(isRollout ? "parent_thread_id" : "sessionId") : undefined,
  };
}

async function placeStored({ path }: LogFile): Promise<Placed[]> {
  return (await listStore(path)).map(({ path, id, parentId, createdMs, updatedMs, bytes }) => ({
    path,
    bytes,
    modifiedMs: updatedMs,
    changedMs: updatedMs,
    started: new Date(createdMs).toJSON() ?? "",
    id,
    spawnedBy: parentId,
  }));
}

const compare = (a: string, b: string): number => Number(a > b) - Number(a < b);

/** For a file at any depth under `SESSION/subagents/`: that session's folder. */
function sessionFolderOf({ path }: LogFile): string | undefined {
  const folder = /^(.*)[\\/]subagents[\\/]/.exec(resolve(path))?.[1];
  // A project may have a folder of that name too.
  return folder && (existsSync(`${folder}.jsonl`) || basename(path).startsWith("agent-"))
    ? folder
    : undefined;
}

/** Puts each subagent's file with the session that started it. */
function group(files: readonly Placed[]): LogGroup[] {
  const byId = new Map(files.toReversed().map((file) => [file.id, file]));
  const keyOf = (file: Placed, depth = 0): string => {
    const folder = sessionFolderOf(file);
    const parent = file.spawnedBy === undefined ? undefined : byId.get(file.spawnedBy);
    if (folder) return folder;
    return parent && depth < files.length
      ? keyOf(parent, depth + 1)
      : resolve(file.path).replace(JSON_LINES, "");
  };
  const members = new Map<string, Placed[]>();
  for (const file of files) {
    const key = keyOf(file);
    members.set(key, [...(members.get(key) ?? []), file]);
  }
  return [...members].map(([key, own]) => {
    const main = own.find(({ path }) => resolve(path).replace(JSON_LINES, "") === key) ?? (own[0] as Placed);
    // Claude Code copies a part of its subagents' lines into the main file, whereas a Codex child replays its parent.
    const isFuller = (file: Placed): number => Number(sessionFolderOf(file) !== undefined);
    return { source: main.path, files: own.toSorted((a, b) => isFuller(b) - isFuller(a)) };
  });
}

/** Every file under the paths, each once. With no paths, the logs in the usual places. */
export async function findLogs(paths: readonly string[]): Promise<FoundLogs> {
  const files: LogFile[] = [];
  const skipped: Skipped[] = [];
  const visited = new Set<string>();

  function visit(path: string, isLog: (path: string) => boolean): void {
    try {
      const stats = statSync(path);
      if (!stats.isDirectory() && !isLog(path)) return;
      const real = realpathSync.native(path);
      if (visited.has(real)) return;
      visited.add(real);
      if (stats.isFile())
        files.push({ path, bytes: stats.size, modifiedMs: stats.mtimeMs, changedMs: stats.ctimeMs });
      else if (!stats.isDirectory()) skipped.push({ source: path, reason: "not a regular file" });
      else
        for (const name of readdirSync(path).sort())
          if (!IGNORED_FOLDERS.has(name)) visit(join(path, name), isLog);
    } catch (error) {
      skipped.push({ source: path, reason: fileProblem(error) });
    }
  }

  for (const given of paths) {
    if (!existsSync(given))
      throw new InputError(`Cannot read the logs at ${given}: it does not exist. Check the path.`);
  }
  for (const given of paths) {
    visit(given, (path) => path === given || !SIDE_FILES.test(path));
    const subagents = join(given.replace(JSON_LINES, ""), "subagents");
    if (existsSync(subagents)) visit(subagents, (path) => LOG_NAME.test(path));
  }
  for (const { folder, logs } of paths.length > 0 ? [] : usualPlaces())
    if (existsSync(folder)) visit(folder, (path) => logs.test(path));

  const placed: Placed[] = [];
  for (const file of files) {
    try {
      for (const each of isStore(file.path) ? await placeStored(file) : [await place(file)])
        placed.push(each);
    } catch (error) {
      skipped.push({
        source: file.path,
        reason: error instanceof InputError ? error.message : fileProblem(error),
      });
    }
  }
  // A resumed copy starts as its original does, and is longer.
  placed.sort((a, b) => compare(a.started, b.started) || a.bytes - b.bytes || compare(a.path, b.path));
  return { groups: group(placed), skipped };
}
