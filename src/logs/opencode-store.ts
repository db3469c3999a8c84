import {
  closeSync,
  constants,
  copyFileSync,
  existsSync,
  mkdtempSync,
  openSync,
  readSync,
  realpathSync,
  rmSync,
  statSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Database } from "node-sqlite3-wasm";
import { InputError } from "../core/errors.ts";
import { parseJson } from "../core/parse-json.ts";

// opencode keeps all its sessions in one SQLite file. Each goes by the path `FILE#ID`, and is read as its export.

export interface StoredSession {
  readonly path: string;
  readonly id: string;
  readonly parentId: string | undefined;
  readonly createdMs: number;
  readonly updatedMs: number;
  readonly bytes: number;
}

type Row = Readonly<Record<string, unknown>>;
type Select = (table: string, sql: string, ...values: string[]) => Row[];

/** The write-ahead log beside the store holds its newest rows. */
const ENDINGS = ["", "-wal"];
const COPY_ATTEMPTS = 20;
const WAL_HEADER_BYTES = 32;
/** Version 2 has a table of its own, and copies earlier sessions into it. */
const SESSION_TABLES = ["session", "session_v2"];

export const isStore = (path: string): boolean => /\.(db|sqlite3?)$/.test(path);
export const isStoredSession = (path: string): boolean => /\.(db|sqlite3?)#[\w-]+$/.test(path);

/**
 * What must stay the same while the store and then its write-ahead log are copied. Until that log starts again, which
 * changes its header, it holds every page that has changed in the store, so opencode may go on writing.
 */
function stampOf(file: string): string {
  const header = Buffer.alloc(WAL_HEADER_BYTES);
  if (statSync(`${file}-wal`, { throwIfNoEntry: false })?.size) {
    const descriptor = openSync(`${file}-wal`, "r");
    readSync(descriptor, header);
    closeSync(descriptor);
    return header.toString("hex");
  }
  const { size, mtimeMs } = statSync(file);
  return `${size} ${mtimeMs}`;
}

/** SQLite locks and writes beside a file that it opens, so it gets a private copy, which is unlinked once it is open. */
async function openCopy(path: string): Promise<Database> {
  // The write-ahead log lies beside the store itself, and not beside a link to it.
  const file = realpathSync(path);
  const { default: sqlite } = await import("node-sqlite3-wasm");
  for (let attempt = 0; attempt < COPY_ATTEMPTS; attempt++) {
    const folder = mkdtempSync(join(tmpdir(), "token-bench-"));
    try {
      const stamp = stampOf(file);
      for (const ending of ENDINGS.filter((each) => existsSync(file + each)))
        copyFileSync(file + ending, join(folder, `store${ending}`), constants.COPYFILE_FICLONE);
      if (stampOf(file) !== stamp) continue;
      const database = new sqlite.Database(join(folder, "store"), { readOnly: true });
      try {
        // This build has no shared memory, and reads a write-ahead log only in this mode.
        database.exec("PRAGMA locking_mode = EXCLUSIVE; SELECT count(*) FROM sqlite_master");
      } catch (error) {
        database.close();
        throw error;
      }
      return database;
    } finally {
      rmSync(folder, { recursive: true, force: true });
    }
  }
  throw new InputError("opencode kept writing to it; try again in a moment");
}

/** One copy serves all the sessions that a thread reads from a store. */
const copies = new Map<string, Promise<Database>>();

async function withStore<T>(file: string, read: (select: Select) => T): Promise<T> {
  try {
    const database = await (copies.get(file) ??
      (copies.set(file, openCopy(file)).get(file) as Promise<Database>));
    const tables = database.all("SELECT name FROM sqlite_master").map(({ name }) => name);
    if (!SESSION_TABLES.some((table) => tables.includes(table)))
      throw new InputError("not a log of a known format");
    return read((table, sql, ...values) => (tables.includes(table) ? database.all(sql, values) : []));
  } catch (error) {
    if (!(error instanceof Error && error.name === "SQLite3Error")) throw error;
    throw new InputError(`not a store of opencode's that can be read (${error.message})`);
  }
}

/** The sessions that hold a message, as the store is now. */
export async function listStore(file: string): Promise<StoredSession[]> {
  const earlier = copies.get(file);
  copies.delete(file);
  (await earlier?.catch(() => undefined))?.close();
  return withStore(file, (select) => {
    const sizes = new Map<unknown, { bytes: number; updatedMs: number }>();
    for (const table of ["message", "part", "session_message"]) {
      const sql = `SELECT session_id, sum(octet_length(data)) bytes, max(time_updated) at FROM ${table} GROUP BY 1`;
      for (const { session_id, bytes, at } of select(table, sql)) {
        const before = sizes.get(session_id) ?? { bytes: 0, updatedMs: 0 };
        sizes.set(session_id, {
          bytes: before.bytes + Number(bytes),
          updatedMs: Math.max(before.updatedMs, Number(at) || 0),
        });
      }
    }
    const rows = SESSION_TABLES.flatMap((table) =>
      select(table, `SELECT id, parent_id, time_created FROM ${table}`),
    );
    return [...new Map(rows.map((row) => [row.id, row])).values()].flatMap((row) => {
      const [id, size] = [String(row.id), sizes.get(row.id)];
      const parentId = row.parent_id === null ? undefined : String(row.parent_id);
      return size
        ? { path: `${file}#${id}`, id, parentId, createdMs: Number(row.time_created), ...size }
        : [];
    });
  });
}

const withData = ({ data, ...columns }: Row): Row => ({ ...Object(parseJson(String(data))), ...columns });

/** What `opencode export` would print for the session at `FILE#ID`. */
export function exportSession(path: string): Promise<unknown> {
  const [file, id] = [path.slice(0, path.lastIndexOf("#")), path.slice(path.lastIndexOf("#") + 1)];
  return withStore(file, (select) => {
    const rowsOf = (table: string, columns: string, order: string): Row[] =>
      select(table, `SELECT ${columns}, data FROM ${table} WHERE session_id = ? ORDER BY ${order}`, id).map(
        withData,
      );
    const parts = new Map<unknown, Row[]>();
    for (const part of rowsOf("part", "message_id", "id"))
      parts.set(part.message_id, [...(parts.get(part.message_id) ?? []), part]);
    const nested = rowsOf("message", "id", "time_created, id");
    const flat = rowsOf("session_message", "id, type", "seq");
    const replies = (rows: readonly Row[]): number =>
      rows.filter(({ role, type }) => (role ?? type) === "assistant").length;
    return {
      info: SESSION_TABLES.flatMap((table) =>
        select(table, `SELECT id, directory, version FROM ${table} WHERE id = ?`, id),
      ).at(-1),
      // Version 2 has flat messages, and copies the earlier ones among them.
      messages:
        replies(flat) > replies(nested)
          ? flat
          : nested.map((info) => ({ info, parts: parts.get(info.id) ?? [] })),
    };
  });
}
