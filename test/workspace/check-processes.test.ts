import { type ChildProcess, execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { afterAll, describe, expect, it, vi } from "vitest";
import { StoppedError } from "../../src/core/errors.ts";
import { startSandbox } from "../../src/workspace/sandbox/sandbox.ts";

const folder = mkdtempSync(join(tmpdir(), "check-processes-"));
afterAll(() => rmSync(folder, { recursive: true }));
const PATIENT = { timeout: 60_000 };

function startParent(body: string): ChildProcess {
  const from = (file: string) => JSON.stringify(new URL(`../../src/workspace/${file}`, import.meta.url).href);
  const script = `import { startSandbox } from ${from("sandbox/sandbox.ts")};
    import { runCommandCheck } from ${from("commands/command-check.ts")};\n${body}`;
  return spawn(process.execPath, ["--import", "tsx", "--input-type=module", "-e", script], {
    stdio: ["ignore", "pipe", "inherit"],
  });
}

function liveProcesses() {
  return execFileSync("ps", ["-Aww", "-o", "pid=,ppid=,stat=,args="], { encoding: "utf8" })
    .split("\n")
    .map((line) => line.trim().split(/\s+/))
    .filter(([, , state]) => state && !state.startsWith("Z"))
    .map(([pid, parent, , ...args]) => ({ pid: Number(pid), parent: Number(parent), args: args.join(" ") }));
}
const isAlive = (pid: number) => liveProcesses().some((entry) => entry.pid === pid);
const interpreterOf = (parent: number | undefined) =>
  Number(liveProcesses().find((entry) => entry.parent === parent && entry.args.includes("child.mjs"))?.pid);

describe.skipIf(process.platform === "win32")("the processes behind a check", () => {
  it("do not keep a program alive that never uses or closes the sandbox", async () => {
    expect(await once(startParent("startSandbox();"), "exit")).toEqual([0, null]);
  });

  it("end with a parent that is killed during an endless loop", async () => {
    const parent = startParent(`const sandbox = startSandbox();
      await sandbox.runPython("pass", new Map(), 60);
      console.log("looping");
      await sandbox.runPython("while True: pass", new Map(), 600);`);
    await once(parent.stdout ?? parent, "data");
    await setTimeout(200);
    const interpreter = interpreterOf(parent.pid);
    expect(isAlive(interpreter)).toBe(true);
    parent.kill("SIGKILL");
    await expect.poll(() => isAlive(interpreter), PATIENT).toBe(false);
  });

  it("never turn a signal from outside, or closing, into a failed check", async () => {
    const sandbox = startSandbox();
    await sandbox.runPython("pass", new Map(), 60);
    for (const signal of ["SIGINT", "SIGTERM"]) {
      const pid = interpreterOf(process.pid);
      const result = sandbox.runPython("import time; time.sleep(0.4)", new Map(), 60);
      await setTimeout(100);
      process.kill(pid, signal);
      expect((await result).passed).toBe(true);
    }
    const stopped = expect(sandbox.runPython("while True: pass", new Map(), 60)).rejects.toThrow(
      StoppedError,
    );
    await setTimeout(100);
    await sandbox.close();
    await stopped;
    expect(interpreterOf(process.pid)).toBeNaN();
  });

  it("stop the run if the sandbox cannot start", async () => {
    const execPath = vi.spyOn(process, "execPath", "get").mockReturnValue(join(folder, "no-node"));
    const sandbox = startSandbox();
    const error = await sandbox.runPython("pass", new Map(), 60).catch((error) => error);
    execPath.mockRestore();
    await sandbox.close();
    expect(error).toBeInstanceOf(StoppedError);
    expect(error.message).toContain("could not start");
  });

  it.each(["SIGINT", "SIGKILL"] as const)("of a command end, and its copy goes, on %s", async (signal) => {
    const note = join(folder, signal);
    const check = {
      command: ["sh", "-c", 'sleep 600 & echo "$! $PWD" > "$0.tmp"; mv "$0.tmp" "$0"; wait', note],
      root: mkdtempSync(join(folder, "repo-")),
      ...{ timeoutSeconds: 600, edited: [], exclude: [], hiddenEnv: [] },
    };
    const parent = startParent(`await runCommandCheck(${JSON.stringify(check)});`);
    await expect.poll(() => existsSync(note), PATIENT).toBe(true);
    const [pid, copy = ""] = readFileSync(note, "utf8").trim().split(" ");
    expect([isAlive(Number(pid)), existsSync(copy)]).toEqual([true, true]);
    parent.kill(signal);
    expect(await once(parent, "exit")).toEqual([null, signal]);
    await expect.poll(() => [isAlive(Number(pid)), existsSync(copy)], PATIENT).toEqual([false, false]);
  });
});
