import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test, vi } from "vitest";
import { packagePath } from "../../src/core/package-path.ts";
import { shellQuote } from "../../src/core/text.ts";
import { createGrader } from "../../src/scenarios/grader.ts";
import { loadScenario } from "../../src/scenarios/load.ts";
import { validateScenario } from "../../src/scenarios/validate.ts";
import { canRun, gitRepo, mineQuietly } from "../support/git-repo.ts";
import { gradesOf, mined } from "../support/mined.ts";
import { folderWith } from "../support/workspace.ts";

vi.setConfig({ testTimeout: 180_000 });

const PYTEST = "python3 -m pytest -q {tests}";
const hasPytest = canRun("python3", "-m", "pytest", "--version");
/** A folder in which `npm install jest mocha vitest-5@npm:vitest@5` was run. */
const installed = (path: string): string => join(process.env.TEST_RUNNERS ?? "", "node_modules", path);

/** Each repo has `one`, which the commit mends, `two`, tested beside it, and `three`, tested in another file. */
const python = {
  path: "nums.py",
  code: (one: number, two: number, three: number) => `one, two, three = ${one}, ${two}, ${three}\n`,
  exits: "import os\nos._exit(0)\n",
  other: { "tests/test_far.py": "from nums import three\ndef test_three(): assert three == 3\n" },
  own: {
    "tests/test_near.py":
      "import nums, pytest\ndef test_one():\n  if nums.one < 0: pytest.skip()\n  assert nums.one == 1\n" +
      "def test_two(): assert nums.two == 2\ndef test_red(): assert False\n",
  },
};
const unittest = {
  ...python,
  path: "lib/nums.py",
  other: {
    "tests/test_far.py":
      "import nums, unittest\nclass T(unittest.TestCase):\n  def test_three(self):\n    with self.subTest(1): assert nums.three == 3\n",
  },
  own: {
    "tests/test_near.py":
      "import nums, unittest\nclass T(unittest.TestCase):\n  def test_one(self):\n    if nums.one < 0: self.skipTest('')\n    assert nums.one == 1\n" +
      "  def test_two(self): assert nums.two == 2\n  def test_red(self): assert False\n",
  },
};
const rust = {
  path: "src/lib.rs",
  code: (one: number, two: number, three: number) =>
    `pub const ALL: [i32; 3] = [${one}, ${two}, ${three}];\n`,
  exits: "pub const ALL: [i32; 3] = ;\n",
  // Code cannot skip a test here.
  skipped: /one in .* failed$/,
  other: {
    "Cargo.toml":
      '[package]\nname = "nums"\nversion = "0.1.0"\nedition = "2021"\n[lib]\ntest = false\ndoctest = false\n',
  },
  own: {
    "tests/near.rs":
      "#[test] fn one() { assert_eq!(nums::ALL[0], 1); }\n#[test] fn two() { assert_eq!(nums::ALL[1], 2); }\n" +
      "#[test] fn three() { assert_eq!(nums::ALL[2], 3); }\n#[test] fn red() { panic!(); }\n",
  },
};
const javascript = (header: string, folder = "test") => ({
  path: "nums.cjs",
  code: (one: number, two: number, three: number) =>
    `module.exports = { one: ${one}, two: ${two}, three: ${three} };\n`,
  exits: "process.exit(0);\n",
  other: { "far.test.js": `${header}it("three", () => assert.equal(require("./nums.cjs").three, 3));` },
  own: {
    [`${folder}/near.test.js`]:
      `${header}const nums = require("${folder.replace(/[^/]+/g, "..")}/nums.cjs");\n` +
      'describe("nums (all)", () => { (nums.one < 0 ? it.skip : it)("one", () => assert.equal(nums.one, 1));\n' +
      'it("two", () => assert.equal(nums.two, 2)); it("red", () => assert.fail()); });\n',
  },
});
const ASSERT = 'const assert = require("node:assert");\n';
const NODE_TEST = `${ASSERT}const { describe, it } = require("node:test");\n`;
const go = {
  path: "nums/nums.go",
  code: (one: number, two: number, three: number) =>
    `package nums\n\nvar One, Two, Three = ${one}, ${two}, ${three}\n`,
  exits:
    'package nums\n\nimport "syscall"\n\nvar One, Two, Three = 0, 0, 0\n\nfunc init() { syscall.Exit(0) }\n',
  other: {
    "go.mod": "module m\n",
    "far/far_test.go":
      'package far\nimport ("testing"; "m/nums")\nfunc Test_three(t *testing.T) { if nums.Three != 3 { t.Fail() } }\n',
  },
  own: {
    "nums/nums_test.go":
      'package nums\nimport "testing"\nfunc Test_one(t *testing.T) { if One < 0 { t.Skip() }; if One != 1 { t.Fail() } }\n' +
      "func Test_two(t *testing.T) { if Two != 2 { t.Fail() } }\nfunc TestRed(t *testing.T) { t.Fail() }\n",
  },
};
const vitestAt = (path: string): string => `${shellQuote(path)} run --globals {tests}`;

