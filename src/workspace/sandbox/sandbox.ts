import { messageOf, StoppedError } from "../../core/errors.ts";
import { encodeText } from "../../core/file-text.ts";
import { oneLine } from "../../core/text.ts";
import type { Repo, RepoFile } from "../../repo/snapshot.ts";
import { type CheckResult, capOutput, MAX_REASON_CHARS, timedOutReason, timerMs } from "../check-result.ts";
import {
  type Job,
  type Loss,
  type Outcome,
  type PythonProcess,
  startPythonProcess,
} from "./python-process.ts";

export interface Sandbox {
  /** Passes if `code` runs to its end, with the repo as its working folder. */
  runPython(code: string, repo: Repo, timeoutSeconds: number): Promise<CheckResult>;
  /** What CPython's `compile` has against the source, if anything. Nothing is executed. */
  syntaxError(source: string, path: string): Promise<string | undefined>;
  close(): Promise<void>;
}

const SYNTAX_TIMEOUT_SECONDS = 30;

/** Returns at once and warms up in the background. Jobs run one at a time, in the order of the calls. */
export function startSandbox(): Sandbox {
  let python: PythonProcess | undefined;
  let queue: Promise<unknown> = Promise.resolve();
  let closed = false;

  try {
    python = startPythonProcess();
  } catch {
    // The first job tries again, and has a caller to tell.
  }

  async function attempt(job: Job): Promise<Outcome | Loss> {
    if (!python?.isUsable()) await python?.end();
    if (closed) throw new StoppedError("The Python sandbox was closed before a check had finished.");
    try {
      if (!python?.isUsable()) python = startPythonProcess();
    } catch (error) {
      return { status: "lost", cause: "start", detail: messageOf(error) };
    }
    const outcome = await python.run(job);
    if (!python.isUsable()) await python.end();
    return outcome;
  }

  async function run(job: Job): Promise<Outcome> {
    let outcome = await attempt(job);
    // A job has no effects, so it can be repeated. Only one that takes down two processes is to blame.
    if (outcome.status === "lost") outcome = await attempt(job);
    if (outcome.status !== "lost") return outcome;
    if (closed) throw new StoppedError("The Python sandbox was closed before a check had finished.");
    switch (outcome.cause) {
      case "hang":
        return { status: "timeout" };
      case "crash":
        return { status: "failed", reason: "the interpreter crashed", output: "" };
      case "outside":
        throw new StoppedError(`The Python sandbox was stopped from outside (${outcome.detail}).`);
      case "start":
        throw new StoppedError(
          `The Python sandbox could not start: ${oneLine(outcome.detail, MAX_REASON_CHARS)}\n` +
            "It needs Node 20.12 or later and the pyodide package; reinstall the dependencies with `npm install`.",
        );
    }
  }

  function enqueue(job: () => Job, timeoutSeconds: number): Promise<CheckResult> {
    const result = queue.then(async () => resultOf(await run(job()), timeoutSeconds));
    queue = result.catch(() => {});
    return result;
  }

  return {
    runPython: (code, repo, timeoutSeconds) =>
      enqueue(
        () => ({
          kind: "check",
          source: code,
          path: "",
          files: [...repo.values()].map((file) => [file.path, bytesOf(file)]),
          timeoutMs: timerMs(timeoutSeconds),
        }),
        timeoutSeconds,
      ),
    async syntaxError(source, path) {
      const timeoutMs = timerMs(SYNTAX_TIMEOUT_SECONDS);
      const job: Job = { kind: "syntax", source, path, files: [], timeoutMs };
      return (await enqueue(() => job, SYNTAX_TIMEOUT_SECONDS)).reason;
    },
    async close() {
      closed = true;
      await python?.end();
    },
  };
}

function resultOf(outcome: Outcome, timeoutSeconds: number): CheckResult {
  // How far the output had got depends on the machine, and a replay must agree.
  if (outcome.status === "timeout")
    return { passed: false, reason: timedOutReason(timeoutSeconds), output: "" };
  const output = capOutput(outcome.output);
  if (outcome.status === "passed") return { passed: true, output };
  return { passed: false, reason: oneLine(outcome.reason, MAX_REASON_CHARS), output };
}

/** Data files keep their bytes. Source goes in as UTF-8 unless it names its encoding: Python reads no UTF-16. */
function bytesOf({ path, text, format }: RepoFile): Uint8Array {
  if (!path.endsWith(".py")) return encodeText(text, format);
  const namesEncoding = text.split("\n", 2).some((line) => /^[ \t\f]*#.*coding[:=]/.test(line));
  return format.encoding === "windows-1252" && namesEncoding ? encodeText(text, format) : Buffer.from(text);
}
