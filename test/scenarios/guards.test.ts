import { expect, test } from "vitest";
import { PLAIN_TEXT } from "../../src/core/file-text.ts";
import { repoOf } from "../../src/repo/snapshot.ts";
import type { Commit } from "../../src/scenarios/history/commit.ts";
import { chooseGuards, newGuardMemory } from "../../src/scenarios/mine/guards.ts";
import type { TestRun } from "../../src/scenarios/runners/run-tests.ts";

/** The guards among test files that take these many seconds. The clock is made up, so that a busy machine changes nothing. */
async function guardsAmong(ownSeconds: number, seconds: Record<string, number>): Promise<string[]> {
  const texts = {
    "till/sums.py": "",
    "till/__init__.py": "from .sums import total\n",
    "test_unrelated.py": "import json\n",
    ...Object.fromEntries(Object.keys(seconds).map((path) => [path, "import till\n"])),
  };
  const end = repoOf(Object.entries(texts).map(([path, text]) => ({ path, text, format: PLAIN_TEXT })));
  const runOf = (files: readonly string[], limit = 120): TestRun => {
    const tests = files.map((suite) => ({
      suite,
      name: "t",
      status: "passed" as const,
      seconds: seconds[suite] ?? 0,
    }));
    const total = tests.reduce((sum, each) => sum + each.seconds, ownSeconds);
    return {
      tests,
      seconds: Math.min(total, limit),
      hasExited: total <= limit,
      result: { passed: true, output: "" },
    };
  };
  const { files } = await chooseGuards({
    commit: { end, fix: [end.get("till/sums.py")] } as unknown as Commit,
    own: ["test_own.py"],
    ownRun: runOf([]),
    timeoutSeconds: 120,
    memory: newGuardMemory(),
    run: async (files, limit) => runOf(files, limit),
    isSound: ({ hasExited }) => hasExited,
  });
  return files.toSorted();
}

test("a slow file is no guard, and does not keep a quick one out", async () => {
  expect(await guardsAmong(0.5, { "test_a.py": 600, "test_b.py": 0.1, "test_c.py": 1 })).toEqual([
    "test_b.py",
    "test_c.py",
  ]);
});

test("guards fill five seconds, or twice the check's own time if that is more", async () => {
  const files = Object.fromEntries([..."abcdefgh"].map((name) => [`test_${name}.py`, 1.4]));
  expect(await guardsAmong(0.5, files)).toHaveLength(3);
  expect(await guardsAmong(9, files)).toHaveLength(6);
});