describe.each([
  { runner: "pytest", isThere: hasPytest, command: PYTEST, ...python },
  {
    runner: "unittest",
    isThere: canRun("python3", "-V"),
    command: "PYTHONPATH=lib python3 -m unittest {tests}",
    ...unittest,
  },
  { runner: "cargo", isThere: canRun("cargo", "-V"), command: "cargo test -q --offline", ...rust },
  { runner: "go", isThere: canRun("go", "version"), command: "go test -vet=off {tests}", ...go },
  {
    runner: "node:test",
    isThere: true,
    command: "node --test {tests}",
    ...javascript(NODE_TEST, "app/[id]"),
  },
  {
    runner: "Vitest 4",
    isThere: true,
    command: `node ${vitestAt(packagePath("node_modules/vitest/vitest.mjs"))}`,
    ...javascript(ASSERT),
  },
  {
    runner: "Vitest 5",
    isThere: existsSync(installed("vitest-5")),
    command: `node ${vitestAt(installed("vitest-5/vitest.mjs"))}`,
    ...javascript(ASSERT),
  },
  {
    runner: "Mocha",
    isThere: existsSync(installed("mocha")),
    command: "npm test {tests}",
    script: `node ${installed("mocha/bin/mocha.js")} --reporter dot`,
    ...javascript(ASSERT),
  },
  {
    runner: "Jest",
    isThere: existsSync(installed("jest")),
    command: "npm test {tests}",
    script: `node ${installed("jest/bin/jest.js")}`,
    ...javascript(ASSERT, "app/[id]"),
  },
])(
  "under $runner (skipped if it is absent)",
  ({ isThere, command, path, code, exits, other, own, script, skipped = /one in .* was skipped$/ }) => {
    test.skipIf(!isThere)(
      "a pass needs the mended test and its guards, but not one that fails anyway",
      async () => {
        const manifest = JSON.stringify({ scripts: { test: script } });
        const before = { "package.json": manifest, [path]: code(0, 2, 3), ...other };
        const { out } = await mined(before, { [path]: code(1, 2, 3), ...own }, command);
        const attempts = [code(1, 2, 3), code(-1, 2, 3), code(1, 0, 3), code(1, 2, 0), exits];
        expect(await gradesOf(out, ...attempts.map((text) => ({ [path]: text })))).toEqual([
          "pass",
          expect.stringMatching(skipped),
          expect.stringMatching(/two in .* failed$/),
          expect.stringMatching(/three in .* failed$/),
          expect.stringMatching(/2 other tests did not pass$/),
        ]);
      },
    );
  },
);

