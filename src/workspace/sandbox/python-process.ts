import { spawn } from "node:child_process";
import { realpathSync } from "node:fs";
import { createRequire } from "node:module";
import type { Socket } from "node:net";
import { dirname, join } from "node:path";
import { packagePath } from "../../core/package-path.ts";
import { OWN_GROUP, startWatcher } from "../process-group.ts";
import { imagePath, isTrusted, saveImage } from "./image-cache.ts";

export interface Job {
  readonly kind: "check" | "syntax";
  readonly source: string;
  readonly path: string;
  readonly files: readonly (readonly [path: string, bytes: Uint8Array])[];
  readonly timeoutMs: number;
}

export type Outcome =
  | { readonly status: "passed"; readonly output: string }
  | { readonly status: "failed"; readonly reason: string; readonly output: string }
  | { readonly status: "timeout" };

/** The process ended, or had to be ended, without an answer. */
export interface Loss {
  readonly status: "lost";
  /** "outside" is a signal that no check can have caused, such as Ctrl-C. */
  readonly cause: "start" | "outside" | "crash" | "hang";
  readonly detail: string;
}

export interface PythonProcess {
  /** One job at a time. Never rejects. */
  run(job: Job): Promise<Outcome | Loss>;
  isUsable(): boolean;
  end(): Promise<void>;
}

const START_LIMIT_MS = 120_000;
/** The child times its own jobs. This much later, it is taken to be stuck. */
const GRACE_MS = 20_000;
const OUTSIDE_SIGNALS: readonly (string | null)[] = ["SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT", "SIGKILL"];
const WINDOWS_CTRL_C_EXIT = 0xc000013a;

function launchOf(): { nodeArguments: string[]; image: string } {
  // Permissions are matched against real paths, and a package manager may have linked either folder.
  const ownDir = realpathSync(packagePath("src/workspace/sandbox"));
  const pyodideDir = dirname(realpathSync(createRequire(import.meta.url).resolve("pyodide")));
  const image = imagePath(ownDir, pyodideDir);
  const usable = isTrusted(image) ? [realpathSync(image)] : [];
  const nodeArguments = [
    process.allowedNodeEnvironmentFlags.has("--permission") ? "--permission" : "--experimental-permission",
    `--allow-fs-read=${join(ownDir, "*")}`,
    `--allow-fs-read=${join(pyodideDir, "*")}`,
    ...usable.map((path) => `--allow-fs-read=${path}`),
    "--disallow-code-generation-from-strings",
    "--no-warnings",
    "--max-old-space-size=512",
    "--max-semi-space-size=1",
    // Checks are short. Optimizing the interpreter would cost more time and memory than it gave back.
    "--liftoff-only",
    // Python's own recursion limit must be reached first, also where each level passes through C.
    "--stack-size=4000",
    join(ownDir, "child.mjs"),
    pyodideDir,
    ...usable,
  ];
  return { nodeArguments, image };
}

/** Starts the child. It keeps this process alive only while `run` or `end` is waiting. */
export function startPythonProcess(): PythonProcess {
  const { nodeArguments, image } = launchOf();
  const child = spawn(process.execPath, nodeArguments, {
    ...OWN_GROUP,
    env: { TZ: "UTC" },
    stdio: ["ignore", "ignore", "pipe", "ipc"],
    serialization: "advanced",
  });
  const watcher = startWatcher();
  watcher.watch(child);
  let started = false;
  let usable = true;
  let stderr = "";
  let deliver: (outcome: Outcome) => void = () => {};

  child.stderr?.setEncoding("utf8").on("data", (text: string) => {
    stderr = (stderr + text).slice(-2000);
  });
  // Waiters subscribe and unsubscribe: racing each job against one lasting promise would leak every result.
  let loss: Loss | undefined;
  let onLoss: (loss: Loss) => void = () => {};
  const gone = new Promise<void>((resolve) => {
    const lose = (outside: boolean, detail: string): void => {
      usable = false;
      if (!loss) watcher.release();
      loss ??= { status: "lost", cause: outside ? "outside" : started ? "crash" : "start", detail };
      onLoss(loss);
      resolve();
    };
    child.on("error", (error) => lose(false, error.message));
    child.on("close", (code, signal) =>
      lose(
        OUTSIDE_SIGNALS.includes(signal) || code === WINDOWS_CTRL_C_EXIT,
        /^\w*Error\b.*/m.exec(stderr)?.[0] ?? signal ?? (stderr.trim() || `exit code ${code}`),
      ),
    );
  });
  child.on("message", (message: "ready" | { image: Uint8Array } | { outcome: Outcome; worn: boolean }) => {
    if (message === "ready") {
      started = true;
      return deliver({ status: "passed", output: "" });
    }
    if ("image" in message) return started ? undefined : saveImage(image, message.image);
    if (message.worn) usable = false;
    deliver(message.outcome);
  });
  child.unref();
  child.channel?.unref();
  (child.stderr as Socket | null)?.unref();

  /** The timer is also what keeps this process alive meanwhile. */
  function nextMessage(limitMs: number, cause: Loss["cause"]): Promise<Outcome | Loss> {
    if (loss) return Promise.resolve(loss);
    return new Promise((resolve) => {
      // Counted in ticks, so that a suspended or busy parent does not blame the child for the gap.
      let ticksLeft = Math.ceil(limitMs / 1000);
      const timer = setInterval(() => {
        if (--ticksLeft > 0) return;
        usable = false;
        child.kill("SIGKILL");
        settle({ status: "lost", cause, detail: "it did not answer" });
      }, 1000);
      const settle = (result: Outcome | Loss): void => {
        clearInterval(timer);
        resolve(result);
      };
      deliver = onLoss = settle;
    });
  }

  return {
    async run(job) {
      if (!started) {
        const first = await nextMessage(START_LIMIT_MS, "start");
        if (first.status === "lost") return first;
      }
      // A failed send means that the child is gone, which "close" reports.
      if (!loss) child.send(job, () => {});
      return nextMessage(job.timeoutMs + GRACE_MS, "hang");
    },
    isUsable: () => usable,
    async end() {
      usable = false;
      const keepAlive = setInterval(() => {}, 1000);
      child.kill("SIGKILL");
      await gone;
      clearInterval(keepAlive);
    },
  };
}
