import { readFileSync, statSync } from "node:fs";
import { join, parse, posix } from "node:path";
import { PLAIN_TEXT } from "../../core/file-text.ts";
import { type Repo, type RepoFile, repoOf, withFiles } from "../../repo/snapshot.ts";
import type { Layout } from "../../workspace/commands/command-check.ts";
import { deletedPaths, editedFiles } from "../changes.ts";
import { spelledOut } from "../test-command.ts";
import type { Commit } from "./commit.ts";
import { sourceAmongTests } from "./lookalikes.ts";
import { linesAddedBy } from "./reference.ts";
import { isRunnerSettings, manifestAt } from "./runner-settings.ts";

type Files = Pick<Layout, "commit" | "edited" | "deleted">;

interface Testing {
  /** The command that is to run. */
  readonly testedBy?: readonly string[];
  /** No report will show that the tests ran. */
  readonly byExitCode?: boolean;
}

/** The files that a command names, and the test scripts that those of package.json do. */
function namedBy(command: readonly string[], repo: Repo): Set<string> {
  const scripts = spelledOut(command, repo)
    .split(/[\s;&|'"]+/)
    .filter((word) => /(test|check)[^/]*$|\.sh$/.test(word));
  return new Set([...command, ...scripts].map((word) => posix.normalize(word)));
}

/**
 * The paths that are as the commit has them whatever an arm did: every test, not only the changed ones, and what says
 * how they run. So emptying, skipping or unhooking a test gains nothing.
 */
function protectedBy(
  commit: Commit,
  repo: Repo,
  { testedBy = [], byExitCode }: Testing,
): (path: string) => boolean {
  const { fix, given, before, after, end, isTest } = commit;
  const named = namedBy(testedBy, end);
  const fixed = new Set(fix.map(({ path }) => path));
  const added = new Set(
    [...repo.keys()].filter((path) => !before.has(path) && !after.has(path) && isTest(path)),
  );
  const source = added.size > 0 ? sourceAmongTests(repo) : added;
  return (path) => {
    if (isRunnerSettings(path) || given.includes(path)) return true;
    if (isTest(path)) return !(added.has(path) && source.has(path));
    if (fixed.has(path)) return false;
    const manifest = manifestAt(path);
    return manifest ? !repo.has(path) || Boolean(byExitCode && manifest.isProgram) : named.has(path);
  };
}

/** The arm's files, with the runner's settings in each manifest as the commit has them. */
function withSettingsOf({ end }: Commit, repo: Repo, command: readonly string[]): Repo {
  const mended = [...repo.values()].flatMap((file) => {
    const committed = end.get(file.path)?.text ?? "";
    if (file.text === committed) return [];
    const text = manifestAt(file.path)?.putBack(file.text, committed, command.join(" ")) ?? file.text;
    return text === file.text ? [] : { ...file, text };
  });
  return mended.length > 0 ? withFiles(repo, mended) : repo;
}

function overlaid<T>(
  under: ReadonlyMap<string, T>,
  over: ReadonlyMap<string, T>,
  isCovered: (path: string) => boolean,
): Map<string, T> {
  return new Map([
    ...[...under].filter(([path]) => !isCovered(path)),
    ...[...over].filter(([path]) => isCovered(path)),
  ]);
}

/** An arm's text files with the commit's tests laid over them. */
export const withTestsOf = (commit: Commit, repo: Repo): Repo =>
  repoOf(overlaid(repo, commit.end, protectedBy(commit, repo, {})).values());

/** Tells a build product, or an installed copy of the project itself, that was made from the fixed code. */
function fixDetector(commit: Commit): (source: string, isInstalled: boolean) => boolean {
  const added = linesAddedBy(commit);
  const endings = commit.fix.map(({ path }) => join("site-packages", path.replace(/^(src|lib)\//, "")));
  const stems = new Set(commit.fix.map(({ path }) => parse(path).name));
  return (source, isInstalled) => {
    if (isInstalled) return endings.some((ending) => source.endsWith(ending));
    if (stems.has(parse(source).name)) return true;
    const text = statSync(source, { throwIfNoEntry: false })?.isFile() ? readFileSync(source, "utf8") : "";
    return added.some((line) => text.includes(line));
  };
}

/** The built-in agents cannot delete, so a file that the commit deletes is gone once an arm has emptied it. */
function deletedByEmptying({ fix, start, after }: Commit, repo: Repo): string[] {
  const doomed = fix.map(({ path }) => path).filter((path) => !after.has(path));
  const emptied = doomed.filter((path) => !repo.get(path)?.text);
  // One that was empty to begin with shows no intent, so it goes only with all the others.
  const isWhole = emptied.length === doomed.length && editedFiles(start, repo).length > 0;
  return emptied.filter((path) => isWhole || start.get(path)?.text);
}

/**
 * Python looks for a module that the copy lacks further along its path, where an install of the project has the fixed
 * one. So each of the commit's modules that the arm lacks is there, and refuses to load.
 */
function missingModules({ start, end }: Commit, repo: Repo, withNew: boolean): RepoFile[] {
  const missing = [...end.keys()].filter(
    (path) => path.endsWith(".py") && !repo.has(path) && (withNew || start.has(path)),
  );
  return missing.flatMap((path) => {
    const folder = path.endsWith("/__init__.py") ? posix.dirname(path) : undefined;
    if (folder && repo.has(`${folder}.py`)) return [];
    const holdsModules = folder && [...repo.keys()].some((other) => other.startsWith(`${folder}/`));
    const refusal = 'raise ModuleNotFoundError(f"No module named {__name__!r}", name=__name__)\n';
    return { path, text: holdsModules ? "" : refusal, format: PLAIN_TEXT };
  });
}

/** What to put on disk for an arm's `repo` at a commit step. With `testedBy`, the commit's tests are laid over it. */
export function commitLayout(
  commit: Commit,
  repo: Repo,
  { hidesFix, ...testing }: Testing & { readonly hidesFix?: boolean },
): Files {
  const { git, before, after, start } = commit;
  const { testedBy } = testing;
  const isProtected = testedBy ? protectedBy(commit, repo, testing) : () => false;
  const standIns = testedBy ? missingModules(commit, repo, !hidesFix) : [];
  const tested = testedBy ? withSettingsOf(commit, repo, testedBy) : repo;
  const edited = editedFiles(start, tested).filter(({ path }) => !isProtected(path));
  const deleted = [...deletedPaths(start, repo), ...(testedBy ? deletedByEmptying(commit, repo) : [])];
  return {
    commit: {
      git,
      tree: overlaid(before, after, isProtected),
      holdsFix: hidesFix ? fixDetector(commit) : undefined,
    },
    edited: [
      ...edited.filter(({ path }) => !deleted.includes(path)),
      ...standIns.filter(({ path }) => !isProtected(path)),
    ],
    deleted: deleted.filter((path) => !isProtected(path)),
  };
}
