import { oneLine, plural } from "../../core/text.ts";
import { type CheckResult, MAX_REASON_CHARS } from "../../workspace/check-result.ts";
import type { Expected } from "../scenario.ts";
import type { TestResult } from "./reports.ts";
import type { TestRun } from "./run-tests.ts";

type Status = TestResult["status"];

export const idOf = ({ suite, name }: Pick<TestResult, "suite" | "name">): string => `${suite}\0${name}`;
/** `test_sum` stands for all of `test_sum[1-2]` and `test_sum[3-4]`. */
const familyOf = (id: string): string => id.replace(/(\0\w+)\[.*\]$/s, "$1");

/** An id can stand for several tests, and has passed only if they all did. */
function statusesOf({ tests }: TestRun): Map<string, Status> {
  const statuses = new Map<string, Status>();
  for (const test of tests) {
    for (const id of [idOf(test), familyOf(idOf(test))])
      if ((statuses.get(id) ?? "passed") === "passed") statuses.set(id, test.status);
  }
  return statuses;
}

export const passedIn = (run: TestRun): Set<string> =>
  new Set([...statusesOf(run)].flatMap(([id, status]) => (status === "passed" ? id : [])));

/** The tests that passed in both runs. Where parameters are named anew in each, as after the time, their family is. */
export function passedInBoth(first: TestRun, second: TestRun): string[] {
  const [one, other] = [passedIn(first), passedIn(second)];
  const reported = new Set(second.tests.map(idOf));
  const ids = first.tests.filter(({ name }) => name).map(idOf);
  const steady = ids.map((id) => (reported.has(id) ? id : familyOf(id)));
  return [...new Set(steady)].filter((id) => one.has(id) && other.has(id));
}

export function bySuite(ids: readonly string[]): Record<string, string[]> {
  const suites = new Map<string, string[]>();
  for (const id of ids.toSorted()) {
    const [suite = "", ...name] = id.split("\0");
    suites.set(suite, suites.get(suite) ?? []);
    suites.get(suite)?.push(name.join("\0"));
  }
  return Object.fromEntries(suites);
}

const OUTCOMES = { failed: "failed", skipped: "was skipped", missing: "did not run" };

/** A pass needs the runner's word for each test. An exit code of 0 is also what skipping them, or exiting early, gives. */
export function judged(run: TestRun, { mustPass = {}, ignoreExitCode }: Expected): CheckResult {
  const { result, hasExited } = run;
  if (!hasExited) return result;
  const statuses = statusesOf(run);
  const [first, ...others] = Object.entries(mustPass).flatMap(([suite, names]) =>
    names.flatMap((name) => {
      const status = statuses.get(idOf({ suite, name })) ?? "missing";
      return status === "passed" ? [] : `${oneLine(name, 100)} in ${suite} ${OUTCOMES[status]}`;
    }),
  );
  if (!first) return ignoreExitCode ? { passed: true, output: result.output } : result;
  const more = others.length > 0 ? `, and ${plural(others.length, "other test")} did not pass` : "";
  return { passed: false, reason: oneLine(first + more, MAX_REASON_CHARS), output: result.output };
}
