import type { ChildProcess, ChildProcessByStdio } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, statSync } from "node:fs";
import { rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { basename, delimiter, dirname, join, posix, resolve } from "node:path";
import type { Readable } from "node:stream";
import { stripVTControlCharacters } from "node:util";
import spawn from "cross-spawn";
import { fileProblem, InputError, StoppedError } from "../../core/errors.ts";
import { escapeRegExp, oneLine } from "../../core/text.ts";
import type { RepoFile } from "../../repo/snapshot.ts";
import { type CheckResult, capOutput, MAX_REASON_CHARS, timedOutReason, timerMs } from "../check-result.ts";
import { onInterrupt } from "../interrupt.ts";
import { killGroup, OWN_GROUP, startWatcher } from "../process-group.ts";
import { addPackages, type CommitFiles, commitLayer } from "./commit-copy.ts";
import { confinement } from "./confine/bubblewrap.ts";
import type { Reach } from "./confine/mounts.ts";
import { importingCopy } from "./editable-installs.ts";
import { commandEnvironment, inOtherHome } from "./environment.ts";
import { programNotFound } from "./programs.ts";
import { copyPaths, pathInCopy, realPathOf, removeScratch, type Scratch, writeEdit } from "./scratch-copy.ts";

/** Keeps a command from the user's home folder, and gives it another. */
export interface Confined {
  readonly reach: Reach;
  readonly home: string;
}

/** What a copy of the repo holds. */
export interface Layout {
  /** The user's repo folder, never written to. */
  readonly root: string;
  /** Absolute paths not to copy, such as the results folder. */
  readonly exclude: readonly string[];
  /** In place of the files that are in `root` now. */
  readonly commit?: CommitFiles;
  /** Laid over the copy. */
  readonly edited: readonly RepoFile[];
  readonly deleted?: readonly string[];
  /** Where in the copy a command runs, if not at its top. */
  readonly folder?: string;
  readonly confined?: Confined | undefined;
}

/** How to have a test runner write a report. */
export interface Reporting {
  launch(
    file: string,
    cwd: string,
  ): { readonly command: readonly string[]; readonly env?: Record<string, string> };
  /** It goes to standard output, and not to the file. */
  readonly isPrinted?: boolean;
}

export interface Execution {
  readonly result: CheckResult;
  /** False where the command did not start, or was killed. */
  readonly hasExited: boolean;
  readonly seconds: number;
  /** Empty where there is none. */
  readonly report: string;
}

export interface CommandCheck extends Layout {
  readonly command: readonly string[];
  readonly timeoutSeconds: number;
  readonly reporting?: Reporting;
  /** Variables to drop, besides those that look secret. */
  readonly hiddenEnv: readonly string[];
}

/** How long to wait for output once the command is gone. A process that left its group may hold the pipes. */
const DRAIN_MS = 1000;
const MAX_REPORT_BYTES = 2 ** 27;

class UnwritableEdit extends StoppedError {}

/** Gives a function that puts a layout into the scratch copy. */
function layerOf(scratch: Scratch, signal: AbortSignal): (layout: Layout) => Promise<void> {
  const layCommit = commitLayer(scratch, signal);
  const change = (path: string, work: () => void): void => {
    try {
      work();
    } catch (error) {
      const problem = `${path} cannot be written: ${fileProblem(error)}`;
      if ((error as NodeJS.ErrnoException).code === "ENOSPC") throw new StoppedError(`${problem}.`);
      throw new UnwritableEdit(problem.replaceAll(scratch.copy, "."));
    }
  };
  return async ({ root, commit, edited, deleted = [] }) => {
    await (commit ? layCommit(commit) : copyPaths(scratch, ["."], signal)).catch((error: unknown) => {
      signal.throwIfAborted();
      if (error instanceof InputError) throw error;
      throw new StoppedError(`Cannot copy ${root} to ${scratch.copy}: ${fileProblem(error)}.`);
    });
    for (const path of deleted) change(path, () => rmSync(pathInCopy(scratch.copy, path), { force: true }));
    for (const file of edited) change(file.path, () => writeEdit(scratch.copy, file));
  };
}

/** Lays the files into a folder that is new or empty. The packages that are installed in `parents` are added to its own. */
export async function copyTo(folder: string, layout: Layout, parents: readonly string[] = []): Promise<void> {
  const [copy, { signal }] = [realPathOf(resolve(folder)), new AbortController()];
  await layerOf(scratchOf(layout, copy), signal)(layout);
  for (const root of parents) await addPackages(scratchOf({ ...layout, root }, copy), signal);
}

/** Runs the command, with no shell, in a fresh copy of the repo. Passes on exit code 0. */
export function runCommandCheck(check: CommandCheck): Promise<CheckResult> {
  return inScratchCopy(check, async (run) => (await run(check)).result);
}

/** Lends a scratch copy. Checks of commits may share it, one at a time, so that dependencies are copied once. */
export async function inScratchCopy<T>(
  source: Pick<Layout, "root" | "exclude">,
  work: (run: (check: CommandCheck) => Promise<Execution>) => Promise<T>,
): Promise<T> {
  const folder = makeScratchFolder(source.root);
  const watcher = startWatcher(folder);
  const interruption = new AbortController();
  let running: ChildProcess | undefined;
  const stopListening = onInterrupt(() => {
    interruption.abort(new StoppedError("A command check was interrupted."));
    if (running) killGroup(running);
    removeScratch(folder);
  });
  // Some tools take a project's name from its folder.
  const copy = join(folder, basename(realPathOf(resolve(source.root))) || "repo");
  const scratch = scratchOf({ ...source, exclude: [folder, ...source.exclude] }, copy);
  const lay = layerOf(scratch, interruption.signal);

  async function run(check: CommandCheck): Promise<Execution> {
    if (!check.command[0] || check.command.some((part) => part.includes("\0"))) {
      throw new InputError("A check's command must be a program and its arguments, such as [npm, test].");
    }
    interruption.signal.throwIfAborted();
    try {
      await lay(check);
    } catch (error) {
      if (error instanceof UnwritableEdit) return notRun(error.message);
      throw error;
    }
    const result = await execute(check, scratch, (child) => {
      running = child;
      watcher.watch(child);
    }).catch((error: unknown) => notStarted(check, error));
    interruption.signal.throwIfAborted();
    return result;
  }

  try {
    return await work(run);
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

function scratchOf(source: Pick<Layout, "root" | "exclude">, copy: string): Scratch {
  const root = realPathOf(resolve(source.root));
  const spellings = [root, resolve(source.root)].map(escapeRegExp);
  const mention = new RegExp(`(?<![\\w.-])(?:${spellings.join("|")})(?=[/\\\\:;"'\\r\\n]|$)`, "g");
  return {
    root,
    copy,
    excluded: new Set([copy, ...source.exclude.map(realPathOf)]),
    relocate: (text) => text.replace(mention, () => copy),
  };
}

function execute(
  check: CommandCheck,
  scratch: Scratch,
  setRunning: (child: ChildProcess | undefined) => void,
): Promise<Execution> {
  return new Promise((settle, reject) => {
    const { reporting, confined } = check;
    // Beside the copy, so that no edit can stand in for it.
    const reportFile = join(dirname(scratch.copy), ".test-report");
    rmSync(reportFile, { force: true, recursive: true });
    const cwd = resolve(scratch.copy, check.folder ?? ".");
    const launch = reporting?.launch(reportFile, cwd) ?? { command: check.command };
    const command = launch.command.map(scratch.relocate);
    const [program = "", ...args] = confined
      ? confinement(confined.reach, [dirname(scratch.copy), confined.home])(command)
      : command;
    const inherited = commandEnvironment(check.hiddenEnv, scratch);
    const own = Object.entries(launch.env ?? {}).map(([name, value]) => [name, scratch.relocate(value)]);
    const env = {
      ...(confined ? inOtherHome(inherited, confined.home) : inherited),
      PWD: cwd,
      ...Object.fromEntries(own),
    };
    const { PYTHONPATH } = importingCopy(scratch.root, scratch.copy, command[0]);
    if (PYTHONPATH) env.PYTHONPATH = [env.PYTHONPATH ?? [], PYTHONPATH].flat().join(delimiter);
    const startedAt = performance.now();
    const child = spawn(program, args, {
      ...OWN_GROUP,
      cwd,
      env,
      stdio: ["ignore", "pipe", "pipe"],
    }) as ChildProcessByStdio<null, Readable, Readable>;
    child.on("error", reject);
    if (child.pid === undefined) return;
    setRunning(child);

    const streams = [child.stdout, child.stderr];
    let [printed, report] = ["", ""];
    for (const stream of streams) {
      stream.setEncoding("utf8").on("data", (text: string) => {
        if (!reporting?.isPrinted || stream === child.stderr)
          printed = capOutput(printed + text.replaceAll(cwd, "."));
        else if (report.length < MAX_REPORT_BYTES) report += text;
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
      const ending = signal ? `was killed by ${signal}` : `exited with code ${code}`;
      const reason = timedOut
        ? timedOutReason(check.timeoutSeconds)
        : `\`${oneLine(check.command.join(" "), 100)}\` ${ending}`;
      settle({
        result: code === 0 && !timedOut ? { passed: true, output } : failed(reason, output),
        hasExited: !timedOut && !signal,
        seconds: (performance.now() - startedAt) / 1000,
        // The copy's path differs from run to run, and can be part of a test's name.
        report: (report || reportIn(reportFile))
          .replaceAll(JSON.stringify(cwd).slice(1, -1), ".")
          .replaceAll(cwd, "."),
      });
    });
  });
}

function notStarted({ command: [program = ""], edited }: CommandCheck, error: unknown): Execution {
  // A script that an edit broke is the edit's fault, not the scenario's.
  if (edited.some((file) => file.path === posix.normalize(program)) && program.includes("/")) {
    return notRun(`${program} cannot be started`);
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

function reportIn(file: string): string {
  const stats = statSync(file, { throwIfNoEntry: false });
  return stats?.isFile() && stats.size <= MAX_REPORT_BYTES ? readFileSync(file, "utf8") : "";
}

function notRun(reason: string): Execution {
  return { result: failed(reason, ""), hasExited: false, seconds: 0, report: "" };
}
