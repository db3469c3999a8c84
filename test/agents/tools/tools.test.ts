import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { runTool, toolboxFor } from "../../../src/agents/tools/toolbox.ts";
import { PLAIN_TEXT } from "../../../src/core/file-text.ts";
import { repoOf } from "../../../src/repo/snapshot.ts";
import { replacementsBetween } from "../../../src/scenarios/replacements.ts";

function toolsOver(files: Record<string, string>) {
  const repo = repoOf(Object.entries(files).map(([path, text]) => ({ path, text, format: PLAIN_TEXT })));
  const tested: string[][] = [];
  const runTests = async (paths) => ({ passed: tested.push(paths) > 0, output: "" });
  const workspace = { original: repo, repo, runTests };
  const use = (name: string, given: unknown) =>
    runTool(
      toolboxFor(workspace),
      { id: "", name, arguments: typeof given === "string" ? given : JSON.stringify(given) },
      workspace,
    );
  return { use, workspace, tested };
}

const FILES = { "a.py": "x = 1\ny = 1\n", "lib/b.py": "def total(lines):\n    pass\n" };
const numbered = (count: number) => Array.from({ length: count }, (_, at) => `line ${at + 1}\n`).join("");

test.each([
  ["list", {}, "a.py\nlib/b.py"],
  ["list", { path: "./lib/" }, "lib/b.py"],
  ["list", "", "a.py\nlib/b.py"],
  ["grep", { pattern: "^[xy] =" }, "a.py:1:x = 1\na.py:2:y = 1"],
  ["grep", { pattern: "def total(", path: null }, "lib/b.py:1:def total(lines):"],
  ["grep", { pattern: "x", path: "lib" }, "No match."],
  ["read", { path: "a.py", from: "2", to: 9 }, "a.py, lines 2 to 2 of 2:\ny = 1"],
])("%s %j", async (name, given, expected) => {
  expect(await toolsOver(FILES).use(name, given)).toBe(expected);
});

test("test takes a folder, a single test, and a file that only the commit has", async () => {
  const { use, tested } = toolsOver(FILES);
  const paths = ["lib/", "./...", "a.py::test_x[1]", "tests/test_new.py"];
  await use("test", { paths });
  expect(tested).toEqual([paths]);
});

test("edit replaces the one place, and write makes a file", async () => {
  const { use, workspace } = toolsOver(FILES);
  await use("edit", { path: "a.py", old: "y = 1", new: "y = '$&'" });
  await use("write", { path: "new/c.py", text: "z = 3\n" });
  expect(["a.py", "new/c.py"].map((path) => workspace.repo.get(path).text)).toEqual([
    "x = 1\ny = '$&'\n",
    "z = 3\n",
  ]);
});

describe("a failure is a result, and changes nothing", () => {
  test.each([
    ["read", { path: "b.py" }, "Did you mean lib/b.py?"],
    ["read", { path: "a.py", from: 5 }, "has lines 1 to 2"],
    ["read", {}, "bad arguments (path"],
    ["read", "{path: a.py", "not a JSON object"],
    ["edit", { path: "a.py", old: "= 1", new: "" }, "several places"],
    ["edit", { path: "a.py", old: "z", new: "" }, "does not hold"],
    ["write", { path: "lib", text: "" }, "is a folder"],
    ["write", { path: ".git/config", text: "" }, "inside .git"],
    ["test", { paths: ["--rootdir=/"] }, "not a path"],
    ["bash", {}, "no tool bash"],
  ])("%s %j", async (name, given, cause) => {
    const { use, workspace, tested } = toolsOver(FILES);
    expect(await use(name, given)).toContain(cause);
    expect([workspace.repo === workspace.original, tested]).toEqual([true, []]);
  });

  test.each(["../a.py", "/etc/passwd", "lib/../../a.py", "~/a", "C:\\a"])(
    "no tool reaches %s",
    async (path) => {
      const { use } = toolsOver(FILES);
      for (const name of ["list", "grep", "read", "edit", "write", "test"]) {
        const given = { path, paths: [path], pattern: ".", old: "x", new: "y", text: "" };
        expect(await use(name, given)).toContain("leaves the repo");
      }
    },
  );
});

test("output past a limit says that it was cut", async () => {
  const many = Object.fromEntries(Array.from({ length: 400 }, (_, at) => [`deep/${at}.txt`, ""]));
  const { use } = toolsOver({
    ...many,
    "long.txt": numbered(900),
    "wide.txt": `${"w".repeat(5000)}\n`.repeat(50),
  });
  expect(await use("read", { path: "long.txt" })).toMatch(/line 500\n\[Cut.*from line 501/);
  expect(await use("read", { path: "wide.txt" })).toMatch(/\[line cut\]\n\[Cut.*from line 10\./);
  expect(await use("grep", { pattern: "line" })).toContain("[Cut after 100 matches");
  expect(await use("list", {})).toContain("[Cut: 102 more files, in deep, long.txt, wide.txt");
});

test("a pattern that backtracks without end is stopped", async () => {
  const { use } = toolsOver({ "a.txt": `${"a".repeat(60)}!\n` });
  expect(await use("grep", { pattern: "^(a+)+$" })).toContain("the search was stopped");
});

test("the scripted model's replacements turn any text into any other, through the edit tool", async () => {
  const text = fc
    .array(fc.constantFrom("a\n", "b\n", "\n", "cd\n", "$&", "e"), { minLength: 1 })
    .map((lines) => lines.join(""));
  const property = fc.asyncProperty(text, text, async (before, after) => {
    const { use, workspace } = toolsOver({ f: before });
    for (const each of replacementsBetween(before, after)) await use("edit", { path: "f", ...each });
    expect(workspace.repo.get("f").text).toBe(after);
  });
  await fc.assert(property, { seed: 1 });
});
