import { lstatSync, mkdirSync, unlinkSync, writeFileSync } from "node:fs";
import { basename, delimiter, dirname, join, sep } from "node:path";
import { oneLine } from "../../core/text.ts";
import { holds, upFrom } from "../../workspace/commands/confine/paths.ts";
import { importingCopy } from "../../workspace/commands/editable-installs.ts";
import { type AgentFile, fillPlaceholders } from "./agent-file.ts";
import type { Bridge } from "./bridge.ts";
import { locate, pathsIn } from "./installed.ts";
import { type Exit, openScratch, type Scratch } from "./scratch.ts";

export interface Program {
  readonly file: AgentFile;
  /** The name that `{model}` stands for, on which a program's prompt can depend. */
  readonly model: string;
  /** The user's repo folder. */
  readonly root: string;
  /** Paths that hold answers. */
  readonly hidden: readonly string[];
  readonly allowNetwork: boolean;
  /** The checkout itself stays in sight, also in the home folder. */
  readonly readsRepo?: boolean;
  /** The user chose the context window, so a request that is over it is a result. */
  readonly hasChosenWindow?: boolean;
}

interface Job {
  readonly task: string;
  readonly session: string;
  readonly resumes: boolean;
  readonly signal: AbortSignal;
}

const MAX_QUOTED_OUTPUT = 200;

export const HOW_TO_CONNECT =
  "Its agent file must point it at {url}, with {key}. It starts in a copy of the repo, so a script beside that file is {folder}/NAME.";

/** Where a program's copy of the repo lies. */
export const copyIn = ({ folder }: Scratch, root: string): string =>
  join(folder, "work", basename(root) || "repo");

export const openScratchFor = ({ file, root, hidden, allowNetwork, readsRepo }: Program): Scratch =>
  openScratch({
    named: pathsIn(file),
    folder: file.folder,
    readable: [...(file.readable ?? []), ...(readsRepo ? [root] : [])],
    repo: root,
    hidden,
    allowNetwork,
  });

/** This process is not confined, so it follows no link: not a toolchain's, and not one that the program left. */
function writeInHome({ home }: Scratch, name: string, text: string): void {
  const path = join(home, name);
  for (const each of upFrom(path).reverse())
    if (holds(home, each) && lstatSync(each, { throwIfNoEntry: false })?.isSymbolicLink()) unlinkSync(each);
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, text);
}

/** Runs the program once, in its copy of the repo. */
export function launch(
  { file, model, root }: Program,
  scratch: Scratch,
  { url, key }: Pick<Bridge, "url" | "key">,
  { task, session, resumes, signal }: Job,
): Promise<Exit> {
  const copy = copyIn(scratch, root);
  // What is installed in the repo, such as a virtual environment, is used from the copy.
  const inCopy = (path: string): string =>
    path.startsWith(root + sep) ? copy + path.slice(root.length) : path;
  const searchPath = (process.env.PATH ?? "").split(delimiter).map(inCopy).join(delimiter);
  const fill = (text: string): string =>
    fillPlaceholders(text, {
      url,
      key,
      home: scratch.home,
      folder: file.folder,
      session,
      model,
      task,
      searchPath,
    });
  for (const [path, text] of Object.entries(file.files)) writeInHome(scratch, path, fill(text));
  const [name = "", ...args] = (resumes && file.resume ? file.resume : file.start).map(fill);
  const env = {
    PATH: searchPath,
    ...importingCopy(root, copy),
    ...Object.fromEntries(Object.entries(file.env).map(([variable, value]) => [variable, fill(value)])),
  };
  const command = [locate(name, file, copy) ?? name, ...args];
  return scratch.run({ command, cwd: copy, env, url, timeoutSeconds: file.timeout, signal });
}

/** The last whole lines that fit, or the start of the last one. */
function lastWords({ stdout, stderr }: Exit): string {
  const output = stderr.trim() || stdout.trim();
  const start =
    output.length <= MAX_QUOTED_OUTPUT ? 0 : output.indexOf("\n", output.length - MAX_QUOTED_OUTPUT);
  return output.slice(start < 0 ? output.lastIndexOf("\n") + 1 : start);
}

export function failureOf(exit: Exit, { errorPattern }: AgentFile): string | undefined {
  const { problem, stdout, stderr } = exit;
  const reported = errorPattern && new RegExp(errorPattern).exec(stdout + stderr);
  if (!problem && !reported) return undefined;
  const said = reported ? (reported[1] ?? reported[0]) : lastWords(exit);
  const fix = problem?.startsWith("timed out") ? " (its agent file sets the timeout)" : "";
  return `${problem ?? "reported an error"}${fix}${said && `: ${oneLine(said, MAX_QUOTED_OUTPUT)}`}`;
}

/** What became of a program that sent no request, as a clause. */
export function silenceOf(exit: Exit, failure: string | undefined, bridge: Bridge): string {
  const refusal = bridge.lastRefusal();
  const said = oneLine(lastWords(exit), MAX_QUOTED_OUTPUT);
  const did = failure ?? (said && `printed "${said}"`);
  return `${did ? `${did}, and ` : ""}sent the bridge no request${refusal ? ` that it could take (${oneLine(refusal, 200)})` : ""}`;
}
