import type { Commit } from "../history/commit.ts";
import type { Report, TestResult } from "./reports.ts";

const RESULT = /^test (.+?)(?: - should panic)? \.\.\. (ok|FAILED|ignored)\b/gm;
const STATUSES = { ok: "passed", FAILED: "failed", ignored: "skipped" } as const;

/** A test that the commit adds inside a source file is part of its fix, and no agent could know its name. */
function isPartOfFix(name: string, { fix, start, tests, end }: Commit): boolean {
  const defines = (text = ""): boolean => text.includes(`fn ${name.split("::").at(-1)}(`);
  if (tests.some((path) => defines(end.get(path)?.text))) return false;
  return fix.some(({ path, text }) => defines(text) && !defines(start.get(path)?.text));
}

/**
 * What `cargo test` prints. Its results do not say which program they are from, so tests of one name are numbered.
 * A doctest is named by its line, which any edit moves, so it is left to the exit code.
 */
export function readCargoOutput(output: string, commit: Commit | undefined): Report {
  const counts = new Map<string, number>();
  const tests = [...output.matchAll(RESULT)].flatMap(([, name = "", outcome]): TestResult[] => {
    if (name.includes("(line ") || (commit && isPartOfFix(name, commit))) return [];
    const nth = (counts.get(name) ?? 0) + 1;
    counts.set(name, nth);
    const status = STATUSES[outcome as keyof typeof STATUSES];
    return [{ suite: "cargo", name: nth > 1 ? `${name} (${nth})` : name, status, seconds: 0 }];
  });
  return { tests, output };
}
