import { posix } from "node:path";
import { shellQuote } from "../core/text.ts";

export const TESTS = "{tests}";

export const takesTests = (command: readonly string[]): boolean =>
  command.some((word) => word.includes(TESTS));

export const isGoTest = (command: readonly string[]): boolean =>
  command.some((word, at) => /(^|[\\/])go(\.exe)?$/.test(word) && command[at + 1] === "test");

/** Go tests packages, not files. */
function goPackages(paths: readonly string[]): string[] {
  const folders = paths.map((path) => (path.endsWith(".go") ? posix.dirname(path) : posix.normalize(path)));
  const packages = folders.map((folder) => (folder === "." ? "." : `./${folder}`));
  return packages.length > 0 ? [...new Set(packages)] : ["./..."];
}

/** A command with `{tests}` replaced by the paths. Inside a longer word, such as a script for `sh -c`, they are quoted. */
export function fillTests(command: readonly string[], paths: readonly string[]): string[] {
  const words = isGoTest(command) ? goPackages(paths) : paths.map((path) => path.replace(/^[-@]/, "./$&"));
  return command.flatMap((word) =>
    word === TESTS ? words : word.replaceAll(TESTS, () => words.map(shellQuote).join(" ")),
  );
}

/** What the `test` tool runs. Where the command has no `{tests}`, the paths that an agent gives go at its end. */
export function withTestPaths(
  command: readonly string[],
  given: readonly string[],
  usual: readonly string[],
): string[] {
  if (given.length === 0) return fillTests(command, usual);
  return fillTests(takesTests(command) ? command : [...command, TESTS], given);
}
