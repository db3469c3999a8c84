import { delimiter } from "node:path";
import { shellQuote } from "../../core/text.ts";
import type { Commit } from "../history/commit.ts";
import { isGoTest, isNodeTest } from "../test-command.ts";
import { readCargoOutput } from "./cargo.ts";
import { readJunit, watchJunitReports } from "./junit.ts";
import {
  NODE_REPORTER,
  type Report,
  readGoEvents,
  readJestReport,
  readNodeEvents,
  type TestResult,
} from "./reports.ts";
import { watchUnittest } from "./unittest.ts";

type Words = readonly string[];

interface Place {
  /** For the report. It lies beside the copy. */
  readonly file: string;
  readonly cwd: string;
  /** The variables that the command would get. */
  readonly inherited: NodeJS.ProcessEnv;
}

interface Launch {
  readonly command: Words;
  readonly env?: Record<string, string>;
}

/** How to have a test runner report each test in one run, and how to read that. */
export interface Runner {
  launch(place: Place): Launch;
  /** The report goes to standard output, and not to the file. */
  readonly isPrinted?: boolean;
  read(report: string): Report;
}

const indexOfProgram = (command: Words, name: RegExp): number =>
  command.findIndex((word) => name.test(word.split(/[\\/]/).at(-1) ?? ""));

/** A runner that a script starts is reached through the variable from which it takes further flags. */
function withFlags(command: Words, at: number, variable: string, flags: Words, { inherited }: Place): Launch {
  if (at >= 0) return { command: command.toSpliced(at, 0, ...flags) };
  const quoted = flags.map((flag) => (/[\s\\]/.test(flag) ? JSON.stringify(flag) : flag));
  return { command, env: { [variable]: [inherited[variable] ?? [], quoted].flat().join(" ") } };
}

const PYTEST = /^py\.?test(-?3|\.exe)?$/;

function pytest(command: Words): Runner {
  const end = command.indexOf("--", indexOfProgram(command, PYTEST));
  const at = indexOfProgram(command, PYTEST) < 0 ? -1 : end < 0 ? command.length : end;
  const toTheEnd = ["--maxfail=0", "--continue-on-collection-errors"];
  return {
    launch: (place) =>
      withFlags(command, at, "PYTEST_ADDOPTS", [`--junitxml=${place.file}`, ...toTheEnd], place),
    read: readJunit,
  };
}

function goTest(command: Words): Runner {
  const at = isGoTest(command) ? command.indexOf("test") + 1 : -1;
  return {
    launch: (place) => withFlags(command, at, "GOFLAGS", ["-json"], place),
    isPrinted: true,
    read: readGoEvents,
  };
}

function nodeTest(command: Words, line: string): Runner {
  const reporter = `--test-reporter=data:text/javascript;base64,${btoa(NODE_REPORTER)}`;
  // Once there are two reporters, each needs a destination.
  const usual = [
    ...(/--test-reporter[= ]/.test(line) ? [] : ["--test-reporter=spec"]),
    ...(line.includes("--test-reporter-destination") ? [] : ["--test-reporter-destination=stdout"]),
  ];
  const flags = (file: string): Words => [reporter, `--test-reporter-destination=${file}`, ...usual];
  const at = indexOfProgram(command, /^(node|tsx)(\.exe)?$/);
  return {
    launch: (place) => withFlags(command, at < 0 ? at : at + 1, "NODE_OPTIONS", flags(place.file), place),
    read: readNodeEvents,
  };
}

const JS_RUNNER = /(?<=^|[\s/\\])(?:jest|vitest|_?mocha)(?:\.[cm]?js|\.cmd)?(?: run)?(?=\s|$)/;