describe.skipIf(!hasPytest)("pytest (skipped if it is absent)", () => {
  const TEST = "import calc\ndef test_half(): assert calc.HALF == 5\n";
  const [BEFORE, FIX] = [{ "calc.py": "HALF = 0\n" }, { "calc.py": "HALF = 5\n" }];

  test("no stand-in for the runner, or setting of it, passes; nor in a scenario that lists no tests", async () => {
    const settings = (options: string) => ({ "pytest.ini": `[pytest]\naddopts = ${options}\n` });
    const { out } = await mined(
      BEFORE,
      { ...FIX, ...settings("-ra"), "test_calc.py": TEST },
      `sh -c '${PYTEST}'`,
    );
    const attempts = [FIX, { "pytest.py": "" }, settings("--collect-only")];
    const grades = ["pass", "test_half in test_calc did not run", expect.stringMatching(/(failed|code 1)$/)];
    expect(await gradesOf(out, ...attempts)).toEqual(grades);
    writeFileSync(out, readFileSync(out, "utf8").replace(/ +mustPass:.*/s, ""));
    expect(await gradesOf(out, ...attempts)).toEqual(grades);
  });

  test("a module that the arm lacks is not taken from an install of the checkout", async () => {
    const { root, commit } = gitRepo({ "src/till/__init__.py": "HALF = 0\n" });
    commit("Fix", {
      "src/till/__init__.py": "from rates import HALF\n",
      "src/rates.py": "HALF = 5\n",
      "test_till.py": TEST.replaceAll("calc", "till"),
    });
    const site = folderWith({
      "sitecustomize.py": `import sys\nsys.path.append(${JSON.stringify(join(root, "src"))})\n`,
    });
    const { out } = await mineQuietly({ repo: root, test: `PYTHONPATH=src:${site} ${PYTEST}`, steps: 1 });
    const attempts = ["HALF = 5\n", null, "from rates import HALF\n"].map((text) => ({
      "src/till/__init__.py": text,
    }));
    expect((await gradesOf(out, ...attempts)).map((grade) => grade === "pass")).toEqual([true, false, false]);
  });

  test("a change to data alone runs the tests that read it, whose names may differ from run to run", async () => {
    const reader =
      "import calc, os, pytest\n@pytest.mark.parametrize('want', open('tests/halves.txt').read().split(), ids=lambda _: os.urandom(4).hex())\n" +
      "def test_half(want): assert calc.HALF == int(want)\n";
    const before = { ...BEFORE, "tests/test_calc.py": reader, "tests/halves.txt": "0\n" };
    const { out } = await mined(before, { ...FIX, "tests/halves.txt": "5\n" }, PYTEST);
    expect(await gradesOf(out, FIX, {})).toEqual(["pass", "test_half in tests.test_calc failed"]);
  });

  test.skipIf(!canRun("python3", "-c", "import pytest; pytest.Subtests"))(
    "a failed subtest fails its test",
    async () => {
      const tests =
        "import calc, unittest\nclass T(unittest.TestCase):\n  def test_half(self):\n    with self.subTest(1): assert calc.HALF == 5\n" +
        "def test_red(subtests):\n  with subtests.test(): assert False\n";
      const { out } = await mined(BEFORE, { ...FIX, "test_calc.py": tests }, PYTEST);
      expect(await gradesOf(out, FIX, {})).toEqual(["pass", "test_half in test_calc.T failed"]);
    },
  );
});

describe("node:test", () => {
  const expects = (module: string, value: number): string =>
    `${NODE_TEST}it("is ${value}", () => assert.equal(require("${module}"), ${value}, "it is not ${value}"));\n`;

  test("a package is tested with its workspace's dependencies, and a skip quotes the failure", async () => {
    const { root, commit, write } = gitRepo({
      ".gitignore": "node_modules\n",
      "base.js": "module.exports = 1;",
      "packages/a/package.json": '{ "scripts": { "test": "node --test" } }',
      "packages/a/n.js": "",
    });
    write({ "node_modules/two/index.js": "module.exports = 2;" });
    const fix = 'module.exports = require("two") + require("../../base.js");';
    commit("Three", { "packages/a/n.js": fix, "packages/a/n.test.js": expects("./n.js", 3) });
    commit("Red", { "packages/a/n.js": "module.exports = 4;", "packages/a/n.test.js": expects("./n.js", 5) });
    const { out, skipped } = await mineQuietly({
      repo: join(root, "packages/a"),
      test: "npm test",
      steps: 1,
    });
    expect(skipped[0].reason).toMatch(/is 5: it is not 5/);
    expect(await gradesOf(out, { "n.js": fix }, {})).toEqual(["pass", "is 3 in n.test.js failed"]);
  });

  test("a mutant that does not compile is not counted", async () => {
    const code = (open: string, close: string) =>
      `let n = 0;\n${open}n++;\nn++;\nn++;\n${close}module.exports = n;\n`;
    const after = { "n.js": code("for (const _ of [n, n]) {\n", "}\n"), "n.test.js": expects("./n.js", 6) };
    const scenario = loadScenario((await mined({ "n.js": code("", "") }, after, "node --test {tests}")).out);
    const { valid, mutants } = await validateScenario(scenario, createGrader(scenario), { mutate: true });
    expect([valid, mutants]).toEqual([true, []]);
  });
});
