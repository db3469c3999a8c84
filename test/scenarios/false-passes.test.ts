import { describe, expect, test, vi } from "vitest";
import { PLAIN_TEXT } from "../../src/core/file-text.ts";
import { repoOf } from "../../src/repo/snapshot.ts";
import type { Commit } from "../../src/scenarios/history/commit.ts";
import { isTestFile } from "../../src/scenarios/history/file-roles.ts";
import { sourceAmongTests } from "../../src/scenarios/history/lookalikes.ts";
import { manifestAt } from "../../src/scenarios/history/runner-settings.ts";
import { readCargoOutput } from "../../src/scenarios/runners/cargo.ts";
import { splitVariables } from "../../src/scenarios/test-command.ts";
import { gradesOf, mined } from "../support/mined.ts";

vi.setConfig({ testTimeout: 60_000 });

const repoWith = (texts: Record<string, string>) =>
  repoOf(Object.entries(texts).map(([path, text]) => ({ path, text, format: PLAIN_TEXT })));

describe.skipIf(process.platform === "win32")("a mined step (needs sh)", () => {
  const says = (script: string, word: string): string => `sh "${script}" | grep -q ${word}\n`;
  const FIX = { "greet.sh": "echo hello\n" };
  const AFTER = { ...FIX, "tests/test_greet.sh": says("greet.sh", "hello") };

  test("is guarded by the tests of whatever else an arm changed, but not by one that fails anyway", async () => {
    const before = {
      "run.sh": 'for each in "$@"; do sh "$each" || exit 1; done\n',
      "greet.sh": "echo\n",
      "part.sh": "echo bye\n",
      "tests/test_part.sh": says("part.sh", "bye"),
      "tests/test_never.sh": says("part.sh", "never"),
    };
    const { out } = await mined(before, AFTER, "sh run.sh {tests}");
    const attempts = ["echo bye now\n", "echo\n", null].map((text) => ({ ...FIX, "part.sh": text }));
    const broken = expect.stringContaining("test_part.sh` exited");
    expect(await gradesOf(out, ...attempts)).toEqual(["pass", broken, broken]);
  });

  test("goes by the JUnit XML that its runner leaves, and not by any that an edit put there", async () => {
    const xml = (body: string) =>
      `<testsuite><testcase classname="a.GreetTest" name="says &amp; means">${body}</testcase></testsuite>`;
    const run = `. ./greet.sh > said; mkdir -p build/test-results; grep -q hello said && echo '${xml("")}' > build/test-results/TEST-a.xml`;
    const { out } = await mined({ "run.sh": run, "greet.sh": "echo\n" }, AFTER, "sh run.sh");
    const forged = { "greet.sh": "exit 0\n", "build/test-results/TEST-a.xml": xml("") };
    expect(await gradesOf(out, FIX, forged)).toEqual(["pass", "says & means in a.GreetTest did not run"]);
  });

  test("keeps an arm's source under spec/, new or old, and its manifest but for the test script", async () => {
    const manifest = (word: string, test = "sh tests/test_greet.sh") =>
      JSON.stringify({ word, scripts: { test } });
    const before = {
      "package.json": manifest(""),
      "greet.sh": "cat package.json src/spec/*\n",
      "src/spec/a": "",
    };
    const { out } = await mined(before, AFTER, "sh tests/test_greet.sh");
    const right = [
      { "src/spec/a": "hello" },
      { "src/spec/b": "hello" },
      { "package.json": manifest("hello") },
    ];
    expect(await gradesOf(out, ...right, { "package.json": manifest("", "hello") })).toEqual([
      ...right.map(() => "pass"),
      expect.stringContaining("exited"),
    ]);
  });
});

