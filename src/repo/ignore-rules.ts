import { spawnSync } from "node:child_process";
import { existsSync, lstatSync, readFileSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { basename, dirname, join, relative, resolve, sep } from "node:path";
import ignore, { type Ignore } from "ignore";
import { decodeText } from "../core/file-text.ts";

const MAX_RULES_BYTES = 2 ** 20;

/** Git's ignore rules as they stand in one folder. All paths here are absolute. */
export interface IgnoreRules {
  /** Strongest first, each with the folder that its patterns start from. */
  readonly files: readonly { readonly base: string; readonly patterns: Ignore }[];
  /** The files that git tracks although a pattern matches them, and their folders. */
  readonly tracked: ReadonlySet<string>;
  /** The folder is ignored, and entered only for its tracked files. */
  readonly isTrackedOnly?: boolean;
}

const NO_RULES: IgnoreRules = { files: [], tracked: new Set() };
const noPatterns = (): Ignore => ignore({ ignorecase: false, allowRelativePaths: true });
const pathFrom = (base: string, path: string): string => relative(base, path).split(sep).join("/");

function textOf(path: string, stat = statSync): string {
  try {
    const stats = stat(path);
    return stats.isFile() && stats.size <= MAX_RULES_BYTES
      ? (decodeText(readFileSync(path))?.text ?? "")
      : "";
  } catch {
    return "";
  }
}

const rulesIn = (base: string, text: string): IgnoreRules["files"] =>
  text === "" ? [] : [{ base, patterns: noPatterns().add(text) }];

/** Empty where git is missing or refuses. A checkout's own settings must not make it start a program. */
function git(folder: string, ...args: string[]): string {
  const options = { cwd: folder, encoding: "utf8", timeout: 20_000, maxBuffer: 2 ** 26 } as const;
  const { status, stdout } = spawnSync("git", ["-c", "core.fsmonitor=", ...args], options);
  return status === 0 ? stdout : "";
}

/** What a checkout ignores apart from its .gitignore files: by `info/exclude`, and by the user's own list. */
function rulesOfCheckout(top: string): IgnoreRules {
  // In a linked worktree or a submodule, .git is a file that points to the real folder.
  const own = resolve(top, /^gitdir: (.*)/.exec(textOf(join(top, ".git")))?.[1] ?? ".git");
  const common = resolve(own, textOf(join(own, "commondir")).trim());
  const usersOwn =
    git(top, "config", "--path", "core.excludesFile").trim() ||
    join(process.env.XDG_CONFIG_HOME || join(homedir(), ".config"), "git", "ignore");
  const tracked = new Set<string>();
  for (const file of git(top, "ls-files", "-z", "--cached", "--ignored", "--exclude-standard").split("\0"))
    for (let path = resolve(top, file); path.length > top.length; path = dirname(path)) tracked.add(path);
  const files = [join(common, "info", "exclude"), resolve(top, usersOwn)].flatMap((path) =>
    rulesIn(top, textOf(path)),
  );
  return { files, tracked };
}

function matches({ files, isTrackedOnly }: IgnoreRules, path: string, isFolder: boolean): boolean {
  if (isTrackedOnly) return true;
  for (const { base, patterns } of files) {
    const { ignored, unignored } = patterns.test(pathFrom(base, path) + (isFolder ? "/" : ""));
    if (ignored || unignored) return ignored;
  }
  return false;
}

export const isIgnored = (rules: IgnoreRules, path: string, isFolder: boolean): boolean =>
  matches(rules, path, isFolder) && !rules.tracked.has(path);

const ownRules = (folder: string): IgnoreRules["files"] =>
  rulesIn(folder, textOf(join(folder, ".gitignore"), lstatSync));

/** The rules inside a folder, given those of the folder above it. */
function rulesInside(folder: string, outer: IgnoreRules): IgnoreRules {
  const own = ownRules(folder);
  if (existsSync(join(folder, ".git"))) {
    const { files, tracked } = rulesOfCheckout(folder);
    return { files: [...own, ...files], tracked };
  }
  if (matches(outer, folder, true)) return { ...outer, isTrackedOnly: true };
  // A weaker file that ignores this folder was overruled, and must not go on to ignore all that is in it.
  const inherited = outer.files.map(({ base, patterns }) => {
    const path = `${pathFrom(base, folder)}/`;
    const exception = `!/${path.replace(/[\\*?[]/g, "\\$&")}`;
    return { base, patterns: patterns.ignores(path) ? noPatterns().add(patterns).add(exception) : patterns };
  });
  return { files: [...own, ...inherited], tracked: outer.tracked };
}

/** The rules that reach a folder from the checkout around it. One that is itself ignored was asked for, and starts afresh. */
function rulesAround(root: string): IgnoreRules {
  const above: string[] = [];
  for (let folder = root; !existsSync(join(folder, ".git")); folder = dirname(folder)) {
    if (dirname(folder) === folder || basename(folder) === "node_modules") return NO_RULES;
    above.unshift(dirname(folder));
  }
  const rules = above.reduce((outer, folder) => rulesInside(folder, outer), NO_RULES);
  return matches(rules, root, true) ? NO_RULES : rules;
}

export const AS_GIT_IGNORES = { rulesAround, rulesInside };
export type Ignoring = typeof AS_GIT_IGNORES;
export const GITIGNORE_FILES_ALONE: Ignoring = {
  rulesAround: () => NO_RULES,
  rulesInside: (folder, outer) => ({ ...outer, files: [...ownRules(folder), ...outer.files] }),
};
