import { z } from "zod";
import { parseJson } from "../../core/parse-json.ts";

/** What a runner says of one test. */
export interface TestResult {
  /** The file, module or package, as the runner calls it. */
  readonly suite: string;
  /** Empty for a failure of the suite itself, as when it does not load. */
  readonly name: string;
  readonly status: "passed" | "failed" | "skipped";
  readonly seconds: number;
  readonly message?: string;
}

export interface Report {
  readonly tests: readonly TestResult[];
  /** What the runner would have printed, where the report takes its place. */
  readonly output?: string;
}

const suiteAt = (path: string): string => path.replaceAll("\\", "/").replace(/^(file:\/\/)?\.\//, "");

export function jsonLines<T>(schema: z.ZodType<T>, text: string): T[] {
  return text.split("\n").flatMap((line) => schema.safeParse(parseJson(line)).data ?? []);
}

const goEvent = z.object({
  Action: z.string(),
  Package: z.string().default(""),
  Test: z.string().default(""),
  Output: z.string().default(""),
  Elapsed: z.number().default(0),
});
const GO_STATUS: Readonly<Record<string, TestResult["status"]>> = {
  pass: "passed",
  fail: "failed",
  skip: "skipped",
};

export function readGoEvents(text: string): Report {
  const events = jsonLines(goEvent, text);
  const tests = events.flatMap(({ Action, Package, Test, Elapsed }) => {
    const status = GO_STATUS[Action];
    // A subtest's time is in its parent's.
    const seconds = Test.includes("/") ? 0 : Elapsed;
    return status && (Test || status === "failed") ? [{ suite: Package, name: Test, status, seconds }] : [];
  });
  const quiet = new Set(
    tests.flatMap((test) => (test.status === "passed" ? `${test.suite} ${test.name}` : [])),
  );
  const said = events.filter(
    ({ Package, Test, Output }) => !quiet.has(`${Package} ${Test}`) && !/^=== /.test(Output),
  );
  return { tests, output: events.length > 0 ? said.map(({ Output }) => Output).join("") : undefined };
}

/** A reporter for `node --test`, whose own ones leave out the file that a test is in. */
export const NODE_REPORTER = `export default async function* (events) {
  for await (const { type, data } of events) {
    if (!/^test:(start|pass|fail)$/.test(type)) continue;
    const { file, name, nesting, skip, todo, details: { type: kind, duration_ms: ms, error } = {} } = data;
    const skipped = [skip, todo].some((mark) => mark !== undefined && mark !== false);
    yield JSON.stringify({ type, file, name, nesting, skipped, kind, ms, message: error?.message }) + "\\n";
  }
}`;

const nodeEvent = z.object({
  type: z.string(),
  file: z.string().default(""),
  name: z.string(),
  nesting: z.number(),
  skipped: z.boolean(),
  kind: z.string().optional(),
  ms: z.number().default(0),
  message: z.string().optional(),
});

export function readNodeEvents(text: string): Report {
  const titles: string[] = [];
  const tests = jsonLines(nodeEvent, text).flatMap((event): TestResult[] => {
    const { type, name, nesting, skipped, kind, ms, message } = event;
    titles[nesting] = name;
    if (type === "test:start" || kind === "suite") return [];
    const suite = suiteAt(event.file);
    const status = skipped ? "skipped" : type === "test:pass" ? "passed" : "failed";
    // A file that declares no test, or exits before it does, is reported as a test of its own.
    if (suiteAt(name) === suite) return status === "failed" ? [{ suite, name: "", status, seconds: 0 }] : [];
    return [{ suite, name: titles.slice(0, nesting + 1).join(" > "), status, seconds: ms / 1000, message }];
  });
  return { tests };
}

const jestReport = z.object({
  testResults: z.array(
    z.object({
      name: z.string(),
      message: z.string().nullish(),
      assertionResults: z.array(
        z.object({
          ancestorTitles: z.array(z.string()),
          title: z.string(),
          status: z.string(),
          duration: z.number().nullish(),
          failureMessages: z.array(z.string()).nullish(),
        }),
      ),
    }),
  ),
});

/** Vitest writes Jest's format. */
export function readJestReport(text: string): Report {
  const files = jestReport.safeParse(parseJson(text)).data?.testResults ?? [];
  const tests = files.flatMap(({ name, message, assertionResults }): TestResult[] => {
    const suite = suiteAt(name);
    if (assertionResults.length === 0 && message)
      return [{ suite, name: "", status: "failed", seconds: 0, message }];
    return assertionResults.map(({ ancestorTitles, title, status, duration, failureMessages }) => ({
      suite,
      name: [...ancestorTitles.filter(Boolean), title].join(" > "),
      status: status === "passed" || status === "failed" ? status : "skipped",
      seconds: (duration ?? 0) / 1000,
      message: failureMessages?.[0]?.split("\n")[0],
    }));
  });
  const failures = files.flatMap(({ name, message, assertionResults }) => [
    ...(message ? [`FAIL ${suiteAt(name)}\n${message}\n`] : []),
    ...assertionResults.flatMap(({ title, failureMessages }) =>
      (failureMessages ?? []).map((text) => `FAIL ${suiteAt(name)}: ${title}\n${text}\n`),
    ),
  ]);
  return { tests, output: failures.join("") };
}