/** The flags go after the runner's name in a shell's script, and else at the command's end. */
function jsRunner(command: Words, flags: (file: string) => Words, read: Runner["read"]): Runner {
  const script = command.findIndex(
    (word, at) => /^-\w*c$/.test(command[at - 1] ?? "") && JS_RUNNER.test(word),
  );
  const needsDashes = command.includes("npm") && !command.includes("--");
  return {
    launch: ({ file }) => ({
      command:
        script < 0
          ? [...command, ...(needsDashes ? ["--"] : []), ...flags(file)]
          : command.with(
              script,
              (command[script] ?? "").replace(JS_RUNNER, (name) =>
                [name, ...flags(file).map(shellQuote)].join(" "),
              ),
            ),
    }),
    read,
  };
}

const vitest = (command: Words): Runner =>
  jsRunner(command, (file) => ["--reporter=json", `--outputFile.json=${file}`], readJestReport);

const jest = (command: Words): Runner =>
  jsRunner(
    command,
    (file) => ["--json", `--outputFile=${file}`],
    // Jest prints its failures as well.
    (text) => ({ tests: readJestReport(text).tests }),
  );

/** Mocha has one reporter at a time, so its failures are printed from the report. */
const mocha = (command: Words): Runner =>
  jsRunner(
    command,
    (file) => ["--reporter=xunit", `--reporter-options=output=${file}`],
    (xml) => {
      const { tests } = readJunit(xml.replaceAll(' classname=""', ' classname="mocha"'));
      const failed = tests.filter(({ status }) => status === "failed");
      return {
        tests,
        output: failed.map(({ suite, name, message }) => `FAIL ${suite}: ${name}\n${message}\n`).join(""),
      };
    },
  );

function cargoTest(command: Words, commit: Commit | undefined): Runner {
  const at = indexOfProgram(command, /^cargo(\.exe)?$/) < 0 ? 0 : command.indexOf("test") + 1;
  const toTheEnd =
    at === 0 || command.includes("--no-fail-fast") ? command : command.toSpliced(at, 0, "--no-fail-fast");
  return {
    // A quiet run prints dots in place of names.
    launch: () => ({ command: toTheEnd.filter((word) => !/^(-q|--quiet)$/.test(word)) }),
    isPrinted: true,
    read: (output) => readCargoOutput(output, commit),
  };
}

/** Any other command may start pytest or unittest, or leave JUnit XML in the copy, as Maven and Gradle do. */
function anyOther(command: Words): Runner {
  let readers: (() => TestResult[])[] = [];
  return {
    launch(place) {
      const hook = `${place.file}-python`;
      readers = [watchUnittest(hook), watchJunitReports(place.cwd)];
      const PYTHONPATH = [hook, place.inherited.PYTHONPATH].filter(Boolean).join(delimiter);
      return {
        // A script may set the variable itself.
        command: command.map((word) =>
          word.replace(/\bPYTHONPATH=/g, (name) => `${name}${shellQuote(hook)}:`),
        ),
        env: { ...pytest(command).launch(place).env, PYTHONPATH },
      };
    },
    read: (report) => ({ tests: report ? readJunit(report).tests : readers.flatMap((read) => read()) }),
  };
}

/** `line` is the command as `spelledOut` gives it. */
export function runnerOf(command: Words, line: string, commit: Commit | undefined): Runner {
  if (indexOfProgram(command, PYTEST) >= 0) return pytest(command);
  if (/\bgo(\.exe)? test\b/.test(line)) return goTest(command);
  if (isNodeTest(line)) return nodeTest(command, line);
  const name = JS_RUNNER.exec(line)?.[0];
  if (name) return (name.startsWith("vitest") ? vitest : name.startsWith("jest") ? jest : mocha)(command);
  return /\bcargo(\.exe)?( [+-]\S+)* test\b/.test(line) ? cargoTest(command, commit) : anyOther(command);
}

/** Go would answer a second run from its cache, which proves nothing. */
export const uncached = (command: Words): Words =>
  isGoTest(command) && !command.some((word) => word.startsWith("-count"))
    ? command.toSpliced(command.indexOf("test") + 1, 0, "-count=1")
    : command;
