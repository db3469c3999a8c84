import { shellQuote } from "../../core/text.ts";
import { capOutput } from "../../workspace/check-result.ts";
import type { CommandCheck, Execution, Reporting } from "../../workspace/commands/command-check.ts";
import { isGoTest } from "../test-command.ts";
import {
  NODE_REPORTER,
  type Report,
  readGoEvents,
  readJestReport,
  readJunit,
  readNodeEvents,
  type TestResult,
} from "./reports.ts";

type Words = readonly string[];

/** How to have a test runner report each test, and how to read that. */
export interface Runner extends Reporting {
  read(report: string): Report;
}

const indexOfProgram = (command: Words, name: RegExp): number =>
  command.findIndex((word) => name.test(word.split(/[\\/]/).at(-1) ?? ""));

/** A runner that a script starts is reached through the variable from which it takes further flags. */
function withFlags(command: Words, at: number, variable: string, flags: Words): ReturnType<Runner["launch"]> {
  if (at >= 0) return { command: command.toSpliced(at, 0, ...flags) };
  const quoted = flags.map((flag) => (/[\s\\]/.test(flag) ? JSON.stringify(flag) : flag));
  return { command, env: { [variable]: [process.env[variable] ?? [], quoted].flat().join(" ") } };
}

const PYTEST = /^py\.?test(-?3|\.exe)?$/;

function pytest(command: Words): Runner {
  const end = command.indexOf("--", indexOfProgram(command, PYTEST));
  const at = indexOfProgram(command, PYTEST) < 0 ? -1 : end < 0 ? command.length : end;
  const toTheEnd = ["--maxfail=0", "--continue-on-collection-errors"];
  return {
    launch: (file) => withFlags(command, at, "PYTEST_ADDOPTS", [`--junitxml=${file}`, ...toTheEnd]),
    read: readJunit,
  };
}

function goTest(command: Words): Runner {
  const at = isGoTest(command) ? command.indexOf("test") + 1 : -1;
  return { launch: () => withFlags(command, at, "GOFLAGS", ["-json"]), isPrinted: true, read: readGoEvents };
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
    launch: (file) => withFlags(command, at < 0 ? at : at + 1, "NODE_OPTIONS", flags(file)),
    read: readNodeEvents,
  };
}

const JEST_OR_VITEST = /(?<=^|[\s/\\])(?:jest|vitest)(?:\.[cm]?js|\.cmd)?(?: run)?(?=\s|$)/;

function jestLike(command: Words, line: string): Runner {
  const isVitest = JEST_OR_VITEST.exec(line)?.[0].startsWith("vitest");
  const flags = (file: string): Words =>
    isVitest ? ["--reporter=json", `--outputFile.json=${file}`] : ["--json", `--outputFile=${file}`];
  const script = command.findIndex(
    (word, at) => /^-\w*c$/.test(command[at - 1] ?? "") && JEST_OR_VITEST.test(word),
  );
  const needsDashes = command.includes("npm") && !command.includes("--");
  return {
    launch: (file) => ({
      command:
        script < 0
          ? [...command, ...(needsDashes ? ["--"] : []), ...flags(file)]
          : command.with(
              script,
              (command[script] ?? "").replace(JEST_OR_VITEST, (name) =>
                [name, ...flags(file).map(shellQuote)].join(" "),
              ),
            ),
    }),
    // Jest prints its failures as well.
    read: (text) => (isVitest ? readJestReport(text) : { tests: readJestReport(text).tests }),
  };
}

/** `line` is the command as `spelledOut` gives it. One that names no runner, such as `make test`, may yet start pytest. */
export function runnerOf(command: Words, line: string): Runner {
  if (indexOfProgram(command, PYTEST) >= 0) return pytest(command);
  if (/\bgo(\.exe)? test\b/.test(line)) return goTest(command);
  if (/\b(node|tsx)\b.* --test(\s|$)/.test(line)) return nodeTest(command, line);
  return JEST_OR_VITEST.test(line) ? jestLike(command, line) : pytest(command);
}

export interface TestRun extends Omit<Execution, "report"> {
  readonly tests: readonly TestResult[];
}

/** Runs a check and reads its runner's report. With no runner, the command runs as it stands. */
export async function runReported(
  run: (check: CommandCheck) => Promise<Execution>,
  check: CommandCheck,
  runner: Runner | undefined,
): Promise<TestRun> {
  const { report, result, ...rest } = await run({ ...check, reporting: runner });
  const { tests, output = "" } = runner?.read(report) ?? { tests: [] };
  return { ...rest, tests, result: { ...result, output: capOutput(output + result.output) } };
}

/** Go would answer a second run from its cache, which proves nothing. */
export const uncached = (command: Words): Words =>
  isGoTest(command) && !command.some((word) => word.startsWith("-count"))
    ? command.toSpliced(command.indexOf("test") + 1, 0, "-count=1")
    : command;
