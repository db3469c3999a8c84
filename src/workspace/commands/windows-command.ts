import { statSync } from "node:fs";
import { extname, resolve } from "node:path";

export interface Launch {
  readonly program: string;
  readonly args: readonly string[];
  /** The arguments are quoted already. */
  readonly verbatim: boolean;
}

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

/** On Windows `npm` is `npm.cmd`, which Node neither finds nor starts by itself. */
export function windowsLaunch(
  name: string,
  args: readonly string[],
  cwd: string,
  env: NodeJS.ProcessEnv,
): Launch {
  const program = findWindowsProgram(name, cwd, env);
  if (!program || !/\.(cmd|bat)$/i.test(program)) return { program: program ?? name, args, verbatim: false };

  // cmd.exe reads the arguments twice: here, and where the batch file passes them on with %*.
  const line = [escapeForCmd(program), ...args.map((arg) => escapeForCmd(escapeForCmd(quote(arg))))].join(
    " ",
  );
  return {
    program: variableIn(env, "COMSPEC") ?? "cmd.exe",
    args: ["/d", "/s", "/c", `"${line}"`],
    verbatim: true,
  };
}

function isFile(path: string): boolean {
  try {
    return statSync(path).isFile();
  } catch {
    return false;
  }
}

/** Backslashes are doubled only where a quote follows, the closing one included. */
function quote(arg: string): string {
  const doubled = arg.replace(/\\+/g, (run, at: number) =>
    (arg[at + run.length] ?? '"') === '"' ? run + run : run,
  );
  return `"${doubled.replaceAll('"', '\\"')}"`;
}

const escapeForCmd = (text: string): string => text.replace(/[()[\]%!^"`<>&|;, *?]/g, "^$&");
