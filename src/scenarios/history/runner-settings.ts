import { posix } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { parse as parseToml, stringify as stringifyToml } from "smol-toml";
import { escapeRegExp } from "../../core/text.ts";

// A manifest holds the project's own wiring, which a fix may change, beside the settings of its test runner, which
// no fix may. Only those settings are put back.

type Table = Record<string, unknown>;
type Keys = readonly (readonly string[])[];

/** The arm's text with the commit's settings. `line` is the test command. */
type PutBack = (own: string, committed: string, line: string) => string;

const valueAt = (table: unknown, keys: readonly string[]): unknown =>
  keys.reduce((value, key) => (value as Table | undefined)?.[key], table);

function withValue(table: unknown, [key = "", ...rest]: readonly string[], value: unknown): Table {
  const inner = rest.length > 0 ? withValue(valueAt(table, [key]), rest, value) : value;
  const entries = Object.entries({ ...(table as Table), [key]: inner });
  return Object.fromEntries(entries.filter(([, each]) => each !== undefined));
}

function byKeys(
  format: { parse(text: string): unknown; stringify(table: Table): string },
  keysOf: (own: unknown, committed: unknown, line: string) => Keys,
): PutBack {
  return (ownText, committedText, line) => {
    try {
      const [own, committed] = [format.parse(ownText), committedText ? format.parse(committedText) : {}];
      const changed = keysOf(own, committed, line).filter(
        (keys) => !isDeepStrictEqual(valueAt(own, keys), valueAt(committed, keys)),
      );
      const mended = changed.reduce((table, keys) => withValue(table, keys, valueAt(committed, keys)), own);
      return changed.length > 0 ? format.stringify(mended as Table) : ownText;
    } catch {
      // The runner cannot read it either.
      return ownText;
    }
  };
}

const inToml = (...keys: string[]): PutBack =>
  byKeys({ parse: parseToml, stringify: stringifyToml }, () => keys.map((key) => key.split(".")));

/** The runners' own keys, the scripts that test, and those that the command reaches through them. */
function packageKeys(own: unknown, committed: unknown, line: string): Keys {
  const [ownScripts, scripts] = [own, committed].map((each) => (valueAt(each, ["scripts"]) ?? {}) as Table);
  const names = Object.keys({ ...ownScripts, ...scripts });
  const reached = new Set<string>();
  const lines = [line];
  for (const text of lines) {
    const isRun = (name: string): boolean =>
      new RegExp(`\\b(npm|pnpm|yarn|bun|run-\\w+)\\b[^&|;]* ${escapeRegExp(name)}(\\s|$)`).test(text);
    for (const name of names) {
      if (reached.has(name) || !(/test/.test(name) || isRun(name) || isRun(name.replace(/^(pre|post)/, ""))))
        continue;
      reached.add(name);
      lines.push(String(scripts?.[name] ?? ""));
    }
  }
  const runners = ["jest", "vitest", "mocha", "ava", "tap", "jasmine", "c8", "nyc"];
  return [...runners.map((key) => [key]), ...[...reached].map((name) => ["scripts", name])];
}

/** For a format that no parser writes back. A section is known by the first group of `section` that matched. */
function bySections(section: RegExp, { blank = "", appends = false } = {}): PutBack {
  const nameOf = (groups: readonly unknown[]): unknown => groups.find((group) => group !== undefined);
  return (own, committed) => {
    const left = [...committed.matchAll(section)];
    const mended = own.replace(section, (_, ...groups) => {
      const at = left.findIndex((match) => nameOf(match.slice(1)) === nameOf(groups));
      return at < 0 ? blank : (left.splice(at, 1)[0]?.[0] as string);
    });
    return appends ? mended + left.map(([text]) => `\n${text}\n`).join("") : mended;
  };
}

const BLOCK = Array.from({ length: 6 }).reduce<string>(
  (inner) => String.raw`\{(?:[^{}]|${inner})*\}`,
  "(?!)",
);
const GRADLE_TESTS = new RegExp(
  String.raw`^[ \t]*(?:tasks\.)?(?:(test|withType\W+Test\b|(?:named|getByName)\S*["']test["'])[^\n{=]*${BLOCK}|(test\.\w+)[^\n{]*$)`,
  "gm",
);
const MAVEN_TESTS =
  /<plugin>(?:(?!<\/plugin>)[\s\S])*?maven-(surefire|failsafe)-plugin[\s\S]*?<\/plugin>|<(skipTests|skipITs|test|testSourceDirectory|(?:maven\.test|surefire)\.[\w.]+)>[^<]*<\/\2>/g;

interface Manifest {
  readonly name: RegExp;
  readonly putBack: PutBack;
  /** It can switch tests off in more ways than can be listed, so only a runner's report shows that they ran. */
  readonly isProgram?: boolean;
}

const MANIFESTS: readonly Manifest[] = [
  { name: /^package\.json$/, putBack: byKeys(JSON, packageKeys) },
  { name: /^pyproject\.toml$/, putBack: inToml("tool.pytest", "tool.tox", "tool.coverage") },
  {
    name: /^Cargo\.toml$/,
    putBack: inToml("package.autotests", "test", "lib.test", "lib.doctest", "lib.harness", "profile.test"),
  },
  {
    name: /^setup\.cfg$/,
    putBack: bySections(/^\[(tool:pytest|tox:.*|testenv.*|coverage:.*)\].*(?:\n(?!\[).*)*/gm, {
      appends: true,
    }),
  },
  { name: /^pom\.xml$/, putBack: bySections(MAVEN_TESTS), isProgram: true },
  { name: /^(build|settings)\.gradle(\.kts)?$/, putBack: bySections(GRADLE_TESTS), isProgram: true },
  {
    name: /^vite\.config\.\w+$/,
    putBack: bySections(new RegExp(String.raw`\b(test)\s*:\s*${BLOCK}`, "g"), { blank: "test: {}" }),
    isProgram: true,
  },
  {
    name: /^(GNUm|M|m)akefile$/,
    putBack: bySections(/^((?:test|check)[\w-]*) *:(?!=).*(?:\n\t.*)*/gm, { appends: true }),
    isProgram: true,
  },
];

export const manifestAt = (path: string): Manifest | undefined =>
  MANIFESTS.find(({ name }) => name.test(posix.basename(path)));

const ONLY_SETTINGS =
  /(^|\/)(\.?pytest\.(ini|toml)|tox\.ini|\.coveragerc|(vitest|jest|ava)\.(config|workspace)\.\w+|\.mocharc\.\w+|\.rspec|\.npmrc|phpunit\.xml(\.dist)?|\.cargo\/config(\.toml)?|\.mvn\/\w+\.config|(mvnw|gradlew)(\.cmd|\.bat)?)$/;

/** A file that does nothing but say how tests run. */
export const isRunnerSettings = (path: string): boolean => ONLY_SETTINGS.test(path);
