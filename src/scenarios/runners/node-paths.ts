import { spawnSync } from "node:child_process";
import type { Repo } from "../../repo/snapshot.ts";

const GLOB_CHARACTER = /[[*?(]/g;
const FIRST_WITH_GLOBS = 21;

const majors = new Map<string, number>();

function majorOf(node: string, cwd: string, path: string | undefined): number {
  const key = `${node} ${path}`;
  if (!majors.has(key)) {
    const { stdout } = spawnSync(node, ["--version"], { cwd, env: { ...process.env, PATH: path } });
    majors.set(key, Number(/\d+/.exec(String(stdout))?.[0] ?? Number.parseInt(process.versions.node, 10)));
  }
  return majors.get(key) as number;
}

/**
 * Newer versions of `node --test` read `app/[id]/a.test.js` as a glob, and older ones read no escapes. So a scenario
 * holds the plain path, and it is escaped for the Node that runs it.
 */
export function withLiteralPaths(
  command: readonly string[],
  repo: Repo,
  cwd: string,
  searchPath: string | undefined,
): readonly string[] {
  const paths = [...repo.keys()].filter(
    (path) => path.search(GLOB_CHARACTER) >= 0 && command.some((word) => word.includes(path)),
  );
  const node = command.find((word) => /(^|[\\/])node(\.exe)?$/.test(word)) ?? "node";
  if (paths.length === 0 || majorOf(node, cwd, searchPath) < FIRST_WITH_GLOBS) return command;
  return command.map((word) =>
    paths.reduce((text, path) => text.replaceAll(path, () => path.replace(GLOB_CHARACTER, "[$&]")), word),
  );
}
