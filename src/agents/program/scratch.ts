import type { ChildProcess } from "node:child_process";
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, realpathSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { stripVTControlCharacters } from "node:util";
import spawn from "cross-spawn";
import { fileProblem, StoppedError } from "../../core/errors.ts";
import { capOutput, timerMs } from "../../workspace/check-result.ts";
import { confinement, isNetworkClosed } from "../../workspace/commands/confine/bubblewrap.ts";
import { type Dial, dialHost, openDoorway } from "../../workspace/commands/confine/doorway.ts";
import type { Reach } from "../../workspace/commands/confine/mounts.ts";
import { CHOOSES_VERSION, lendToolchains } from "../../workspace/commands/confine/toolchains.ts";
import { removeScratch } from "../../workspace/commands/scratch-copy.ts";
import { withoutBatchFile } from "../../workspace/commands/windows-command.ts";
import { onInterrupt } from "../../workspace/interrupt.ts";
import { killGroup, OWN_GROUP, startWatcher } from "../../workspace/process-group.ts";

export interface Launch {
  readonly command: readonly string[];
  readonly cwd: string;
  readonly env: Readonly<Record<string, string>>;
  /** The one server that it reaches where its network is closed, on this machine's loopback. */
  readonly url?: string;
  /** Goes to its stdin. Its stdout is then an answer, and is kept whole. */
  readonly input?: string;
  readonly timeoutSeconds: number;
  readonly signal?: AbortSignal;
}

export interface Exit {
  /** As a clause; undefined for exit code 0. */
  readonly problem: string | undefined;
  /** The start and the end of what it printed. */
  readonly stdout: string;
  readonly stderr: string;
}

/** A folder for one program, with a fresh home in it. Nothing that is started here outlives its turn or this process. */
export interface Scratch {
  readonly folder: string;
  readonly home: string;
  run(launch: Launch): Promise<Exit>;
  /** Reaches the program that is running, if it was given a `url`. */
  readonly dial: Dial;
  remove(): void;
}

/** The locale, and what the system needs to start a process. */
const PASSED_ON =
  /^(PATH|LANG|LANGUAGE|LC_(ALL|CTYPE|COLLATE|MESSAGES|MONETARY|NUMERIC|TIME)|SYSTEMROOT|WINDIR|COMSPEC|PATHEXT)$/i;
/** How long to wait for output once the program is gone. */
const DRAIN_MS = 1000;
const MAX_ANSWER_MB = 16;

/** A program's shell often starts a group of its own. On Linux, its fresh home still marks it as ours. */
function killStrays(home: string): void {
  if (process.platform !== "linux") return;
  for (const pid of readdirSync("/proc").filter((name) => /^\d+$/.test(name))) {
    try {
      const variables = readFileSync(`/proc/${pid}/environ`, "utf8").split("\0");
      if (variables.includes(`HOME=${home}`)) process.kill(Number(pid), "SIGKILL");
    } catch {
      // It has ended, or is someone else's.
    }
  }
}

function makeFolder(): string {
  try {
    return realpathSync(mkdtempSync(join(tmpdir(), "token-bench-")));
  } catch (error) {
    throw new StoppedError(
      `Cannot make a folder in ${tmpdir()}: ${fileProblem(error)}. Set TMPDIR to another.`,
    );
  }
}

export function openScratch(reach: Reach): Scratch {
  const folder = makeFolder();
  const home = join(folder, "home");
  mkdirSync(home);
  const isClosed = isNetworkClosed(reach);
  lendToolchains(home, !isClosed);
  const confined = confinement(reach, [folder]);
  let dial = dialHost;
  const watcher = startWatcher(folder);
  let running: ChildProcess | undefined;
  const kill = (): void => {
    if (running) killGroup(running);
    killStrays(home);
  };
  const remove = (): void => {
    kill();
    removeScratch(folder);
    watcher.release();
    stopListening();
  };
  const stopListening = onInterrupt(remove);

  function start({ command, cwd, env: own, url, input }: Launch): ChildProcess {
    const system = Object.entries(process.env).filter(
      ([name]) => PASSED_ON.test(name) || CHOOSES_VERSION.test(name),
    );
    const isWindows = process.platform === "win32";
    const env = {
      ...Object.fromEntries(system),
      ...(isWindows && { USERPROFILE: home }),
      ...own,
      HOME: home,
    };
    const port = isClosed && url ? Number(new URL(url).port) : undefined;
    // A shell on the way would drop a variable with a name such as a.b.
    const odd = Object.entries(own).flatMap((pair) => (port && /\W/.test(pair[0]) ? pair.join("=") : []));
    const whole = odd.length > 0 ? ["/usr/bin/env", ...odd, ...command] : command;
    const [program = "", ...args] = isWindows ? withoutBatchFile(command) : confined(whole, port);
    // With an open pipe for input, these programs wait for it.
    const child = spawn(program, args, {
      ...OWN_GROUP,
      cwd,
      env,
      stdio: [input === undefined ? "ignore" : "pipe", "pipe", "pipe", ...(port ? ["ipc" as const] : [])],
    });
    if (port) dial = openDoorway(child, port);
    return child;
  }

  const run = (launch: Launch): Promise<Exit> =>
    new Promise<Exit>((settle, reject) => {
      const child = start(launch).on("error", reject);
      if (child.pid === undefined) return;
      running = child;
      watcher.watch(child);
      const printed = { stdout: "", stderr: "" };
      const isAnswering = launch.input !== undefined;
      let problem: string | undefined;
      // It may well exit without reading.
      child.stdin?.on("error", () => {}).end(launch.input);
      for (const name of ["stdout", "stderr"] as const) {
        child[name]?.setEncoding("utf8").on("data", (text: string) => {
          if (!isAnswering || name === "stderr") printed[name] = capOutput(printed[name] + text);
          else if (printed.stdout.length < MAX_ANSWER_MB * 2 ** 20) printed.stdout += text;
          else {
            problem ??= `printed more than ${MAX_ANSWER_MB} MB`;
            kill();
          }
        });
      }
      let timer = setTimeout(() => {
        problem = `timed out after ${launch.timeoutSeconds} s`;
        kill();
      }, timerMs(launch.timeoutSeconds));
      launch.signal?.addEventListener("abort", kill);
      if (launch.signal?.aborted) kill();
      child.on("exit", (code, signal) => {
        if (code !== 0) problem ??= signal ? `was killed by ${signal}` : `exited with code ${code}`;
        kill();
        running = undefined;
        watcher.watch(undefined);
        launch.signal?.removeEventListener("abort", kill);
        clearTimeout(timer);
        timer = setTimeout(() => [child.stdout, child.stderr].map((stream) => stream?.destroy()), DRAIN_MS);
      });
      child.on("close", () => {
        clearTimeout(timer);
        settle({
          problem,
          stdout: isAnswering ? printed.stdout : stripVTControlCharacters(printed.stdout),
          stderr: stripVTControlCharacters(printed.stderr),
        });
      });
    }).catch((error: NodeJS.ErrnoException) => {
      const cause = error.code === "E2BIG" ? "its task is too long for a command line" : fileProblem(error);
      return { problem: `could not be started: ${cause}`, stdout: "", stderr: "" };
    });

  return { folder, home, run, dial: (port) => dial(port), remove };
}
