import { createHash } from "node:crypto";
import { mkdirSync, readdirSync, readFileSync, rmSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { packagePath } from "../../core/package-path.ts";
import { replaceFile } from "../../core/replace-file.ts";
import { hashText } from "../../core/text.ts";
import type { LogGroup } from "../../logs/find-logs.ts";
import type { ReadSessions } from "../../logs/read-sessions.ts";
import type { RecordedCosts } from "../session/recorded.ts";

// Each log's costs are one file: a checksum, then JSON. Every failure here costs only time, so none is reported.

export type LogCosts = ReadSessions<RecordedCosts>;

/** Where a log's costs are kept, and what must be as it was for them to hold. */
export interface CacheSlot {
  readonly path: string;
  readonly stamp: string;
}

/** A file's times move in ticks, so one that has just changed could change again unseen. */
const TICK_MS = 20;
const COARSE_TICK_MS = 2000;
const KEPT_MS = 30 * 24 * 3600 * 1000;
const CODE_FOLDER = fileURLToPath(new URL("../..", import.meta.url));

function attempt<T>(work: () => T): T | undefined {
  try {
    return work();
  } catch {
    return undefined;
  }
}

const cacheFolder = (): string =>
  join(process.env.XDG_CACHE_HOME || join(homedir(), ".cache"), "token-optimization-benchmark", "analyze");

function fileStamp(path: string): string {
  const { size, mtimeMs, ctimeMs } = statSync(path);
  return `${size} ${mtimeMs} ${ctimeMs}`;
}

/** The version alone would miss a change in a clone. */
function programStamp(): string {
  // With types, as Node otherwise asks the system about each name.
  const files = readdirSync(CODE_FOLDER, { recursive: true, withFileTypes: true })
    .filter(({ name }) => /(?<!\.d)\.[jt]s$/.test(name))
    .map(({ parentPath, name }) => fileStamp(`${parentPath}/${name}`))
    .sort();
  return readFileSync(packagePath("package.json"), "utf8") + files.join();
}

/** Gives each log's slot under these options, or none for a log that is being written. */
export function openCache(options: object): (group: LogGroup) => CacheSlot | undefined {
  const nowMs = Date.now();
  const isSettled = (changedMs: number): boolean =>
    Math.abs(nowMs - changedMs) > (changedMs % 1000 === 0 ? COARSE_TICK_MS : TICK_MS);
  const optionsHash = hashText(JSON.stringify(options));
  const program = attempt(() => hashText(programStamp()));
  const folder = attempt(cacheFolder);
  return ({ source, files }) => {
    if (!program || !folder || !files.every(({ changedMs }) => isSettled(changedMs))) return undefined;
    const name = hashText(JSON.stringify([optionsHash, source, resolve(source)]));
    return { path: join(folder, name), stamp: JSON.stringify([program, name, files]) };
  };
}

const firstLine = (stamp: string, json: string | Buffer): string =>
  `${createHash("sha1").update(stamp).update(json).digest("hex")}\n`;

export function loadCosts({ path, stamp }: CacheSlot): LogCosts | undefined {
  return attempt(() => {
    const bytes = readFileSync(path);
    const json = bytes.subarray(bytes.indexOf("\n") + 1);
    return bytes.toString("latin1", 0, bytes.length - json.length) === firstLine(stamp, json)
      ? JSON.parse(json.toString())
      : undefined;
  });
}

/** The file is whole or not there, whoever else is writing it. */
export function saveCosts({ path, stamp }: CacheSlot, costs: LogCosts): void {
  const json = JSON.stringify(costs);
  attempt(() => {
    mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
    replaceFile(path, firstLine(stamp, json) + json, 0o600);
  });
}

/** Drops month-old entries, so that those of deleted logs do not pile up. */
export function pruneCache(): void {
  attempt(() => {
    for (const path of readdirSync(cacheFolder()).map((name) => join(cacheFolder(), name)))
      if (Date.now() - statSync(path).mtimeMs > KEPT_MS) rmSync(path);
  });
}
