import { existsSync, statSync } from "node:fs";
import { delimiter, dirname, isAbsolute, join } from "node:path";
import { credentialsIn, installOf, installsIn, pythonsOf } from "./installs.ts";
import { holds, linksTo, realPaths, upFrom } from "./paths.ts";
import { privatePaths } from "./private.ts";
import { keptByToolchains } from "./toolchains.ts";

/** What one program may reach. */
export interface Reach {
  /** The paths in its command, as its file gives them: never a word of a task, a log or a model. */
  readonly named: readonly string[];
  /** The folder of its file. */
  readonly folder?: string;
  /** What its file adds. */
  readonly readable?: readonly string[];
  /** The repo that it works on a copy of. */
  readonly repo?: string;
  /** Paths that hold answers. One that holds the program itself stays readable. */
  readonly hidden?: readonly string[];
  readonly allowNetwork: boolean;
}

const NAME_SERVICE = ["/etc/resolv.conf", "/run/systemd/resolve"];

const onPath = new Map<string, string[]>();

/** Those that would be hidden. Thousands of links are followed, so this is done once. */
function installsOnPath(): string[] {
  const [{ PATH = "" }, secret] = [process.env, privatePaths()];
  const key = [PATH, ...secret].join();
  const isPrivate = (path: string): boolean => secret.some((folder) => holds(folder, path));
  const found =
    onPath.get(key) ??
    [...new Set(PATH.split(delimiter).filter(isAbsolute).flatMap(installsIn))].filter((path) =>
      [path, ...realPaths([dirname(path), path])].some(isPrivate),
    );
  onPath.set(key, found);
  return found;
}

function installsFor({ named, repo, allowNetwork }: Reach): string[] {
  return [
    ...[...named, process.execPath].filter(isAbsolute).flatMap((path) => installOf(path)),
    ...installsOnPath(),
    ...keptByToolchains(allowNetwork).flatMap(({ path, isManager }) => (isManager ? [] : path)),
    ...(repo ? pythonsOf(repo) : []),
    ...(allowNetwork ? NAME_SERVICE : []),
  ];
}

/** Whether each real path is shown. The rule for the nearest folder around a file decides. */
function rulesFor(reach: Reach, installs: readonly string[]): Map<string, boolean> {
  const [secret, answers] = [privatePaths(), realPaths(reach.hidden ?? [])];
  const [named, own] = [realPaths([...reach.named, process.execPath]), realPaths([reach.folder ?? ""])];
  const holders = answers.filter((path) => !secret.includes(path) && named.some((file) => holds(path, file)));
  const isAnswer = (path: string): boolean =>
    answers.some((answer) => holds(answer, path) && !holders.includes(answer) && !secret.includes(answer));
  const needed = realPaths(installs).filter((path) => !isAnswer(path));
  const isPrivate = (path: string): boolean => secret.some((folder) => holds(folder, path));
  const logins = needed
    .filter((path) => isPrivate(path) && !own.includes(path))
    .flatMap((path) => [...credentialsIn(path), join(path, "cache/vcs")]);
  // For one and the same path, the later rule holds.
  const rules: [readonly string[], boolean][] = [
    [[...needed, ...own.filter((path) => !isAnswer(path))], true],
    [[...secret, ...realPaths(logins)], false],
    [realPaths(reach.readable ?? []), true],
    [answers, false],
    [holders, true],
  ];
  return new Map(rules.flatMap(([paths, isShown]) => paths.map((path) => [path, isShown] as const)));
}

/** Bubblewrap's arguments for what is hidden and shown, and the folders that they leave empty and writable. */
export function mountsFor(reach: Reach): { mounts: string[]; emptied: string[] } {
  const installs = installsFor(reach);
  const rules = rulesFor(reach, installs);
  const isInShown = (path: string): boolean =>
    rules.get(upFrom(path).find((folder, at) => at > 0 && rules.has(folder)) ?? "") ?? true;
  const answers = realPaths(reach.hidden ?? []);
  const [mounts, emptied]: [string[], string[]] = [[], []];
  for (const [path, isShown] of [...rules].sort(([a], [b]) => a.length - b.length)) {
    // A repo in /tmp that stays in sight must still not be written to.
    if (isShown && (!isInShown(path) || answers.includes(path))) mounts.push("--ro-bind", path, path);
    if (isShown || !isInShown(path)) continue;
    if (statSync(path).isDirectory()) {
      mounts.push("--tmpfs", path);
      emptied.push(path);
    } else mounts.push("--ro-bind", "/dev/null", path);
  }
  const wanted = new Set([...installs, reach.folder ?? "", ...(reach.readable ?? [])]);
  const links = new Map([...wanted].filter((path) => existsSync(path)).flatMap((path) => linksTo(path)));
  for (const [link, target] of links) if (!isInShown(link)) mounts.push("--symlink", target, link);
  return { mounts, emptied };
}
