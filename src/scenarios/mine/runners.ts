import { stripVTControlCharacters } from "node:util";
import { z } from "zod";
import { parseJson } from "../../core/parse-json.ts";
import { escapeRegExp } from "../../core/text.ts";
import { type Commit, testsToRun } from "../history/commit.ts";
import { testScriptOf } from "../propose-test.ts";
import { fillTests, isGoTest, TESTS } from "../test-command.ts";

type Words = readonly string[];
type Outcome = readonly [name: string, passed: boolean];

/** A test runner that can name single tests. Its commands still hold `{tests}`. */
interface Runner {
  /** The command, made to print each test's outcome. */
  readonly listing: Words;
  outcomes(output: string): Outcome[];
  /** The command for these tests alone. `failing` are those that fail on the commit too. */
  only(names: Words, failing: Words): Words;
}

const indexOfProgram = (command: Words, name: RegExp): number =>
  command.findIndex((word) => name.test(word.split(/[\\/]/).at(-1) ?? ""));
const anyOf = (names: Words): string => `(${names.map(escapeRegExp).join("|")})`;

function pytest(command: Words, { after }: Commit): Runner | undefined {
  const at = indexOfProgram(command, /^py\.?test(-?3|\.exe)?$/);
  if (at < 0) return undefined;
  const namesTests = (word: string, index: number): boolean => {
    if (index <= at || /^(-[cpkmo]|--(rootdir|ignore|cov|deselect))$/.test(command[index - 1] ?? ""))
      return false;
    const folder = `${word.replace(/^\.\/|\/$/g, "")}/`;
    return word === TESTS || word === "." || [...after.keys()].some((path) => `${path}/`.startsWith(folder));
  };
  const functionOf = (name: string): string => name.replace(/\[.*/, "");
  return {
    listing: [...command, "-rpfE", "--maxfail=0", "--continue-on-collection-errors"],
    outcomes: (output) =>
      [
        ...output.matchAll(/^(?:PASSED (.+::.+)|(?:FAILED|ERROR) (.+?::[^\s[]+(?:\[.*?\])?)(?: - .*)?)$/gm),
      ].map(([, passed, failed]) => [passed ?? failed ?? "", passed !== undefined]),
    only(names, failing) {
      // Parameters can be many, and their ids can change from run to run.
      const troubled = new Set(failing.map(functionOf));
      const ids = new Set(names.map((name) => (troubled.has(functionOf(name)) ? name : functionOf(name))));
      return [...command.filter((word, index) => !namesTests(word, index)), ...ids];
    },
  };
}

function goTest(command: Words): Runner | undefined {
  if (!isGoTest(command)) return undefined;
  const flagsAt = command.indexOf("test") + 1;
  return {
    listing: command.toSpliced(flagsAt, 0, "-v"),
    outcomes: (output) =>
      [...output.matchAll(/^--- (PASS|FAIL): (\S+)/gm)].map(([, verdict, name = ""]) => [
        name,
        verdict === "PASS",
      ]),
    only: (names) =>
      command
        .toSpliced(flagsAt, 0, `-run=^${anyOf(names)}$`)
        .map((word) => (word === "./..." ? TESTS : word)),
  };
}

function nodeTest(command: Words): Runner | undefined {
  const flagsAt = command.indexOf("--test") + 1;
  if (flagsAt === 0 || indexOfProgram(command, /^(node|tsx)(\.exe)?$/) < 0) return undefined;
  const namesReporter = command.some((word) => word.startsWith("--test-reporter"));
  return {
    listing: namesReporter ? command : command.toSpliced(flagsAt, 0, "--test-reporter=tap"),
    outcomes: (output) =>
      [...output.matchAll(/^ *(not )?ok \d+ - (.*)$/gm)]
        .filter(([line]) => !/ # (SKIP|TODO)/.test(line))
        .map(([, failed, name = ""]) => [name.replace(/\\([#\\])/g, "$1"), !failed]),
    only: (names) => command.toSpliced(flagsAt, 0, `--test-name-pattern=^${anyOf(names)}$`),
  };
}

const jestReport = z.object({
  testResults: z.array(
    z.object({ assertionResults: z.array(z.object({ fullName: z.string(), status: z.string() })) }),
  ),
});

/** Vitest reports and filters as Jest does. */
function jestLike(command: Words, { end }: Commit): Runner | undefined {
  const runsScript = /^(npm|pnpm|yarn) (run )?test( |$)/.test(command.join(" "));
  const words = runsScript ? testScriptOf(end.get("package.json")?.text).split(/\s+/) : command;
  const program = words[indexOfProgram(words, /^(vitest|jest)(\.\w+)?$/)];
  if (!program) return undefined;
  const open = runsScript && command[0] === "npm" && !command.includes("--") ? [...command, "--"] : command;
  return {
    listing: [...open, /vitest[^\\/]*$/.test(program) ? "--reporter=json" : "--json"],
    outcomes: (output) =>
      (jestReport.safeParse(parseJson(/\{"num\w+":.*\}/.exec(output)?.[0] ?? "")).data?.testResults ?? [])
        .flatMap(({ assertionResults }) => assertionResults)
        .filter(({ status }) => status === "passed" || status === "failed")
        .map(({ fullName, status }) => [fullName.trim(), status === "passed"]),
    only: (names) => [...open, "-t", `^ ?${anyOf(names)}$`],
  };
}

export interface TestPlan {
  /** All of the commit's test files. */
  readonly whole: Words;
  /** The same, but printing what `flipped` reads. */
  readonly listing: Words;
  /** The command for the tests that pass in the second output and did not in the first, if there are any. */
  flipped(before: string, after: string): Words | undefined;
}

export function testPlanOf(command: Words, commit: Commit): TestPlan {
  const fill = (words: Words): Words => fillTests(words, testsToRun(commit));
  const runner = pytest(command, commit) ?? goTest(command) ?? nodeTest(command) ?? jestLike(command, commit);
  /** A name can stand for several tests, and has passed only if they all did. */
  const read = (output: string): { passed: Words; failed: Words } => {
    const outcomes = runner?.outcomes(stripVTControlCharacters(output).replaceAll("\r\n", "\n")) ?? [];
    const failed = new Set(outcomes.filter(([, passed]) => !passed).map(([name]) => name));
    return {
      passed: [...new Set(outcomes.map(([name]) => name))].filter((name) => !failed.has(name)),
      failed: [...failed],
    };
  };
  return {
    whole: fill(command),
    listing: fill(runner?.listing ?? command),
    flipped(before, after) {
      const [passedBefore, { passed, failed }] = [new Set(read(before).passed), read(after)];
      const names = passed.filter((name) => !passedBefore.has(name));
      return runner && names.length > 0 ? fill(runner.only(names, failed)) : undefined;
    },
  };
}

/** Go would answer a second run from its cache, which proves nothing. */
export const uncached = (command: Words): Words =>
  isGoTest(command) && !command.some((word) => word.startsWith("-count"))
    ? command.toSpliced(command.indexOf("test") + 1, 0, "-count=1")
    : command;
