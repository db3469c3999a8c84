import { lstatSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import sax from "sax";
import type { Report, TestResult } from "./reports.ts";

/** JUnit XML, as pytest, Maven, Gradle and many others write it. What can be read of a broken report is kept. */
export function readJunit(xml: string): Report {
  const tests: TestResult[] = [];
  const parser = sax.parser(true);
  let open: TestResult | undefined;
  let trace: string | undefined;
  parser.onerror = () => parser.resume();
  parser.onopentag = ({ name: tag, attributes }) => {
    const { classname, name: title, time, message = "" } = attributes as Record<string, string | undefined>;
    if (tag === "testcase") {
      const [suite = "", name = ""] = [classname, title].filter(Boolean);
      open = { suite, name, status: "passed", seconds: Number(time) || 0 };
    } else if (open && open.status !== "failed") {
      if (tag === "skipped") open = { ...open, status: "skipped" };
      if (tag === "failure" || tag === "error") [open, trace] = [{ ...open, status: "failed", message }, ""];
    }
  };
  parser.ontext = (text) => {
    if (trace !== undefined) trace += text;
  };
  parser.onclosetag = (tag) => {
    // pytest marks the line that says what went wrong.
    if (open && trace)
      open = { ...open, message: /^E +(\w.*)/m.exec(trace)?.[1] ?? (open.message || trace.split("\n")[0]) };
    trace = undefined;
    if (tag !== "testcase" || !open) return;
    tests.push(open);
    open = undefined;
  };
  parser.write(xml);
  return { tests };
}

const REPORT_NAME = /^TEST-.*\.xml$|junit.*\.xml$/i;
const HOLDS_NO_REPORTS = /^(\..*|node_modules|site-packages|vendor|classes|test-classes)$/;

/** The reports under a folder, each with the time of its last change. */
function reportsIn(folder: string): [path: string, changedAt: number][] {
  try {
    return readdirSync(folder, { withFileTypes: true }).flatMap((entry) => {
      const path = join(folder, entry.name);
      if (entry.isDirectory()) return HOLDS_NO_REPORTS.test(entry.name) ? [] : reportsIn(path);
      return entry.isFile() && REPORT_NAME.test(entry.name) ? [[path, lstatSync(path).ctimeMs]] : [];
    });
  } catch {
    return [];
  }
}

/** Gives a function that reads the reports written under a folder from now on. One that an edit put there is not read. */
export function watchJunitReports(folder: string): () => TestResult[] {
  const earlier = new Map(reportsIn(folder));
  return () =>
    reportsIn(folder)
      .filter(([path, changedAt]) => earlier.get(path) !== changedAt)
      .flatMap(([path]) => readJunit(readFileSync(path, "utf8")).tests);
}
