import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

/** Keeps the tests, and the commands that they start, out of the user's own cache folder. */
export default function setup(): () => void {
  const folder = mkdtempSync(join(tmpdir(), "token-bench-cache-"));
  process.env.XDG_CACHE_HOME = folder;
  return () => rmSync(folder, { recursive: true, force: true });
}
