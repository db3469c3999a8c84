import { type ChildProcess, spawn, spawnSync } from "node:child_process";
import type { Socket } from "node:net";

const IS_WINDOWS = process.platform === "win32";

/**
 * Spawn options that give a child its own process group, out of reach of the terminal's Ctrl-C. Windows has
 * no groups; there a child that is not detached ends with its parent.
 */
export const OWN_GROUP = { detached: !IS_WINDOWS, windowsHide: true } as const;

/** Kills a child that was spawned with `OWN_GROUP`, and whatever it started. */
export function killGroup(child: ChildProcess): void {
  if (child.pid === undefined) return;
  if (IS_WINDOWS) {
    if (child.exitCode !== null || child.signalCode !== null) return;
    spawnSync("taskkill", ["/pid", String(child.pid), "/t", "/f"], { stdio: "ignore", windowsHide: true });
    child.kill("SIGKILL");
    return;
  }
  try {
    process.kill(-child.pid, "SIGKILL");
  } catch {
    // Nothing is left of the group.
  }
}

// The loop ends when the pipe closes, which the system sees to however this process dies.
const WATCHER_SCRIPT = `
group=
while read -r line; do
  [ "$line" = release ] && exit
  group=$line
done
[ -z "$group" ] || kill -s KILL -- "-$group"
[ -z "$1" ] || rm -rf -- "$1" || { sleep 1; chmod -R u+rwX "$1"; rm -rf -- "$1"; }
`;

export interface Watcher {
  /** Names the child whose group is to be killed, or none once that is done and its id may be reused. */
  watch(child: ChildProcess | undefined): void;
  release(): void;
}

/** A small process that cleans up if this one dies first, even by `kill -9`. */
export function startWatcher(scratchDir = ""): Watcher {
  if (IS_WINDOWS) return { watch() {}, release() {} };
  const watcher = spawn("/bin/sh", ["-c", WATCHER_SCRIPT, "watcher", scratchDir], {
    detached: true,
    stdio: ["pipe", "ignore", "ignore"],
    cwd: "/",
    env: { PATH: process.env.PATH },
  });
  // An image without a shell loses only this last resort.
  watcher.on("error", () => {}).unref();
  const input = (watcher.stdin as Socket | null)?.on("error", () => {}).unref();
  return {
    watch: (child) => void input?.write(`${child?.pid ?? ""}\n`),
    release: () => void input?.end("release\n"),
  };
}
