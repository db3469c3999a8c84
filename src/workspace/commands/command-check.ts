import { type ChildProcess, spawn } from "node:child_process";
import { mkdtempSync, statSync } from "node:fs";
import { rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { basename, join, posix, resolve } from "node:path";
import { stripVTControlCharacters } from "node:util";
import { fileProblem, InputError, StoppedError } from "../../core/errors.ts";
import { escapeRegExp, oneLine } from "../../core/text.ts";
import type { RepoFile } from "../../repo/snapshot.ts";
import { type CheckResult, capOutput, MAX_REASON_CHARS, timedOutReason, timerMs } from "../check-result.ts";
import { onInterrupt } from "../interrupt.ts";
import { killGroup, OWN_GROUP, startWatcher } from "../process-group.ts";
import { commandEnvironment } from "./environment.ts";
import { programNotFound } from "./programs.ts";
import { copyRepo, realPathOf, removeScratch, type Scratch, writeEdit } from "./scratch-copy.ts";
import { windowsLaunch } from "./windows-command.ts";

export interface CommandCheck {
  readonly command: readonly string[];
  readonly timeoutSeconds: number;
  /** The user's repo folder, never written to. */
  readonly root: string;
  /** Laid over the copy. */
  readonly edited: readonly RepoFile[];
  /** Absolute paths not to copy, such as the results folder. */
  readonly exclude: readonly string[];
  /** Variables to drop, besides those that look secret. */
  readonly hiddenEnv: readonly string[];
}

/** How long to wait for output once the command is gone. A process that left its group may hold the pipes. */
const DRAIN_MS = 1000;

/** Runs the command, with no shell, in a fresh copy of the repo. Passes on exit code 0. */
export async function runCommandCheck(check: CommandCheck): Promise<CheckResult> {
  if (!check.command[0] || check.command.some((part) => part.includes("\0"))) {
    throw new InputError("A check's command must be a program and its arguments, such as [npm, test].");
  }
  const folder = makeScratchFolder(check.root);
  const watcher = startWatcher(folder);
  const interruption = new AbortController();
  let running: ChildProcess | undefined;
  const stopListening = onInterrupt(() => {
    interruption.abort(new StoppedError("A command check was interrupted."));
    if (running) killGroup(running);
    removeScratch(folder);
  });

  try {
    const scratch = scratchOf(check, folder);
    await copyRepo(scratch, interruption.signal).catch((error: unknown) => {
      interruption.signal.throwIfAborted();
      throw new StoppedError(
        `Cannot copy ${check.root} to ${folder} for a command check: ${fileProblem(error)}.`,
      );
    });
    for (const file of check.edited) {
      try {
        writeEdit(scratch.copy, file);
      } catch (error) {
        const problem = `${file.path} cannot be written: ${fileProblem(error)}`;
        if ((error as NodeJS.ErrnoException).code === "ENOSPC") throw new StoppedError(`${problem}.`);
        return failed(problem.replaceAll(scratch.copy, "."), "");
      }
    }
    const result = await execute(check, scratch, (child) => {
      running = child;
      watcher.watch(child);
    }).catch((error: unknown) => notStarted(check, error));
    interruption.signal.throwIfAborted();
    return result;
  } finally {
    // Not blocking in the usual case, as other checks' timeouts are running.
    await rm(folder, { recursive: true, force: true }).catch(() => removeScratch(folder));
    watcher.release();
    stopListening();
  }
}

function makeScratchFolder(root: string): string {
  if (!statSync(root, { throwIfNoEntry: false })?.isDirectory()) {
    throw new InputError(`The repo ${root} is not a folder. Correct the scenario's \`repo\`.`);
  }
  try {
    return realPathOf(mkdtempSync(join(tmpdir(), "token-bench-")));
  } catch (error) {
    throw new StoppedError(
      `Cannot make a folder in ${tmpdir()}: ${fileProblem(error)}. Set TMPDIR to another.`,
    );
  }
}

function scratchOf(check: CommandCheck, folder: string): Scratch {
  const root = realPathOf(resolve(check.root));
  // Some tools take a project's name from its folder.
  const copy = join(folder, basename(root) || "repo");
  const spellings = [root, resolve(check.root)].map(escapeRegExp);
  const mention = new RegExp(`(?<![\\w.-])(?:${spellings.join("|")})(?=[/\\\\:;"'\\r\\n]|$)`, "g");
  return {
    root,
    copy,
    excluded: new Set([folder, ...check.exclude.map(realPathOf)]),
    relocate: (text) => text.replace(mention, () => copy),
  };
}

function execute(
  check: CommandCheck,
  scratch: Scratch,
  setRunning: (child: ChildProcess | undefined) => void,
): Promise<CheckResult> {
  return new Promise((settle, reject) => {
    const [name = "", ...rest] = check.command.map(scratch.relocate);
    const env = commandEnvironment(check.hiddenEnv, scratch);
    const { program, args, verbatim } =
      process.platform === "win32"
        ? windowsLaunch(name, rest, scratch.copy, env)
        : { program: name, args: rest, verbatim: false };
    const child = spawn(program, args, {
      ...OWN_GROUP,
      cwd: scratch.copy,
      env,
      stdio: ["ignore", "pipe", "pipe"],
      windowsVerbatimArguments: verbatim,
    });
    child.on("error", reject);
    if (child.pid === undefined) return;
    setRunning(child);

    const streams = [child.stdout, child.stderr];
    let printed = "";
    for (const stream of streams) {
      stream.setEncoding("utf8").on("data", (text: string) => {
        printed = capOutput(printed + text.replaceAll(scratch.copy, "."));
      });
    }

    let timedOut = false;
    let timer = setTimeout(() => {
      timedOut = true;
      killGroup(child);
    }, timerMs(check.timeoutSeconds));
    child.on("exit", () => {
      killGroup(child);
      setRunning(undefined);
      clearTimeout(timer);
      timer = setTimeout(() => {
        for (const stream of streams) stream.destroy();
      }, DRAIN_MS);
    });
    child.on("close", (code, signal) => {
      clearTimeout(timer);
      const output = stripVTControlCharacters(printed);
      if (timedOut) return settle(failed(timedOutReason(check.timeoutSeconds), output));
      if (code === 0) return settle({ passed: true, output });
      const ending = signal ? `was killed by ${signal}` : `exited with code ${code}`;
      settle(failed(`\`${oneLine(check.command.join(" "), 100)}\` ${ending}`, output));
    });
  });
}

function notStarted({ command: [program = ""], edited }: CommandCheck, error: unknown): CheckResult {
  // A script that an edit broke is the edit's fault, not the scenario's.
  if (edited.some((file) => file.path === posix.normalize(program)) && program.includes("/")) {
    return failed(`${program} cannot be started`, "");
  }
  const { code } = error as NodeJS.ErrnoException;
  if (code === "ENOENT") throw programNotFound(program);
  if (code === "EACCES" || code === "ENOEXEC" || code === "ENOTDIR") {
    throw new InputError(
      `The check's program "${program}" cannot be started: ${fileProblem(error)}. ` +
        "Make it executable, or name its interpreter first.",
    );
  }
  throw new StoppedError(`The check's program "${program}" could not be started: ${fileProblem(error)}.`);
}

function failed(reason: string, output: string): CheckResult {
  return { passed: false, reason: oneLine(reason, MAX_REASON_CHARS), output };
}
