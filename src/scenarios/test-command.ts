import { posix } from "node:path";
import { shellQuote } from "../core/text.ts";
import type { Repo } from "../repo/snapshot.ts";
import { scriptOf } from "./propose-test.ts";

export const TESTS = "{tests}";

export const takesTests = (command: readonly string[]): boolean =>
  command.some((word) => word.includes(TESTS));

export const isGoTest = (command: readonly string[]): boolean =>
  command.some((word, at) => /(^|[\\/])go(\.exe)?$/.test(word) && command[at + 1] === "test");

export const isNodeTest = (line: string): boolean => /\b(node|tsx)\b.* --test(\s|$)/.test(line);

/** A command may start with `NAME=value`. That needs no `env`, which Windows lacks, even where it is named. */
export function splitVariables(words: readonly string[]): {
  variables: Record<string, string>;
  command: readonly string[];
} {
  const rest = words[0] === "env" ? words.slice(1) : words;
  const at = rest.findIndex((word) => !/^\w+=/.test(word));
  if (at <= 0) return { variables: {}, command: words };
  const pairs = rest.slice(0, at).map((word) => word.split(/=(.*)/s, 2));
  return { variables: Object.fromEntries(pairs), command: rest.slice(at) };
}

/** The command as one line, followed by the script of package.json that it runs, if any. */
export function spelledOut(command: readonly string[], repo: Repo | undefined): string {
  const line = command.join(" ");
  const name = /\b(?:npm|pnpm|yarn)(?: -\S+)* (?:run )?(?:-\S+ )*([\w:-]+)/.exec(line)?.[1];
  return name ? `${line} ${scriptOf(repo?.get("package.json")?.text, name)}` : line;
}

/** Go tests packages, not files. */
function goPackages(paths: readonly string[]): string[] {
  const folders = paths.map((path) => (path.endsWith(".go") ? posix.dirname(path) : posix.normalize(path)));
  const packages = folders.map((folder) => (folder === "." ? "." : `./${folder}`));
  return packages.length > 0 ? [...new Set(packages)] : ["./..."];
}

/** A command with `{tests}` replaced by the paths. Inside a longer word, such as a script for `sh -c`, they are quoted. */
export function fillTests(command: readonly string[], paths: readonly string[], repo?: Repo): string[] {
  const words = isGoTest(command) ? goPackages(paths) : paths.map((path) => path.replace(/^[-@]/, "./$&"));
  // Jest would read app/[id]/a.test.js as a pattern.
  const isPatternLike = paths.some((path) => /[[(+$^]/.test(path) && /\.[cm]?[jt]sx?$/.test(path));
  if (isPatternLike && /\bjest\b/.test(spelledOut(command, repo))) words.unshift("--runTestsByPath");
  // npm keeps a flag for itself unless it comes after two dashes.
  const dashes =
    words[0] === "--runTestsByPath" && command.includes("npm") && !command.includes("--") ? ["--"] : [];
  return command.flatMap((word) =>
    word === TESTS ? [...dashes, ...words] : word.replaceAll(TESTS, () => words.map(shellQuote).join(" ")),
  );
}

/** What the `test` tool runs. Where the command has no `{tests}`, the paths that an agent gives go at its end. */
export function withTestPaths(
  command: readonly string[],
  given: readonly string[],
  usual: readonly string[],
  repo?: Repo,
): string[] {
  if (given.length === 0) return fillTests(command, usual, repo);
  return fillTests(takesTests(command) ? command : [...command, TESTS], given, repo);
}
