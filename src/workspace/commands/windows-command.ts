import { readFileSync, statSync } from "node:fs";
import { dirname, extname, resolve } from "node:path";

const variableIn = (env: NodeJS.ProcessEnv, wanted: string): string | undefined =>
  Object.entries(env).find(([key]) => key.toUpperCase() === wanted)?.[1];

export function findWindowsProgram(name: string, cwd: string, env: NodeJS.ProcessEnv): string | undefined {
  const folders = /[\\/]/.test(name)
    ? [cwd]
    : [cwd, ...(variableIn(env, "PATH") ?? "").replaceAll('"', "").split(";")];
  const endings = (variableIn(env, "PATHEXT") ?? ".COM;.EXE;.BAT;.CMD").toLowerCase().split(";");
  const names = endings.includes(extname(name).toLowerCase())
    ? [name]
    : endings.map((ending) => name + ending);
  return folders.flatMap((folder) => names.map((file) => resolve(cwd, folder, file))).find(isFile);
}

/**
 * npm installs a program on Windows as a batch file, and cmd.exe can pass on neither a line end nor a long text. This
 * gives the command that such a file would start. Any other command stays as it is.
 */
export function withoutBatchFile(command: readonly string[]): readonly string[] {
  const [program = "", ...args] = command;
  if (!/\.cmd$/i.test(program) || !isFile(program)) return command;
  const text = readFileSync(program, "utf8");
  const [, flags = "", path] = /((?:\s+-\S+)*)\s+"%~?dp0%?\\([^"]+)"\s+%\*/.exec(text) ?? [];
  if (!path) return command;
  const target = resolve(dirname(program), ...path.split("\\"));
  if (/\.exe$/i.test(target)) return [target, ...args];
  if (!text.includes("node.exe")) return command;
  const ownNode = resolve(dirname(program), "node.exe");
  return [isFile(ownNode) ? ownNode : "node", ...(flags.match(/\S+/g) ?? []), target, ...args];
}

function isFile(path: string): boolean {
  try {
    return statSync(path).isFile();
  } catch {
    return false;
  }
}
