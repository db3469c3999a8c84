import { spawnSync } from "node:child_process";
import { delimiter, isAbsolute, join } from "node:path";
import { behindDoorway } from "./doorway.ts";
import { mountsFor, type Reach } from "./mounts.ts";
import { isExecutable } from "./paths.ts";

/** Root's rights over files and users, and what Codex needs for a sandbox of its own. None can undo a mount. */
const ROOT_KEEPS = ["DAC_OVERRIDE", "FOWNER", "CHOWN", "SETUID", "SETGID", "SETFCAP"];

const BASE = [
  ...["--ro-bind", "/", "/", "--dev", "/dev", "--proc", "/proc", "--bind-try", "/tmp", "/tmp"],
  ...["--unshare-pid", "--die-with-parent"],
  ...(process.getuid?.() === 0
    ? ["--cap-drop", "ALL", ...ROOT_KEEPS.flatMap((right) => ["--cap-add", `CAP_${right}`])]
    : []),
];

let found: { program: string | undefined; closesNetwork: boolean } | undefined;

/** Many containers have bubblewrap, but not the rights that it needs. */
function bubblewrap(): NonNullable<typeof found> {
  if (found) return found;
  const folders = (process.env.PATH ?? "").split(delimiter).filter(isAbsolute);
  const program = folders.map((folder) => join(folder, "bwrap")).find(isExecutable);
  const works = (...more: string[]): boolean =>
    program !== undefined &&
    spawnSync(program, [...BASE, ...more, "/bin/sh", "-c", ":"], { stdio: "ignore" }).status === 0;
  const closesNetwork = works("--unshare-net");
  found = { program: closesNetwork || works() ? program : undefined, closesNetwork };
  return found;
}

export const hasBubblewrap = (): boolean => bubblewrap().program !== undefined;

export const isNetworkClosed = ({ allowNetwork }: Pick<Reach, "allowNetwork">): boolean =>
  !allowNetwork && bubblewrap().closesNetwork;

/**
 * Gives a function that puts a command inside bubblewrap, where that works. It can then write only to `writable` and
 * /tmp. If its network is closed, `port` is the one port of this machine's loopback that it reaches: see `openDoorway`.
 */
export function confinement(
  reach: Reach,
  writable: readonly string[],
): (command: readonly string[], port?: number) => readonly string[] {
  const { program } = bubblewrap();
  if (!program) return (command) => command;
  const { mounts, emptied } = mountsFor(reach);
  const isClosed = isNetworkClosed(reach);
  const walls = [
    ...BASE,
    ...(isClosed ? ["--unshare-net"] : []),
    ...mounts,
    ...writable.flatMap((folder) => ["--bind", folder, folder]),
    ...emptied.filter((folder) => folder !== "/tmp").flatMap((folder) => ["--remount-ro", folder]),
  ];
  return (command, port) => [
    ...[program, ...walls, "--"],
    ...(isClosed && port ? behindDoorway(port, command) : command),
  ];
}
