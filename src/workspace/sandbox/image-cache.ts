import { lstatSync, mkdirSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join } from "node:path";
import { replaceFile } from "../../core/replace-file.ts";
import { hashText } from "../../core/text.ts";

const WRITABLE_BY_OTHERS = 0o022;

/** An image fits only the code that made it. */
export function imagePath(sandboxDir: string, pyodideDir: string): string {
  const sources = readdirSync(sandboxDir).filter((name) => /\.(mjs|py)$/.test(name));
  const files = [join(pyodideDir, "package.json"), ...sources.sort().map((name) => join(sandboxDir, name))];
  const key = hashText(process.version + files.map((file) => readFileSync(file, "utf8")).join());
  const cache = process.env.XDG_CACHE_HOME || join(homedir(), ".cache");
  return join(cache, "token-optimization-benchmark", "sandbox", `${key}.image`);
}

function isOwnersAlone(path: string): boolean {
  const { uid, mode } = lstatSync(path);
  // Windows has no such bits, and keeps a user's folder to that user.
  return !process.getuid || (uid === process.getuid() && (mode & WRITABLE_BY_OTHERS) === 0);
}

/** Whoever can write the image can forge a verdict, so one that others could have written is not used. */
export function isTrusted(path: string): boolean {
  try {
    return isOwnersAlone(path) && isOwnersAlone(dirname(path));
  } catch {
    return false;
  }
}

/** Replaces any older image. Where there is no room or right, the next start is only slower. */
export function saveImage(path: string, image: Uint8Array): void {
  const folder = dirname(path);
  try {
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    if (!isOwnersAlone(folder)) return;
    for (const old of readdirSync(folder).filter((name) => name.endsWith(".image")))
      rmSync(join(folder, old), { force: true });
    replaceFile(path, image, 0o600);
  } catch {}
}
