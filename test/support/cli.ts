import { type ChildProcess, spawn } from "node:child_process";
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { packagePath } from "../../src/core/package-path.ts";
import { startModelServer } from "./model-server.ts";

export interface Finished {
  readonly code: number | null;
  readonly stdout: string;
  readonly stderr: string;
}

const TSX = new URL("../../node_modules/tsx/dist/loader.mjs", import.meta.url).href;

/** A loopback address that nothing listens on. */
export async function closedAddress(): Promise<string> {
  const server = await startModelServer({ respond: () => "" });
  await server.close();
  return server.url;
}

/** The machine's environment without anything that could lead to a real backend, or to the user's own agent programs. */
export function isolatedEnv(extra: Record<string, string> = {}): NodeJS.ProcessEnv {
  const kept = Object.entries(process.env).filter(
    ([name]) => !/GROQ|GEMINI|OLLAMA|ANTHROPIC|OPENAI|COLUMNS/.test(name),
  );
  const PATH = (process.env.PATH ?? "")
    .split(delimiter)
    .filter(
      (folder) => !["claude", "codex", "pi", "mini"].some((program) => existsSync(join(folder, program))),
    )
    .join(delimiter);
  return { ...Object.fromEntries(kept), PATH, ...extra };
}

/** `npm test` compiles the command first. Other suites start it as a clone's user does. */
export const COMMAND = process.env.TEST_BUILD
  ? [join(process.env.TEST_BUILD, "cli/bin.js")]
  : ["--import", TSX, packagePath("benchmark.ts")];

/** Starts the real command as a process of its own. */
export function startCli(
  args: string[],
  cwd: string,
  env?: Record<string, string>,
): { child: ChildProcess; finished: Promise<Finished> } {
  const child = spawn(process.execPath, [...COMMAND, ...args], {
    cwd,
    env: isolatedEnv(env),
  });
  const output = { stdout: "", stderr: "" };
  for (const name of ["stdout", "stderr"] as const) {
    child[name].setEncoding("utf8").on("data", (chunk) => {
      output[name] += chunk;
    });
  }
  return {
    child,
    finished: new Promise((resolve) => child.on("close", (code) => resolve({ code, ...output }))),
  };
}

export const cli = (args: string[], cwd: string, env?: Record<string, string>): Promise<Finished> =>
  startCli(args, cwd, env).finished;