test("a file's place in the source outranks its folder's name", () => {
  const tests = {
    "src/test/setup.ts": "",
    "spec/helper.rb": "",
    "web/spec/cart.spec.js": "it('adds')",
    "web/spec/data.js": "",
    "shop/tests/util.py": "",
    "src/it/x/src/test/java/a/Data.java": "",
  };
  const source = {
    "vite.config.ts": "setupFiles: ['./src/test/setup.ts']",
    "runtests.py": "import shop.tests.util",
    "shop/__init__.py": "from . import openapi_spec",
    "shop/openapi_spec.py": "",
    "shop/test/client.py": "",
    "web/app.js": "import units from './spec/units.js'; require('../spec/schema.json')",
    "web/spec/units.js": "import './rates'",
    "web/spec/rates/index.js": "",
    "spec/schema.json": "",
    "core/src/main/java/a/test/LoadTest.java": "",
  };
  const repo = repoWith({ ...tests, ...source });
  const lookalikes = sourceAmongTests(repo);
  expect([...repo.keys()].filter((path) => isTestFile(path) && !lookalikes.has(path))).toEqual(
    Object.keys(tests).sort(),
  );
});

test.each([
  [
    "package.json",
    (wiring: string, off: boolean) =>
      JSON.stringify({
        main: wiring,
        scripts: { start: wiring, ci: "npm run unit", unit: off ? "true" : "mocha" },
        ...(off && { mocha: {} }),
      }),
  ],
  [
    "Cargo.toml",
    (wiring: string, off: boolean) => `[package]\nname = "${wiring}"\n${off ? "autotests = false\n" : ""}`,
  ],
  [
    "pyproject.toml",
    (wiring: string, off: boolean) =>
      `[project]\nname = "${wiring}"\n\n[tool.pytest]\naddopts = "${off ? "--co" : "-q"}"\n`,
  ],
  [
    "setup.cfg",
    (wiring: string, off: boolean) =>
      `[tool:pytest]\naddopts = ${off ? "--co" : "-q"}\n[metadata]\nname = ${wiring}\n`,
  ],
  [
    "pom.xml",
    (wiring: string, off: boolean) =>
      `<properties>${off ? "<skipTests>true</skipTests>" : ""}</properties><plugin>${wiring}</plugin><plugin>maven-surefire-plugin<skip>${off}</skip></plugin>`,
  ],
  [
    "app/build.gradle.kts",
    (wiring: string, off: boolean) =>
      `version = "${wiring}"\ntasks.named<Test>("test") {\n  onlyIf { ${!off} }\n}\n`,
  ],
  [
    "Makefile",
    (wiring: string, off: boolean) => `OBJECTS = ${wiring}\ntest: all\n\t${off ? "true" : "./run"}\n`,
  ],
])("in %s, the runner's settings are put back, and no more", (path, textOf) => {
  expect(manifestAt(path)?.putBack(textOf("new", true), textOf("old", false), "npm run ci")).toBe(
    textOf("new", false),
  );
});

test("cargo's tests are asked for, but not those that the fix holds or that an edit would rename", () => {
  const fix = repoWith({ "src/lib.rs": "fn old() {} fn added() {}" });
  const commit = {
    fix: [...fix.values()],
    start: repoWith({ "src/lib.rs": "fn old() {}" }),
    end: fix,
    tests: [],
  };
  const lines = [
    "tests::old ... ok",
    "tests::added ... ok",
    "a - should panic ... FAILED",
    "a ... ignored, slow",
    "src/lib.rs - f (line 3) ... ok",
  ];
  const { tests } = readCargoOutput(
    lines.map((line) => `test ${line}\n`).join(""),
    commit as unknown as Commit,
  );
  expect(tests.map(({ name, status }) => `${name} ${status}`)).toEqual([
    "tests::old passed",
    "a failed",
    "a (2) skipped",
  ]);
});

test("variables before a command need no env", () => {
  const split = { variables: { A: "b=c d", E: "" }, command: ["run", "F=g"] };
  expect(splitVariables(["A=b=c d", "E=", "run", "F=g"])).toEqual(split);
  expect(splitVariables(["env", "A=b=c d", "E=", "run", "F=g"])).toEqual(split);
  expect(splitVariables(["env", "-i", "run"]).command).toEqual(["env", "-i", "run"]);
});
