import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { hostname } from "node:os";
import { join } from "node:path";
import { fileProblem, InputError, isOutOfSpace, StoppedError } from "../core/errors.ts";

function readOrEmpty(path: string): string {
  try {
    return readFileSync(path, "utf8");
  } catch {
    return "";
  }
}

function isRunning(pid: number): boolean {
  try {
    process.kill(pid, 0);
  } catch {
    return false;
  }
  // A killed process that nothing has reaped, as is common in containers, still answers the signal.
  return !/\) [ZX] /.test(readOrEmpty(`/proc/${pid}/stat`));
}

/**
 * Claims a run's folder for this process, taking over from one that died. Returns the release. It goes by process
 * and not by age, as proper-lockfile does: a busy writer must keep its claim, and a killed one lose it at once.
 */
export function lockRun(folder: string): () => void {
  const path = join(folder, "writer.lock");
  const [pid, host] = readOrEmpty(path).split(" ");
  if (host === hostname() && Number(pid) !== process.pid && isRunning(Number(pid))) {
    throw new InputError(
      `Process ${pid} is still writing the run in ${folder}. Stop it first, or if it is gone, delete ${path}.`,
    );
  }
  try {
    if (pid) rmSync(path, { force: true });
    writeFileSync(path, `${process.pid} ${hostname()}`, { flag: pid ? "wx" : "w" });
  } catch (error) {
    if (isOutOfSpace(error))
      throw new StoppedError(`Cannot write to ${folder}: ${fileProblem(error)}. Make room.`);
    throw new InputError(`Cannot write to ${folder}: ${fileProblem(error)}. Check its permissions.`);
  }
  return () => rmSync(path, { force: true });
}
