import { execFileSync } from "node:child_process";
import { appendFileSync, existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { PLAIN_TEXT } from "../../src/core/file-text.ts";
import { hashText, shellQuote } from "../../src/core/text.ts";
import { withFiles } from "../../src/repo/snapshot.ts";
import { createGrader, layoutOf } from "../../src/scenarios/grader.ts";
import { commitReader } from "../../src/scenarios/history/commit.ts";
import { loadScenario } from "../../src/scenarios/load.ts";
import { commandWords } from "../../src/scenarios/mine/command-words.ts";
import { cleanMessage } from "../../src/scenarios/mine/task.ts";
import type { CodeCheck } from "../../src/scenarios/scenario.ts";
import { validateScenario } from "../../src/scenarios/validate.ts";
import { copyTo } from "../../src/workspace/commands/command-check.ts";
import { openGit } from "../../src/workspace/git.ts";
import { fingerprint, gitRepo, mineQuietly } from "../support/git-repo.ts";
import { folderWith, runQuietly } from "../support/workspace.ts";

const SH = "sh run.sh {tests}";
const FIX = 'echo "the fixed greeting, at last"';
const expects = (script: string, word: string): string => `sh ${script} | grep -q ${word}\n`;

/** Tests that are shell scripts start in a few milliseconds. */
const shellRepo = () =>
  gitRepo({
    ".gitignore": "dist\nnode_modules\n*.js\n",
    "run.sh": 'for each in "$@"; do sh "$each" || exit 1; done\n',
    "greet.sh": 'echo "a broken greeting"\n',
    "tests/test_greet.sh": expects("greet.sh", "greeting"),
  });
const fixGreeting = { "greet.sh": `${FIX}\n`, "tests/test_greet.sh": expects("greet.sh", "fixed") };

async function validate(path: string) {
  const scenario = loadScenario(path);
  return validateScenario(scenario, createGrader(scenario));
}

describe.skipIf(process.platform === "win32")("mine (needs sh)", () => {
  test("keeps what its tests prove, says why it skips the rest, and leaves the repo untouched", async () => {
    const { root, git, commit, write } = shellRepo();
    const fixed = commit("Fix the greeting\n\nSigned-off-by: A <a@example.com>", fixGreeting);
    const docs = commit("Docs", { "README.md": "Hello.\n" });
    const tidy = commit("Tidy", {
      "greet.sh": `${FIX} # tidy\n`,
      "tests/test_greet.sh": expects("greet.sh", "last"),
    });
    const red = commit("Red", { "other.sh": "echo no\n", "tests/test_red.sh": expects("other.sh", "yes") });
    git("checkout", "-b", "side");
    commit("Move the greeting", { "greet.sh": null, "hello.sh": `${FIX}\n`, "logo.png": Buffer.of(0, 1) });
    commit("Test the move", {
      "tests/test_greet.sh": `test ! -e greet.sh && test -e logo.png && ${expects("hello.sh", "fixed")}`,
    });
    git("checkout", "main");
    git("merge", "--no-ff", "side");
    const merge = git("rev-parse", "HEAD");
    write({ "hello.sh": "uncommitted\n" });
    const before = fingerprint(root);

    const { steps, skipped, out } = await mineQuietly({ repo: root, test: SH });
    expect(steps.map((step) => step.gradedBy)).toEqual(["exit code", "exit code"]);
    expect(steps.map((step) => step.commit)).toEqual([fixed, merge]);
    expect(skipped.map((each) => [each.commit, each.reason])).toEqual([
      [red, expect.stringContaining("fail on the commit")],
      [tidy, expect.stringContaining("pass before")],
      [docs, expect.stringContaining("no test")],
      [expect.any(String), expect.stringContaining("first commit")],
    ]);
    const [first, second] = loadScenario(out).steps;
    expect(first.task).toMatch(/^Fix the greeting\n\nChange.*\+sh greet.sh \| grep -q fixed/s);
    expect(second.task).toMatch(/^Move the greeting\n\nTest the move/);
    expect((await validate(out)).valid).toBe(true);
    const { results } = await runQuietly({
      scenario: out,
      strategy: ["native", "append-only"],
      allowCommands: true,
    });
    expect(results.variants.map(({ stepsPassed }) => stepsPassed)).toEqual([2, 2]);
    expect(fingerprint(root)).toBe(before);
  });

  test("doing nothing, or emptying or deleting the tests or their runner, passes no step", async () => {
    const { root, commit } = shellRepo();
    commit("Fix", fixGreeting);
    const scenario = loadScenario((await mineQuietly({ repo: root, test: SH })).out);
    const { repo, steps } = scenario;
    const saved = (path: string, text: string) => withFiles(repo, [{ path, text, format: PLAIN_TEXT }]);
    const without = new Map([...repo].filter(([path]) => !path.startsWith("tests/")));
    const passed = [];
    for (const each of [
      repo,
      saved("tests/test_greet.sh", ""),
      without,
      saved("run.sh", ""),
      saved("greet.sh", FIX),
    ])
      passed.push((await createGrader(scenario).runCheck(steps[0].key.check as CodeCheck, each)).passed);
    expect(passed).toEqual([false, false, false, false, true]);
  });

  test("an agent's copy has the dependencies, and nothing that holds the fix", async () => {
    const { root, commit, write } = shellRepo();
    commit(`Fix it with ${FIX}`, fixGreeting);
    write({ "dist/bundle": FIX, "built.js": FIX, "notes.patch": FIX, "node_modules/.cache/x": FIX });
    write({ "node_modules/left/index.js": "pad", "version.js": "1" });
    const scenario = loadScenario((await mineQuietly({ repo: root, test: SH, task: "message" })).out);
    const [{ task, base }] = scenario.steps;
    expect([task, base?.withTests]).toEqual(["Fix it with […]", false]);

    const copy = folderWith();
    await copyTo(copy, layoutOf(scenario, { command: [], hidesAnswers: true, base }, scenario.repo));
    const files = readdirSync(copy, { recursive: true, encoding: "utf8" }).filter((path) =>
      statSync(join(copy, path)).isFile(),
    );
    expect(files.sort()).toEqual([
      ".gitignore",
      "greet.sh",
      "node_modules/left/index.js",
      "run.sh",
      "tests/test_greet.sh",
      "version.js",
    ]);
    expect(files.map((path) => readFileSync(join(copy, path), "utf8")).join()).not.toContain("fixed");
  });

  test("a step has the agents' tracked files as they are now, and a run that had the old ones gets those", async () => {
    const { root, commit, write } = shellRepo();
    commit("Rules", {
      "CLAUDE.md": "Old.\n",
      ".codex/gone.toml": "a = 1\n",
      "docs/style.md": "Old style.\n",
    });
    commit("Fix", { ...fixGreeting, "CLAUDE.md": "Changed with the fix.\n" });
    const { out } = await mineQuietly({ repo: root, test: SH });
    const earlier = loadScenario(out);
    commit("More", { ".codex/gone.toml": null, ".mcp.json": "{}\n", "docs/style.md": "New style.\n" });
    write({
      "CLAUDE.md": "Not committed. See @docs/style.md.\n",
      ".claude/settings.local.json": "{}",
      ".claude/a.js": "",
    });

    const scenario = loadScenario(out);
    const copy = folderWith();
    await copyTo(copy, layoutOf(scenario, { command: [], base: scenario.steps[0].base }, scenario.repo));
    const onDisk = (path: string) => existsSync(join(copy, path)) && readFileSync(join(copy, path), "utf8");
    expect(["CLAUDE.md", "docs/style.md", ".mcp.json", ".codex", ".claude"].map(onDisk)).toEqual([
      "Not committed. See @docs/style.md.\n",
      "New style.\n",
      "{}\n",
      false,
      false,
    ]);
    expect(scenario.steps[0].key.reference).not.toContain("CLAUDE.md");
    expect(scenario.stepsHash).toBe(earlier.stepsHash);
    expect(scenario.repoHash).not.toBe(earlier.repoHash);

    const { start } = commitReader(openGit(root))(scenario.steps[0].commit as string);
    const files = [...start.values()].map(({ path, text }) => [path, hashText(text)]);
    const savedRepoHash = hashText(JSON.stringify([undefined, files]));
    const replayed = loadScenario(out, { savedRepoHash });
    expect([replayed.repoHash, replayed.repo.get("CLAUDE.md")?.text]).toEqual([savedRepoHash, "Old.\n"]);
  });

  test("a long stretch of commits with no tests shows progress", async () => {
    const { root } = shellRepo();
    const one = "commit refs/heads/main\ncommitter T <t@example.com> 1 +0000\ndata 1\nx\n";
    execFileSync("git", ["fast-import", "--quiet"], {
      cwd: root,
      input: `${one}from main^0\n${one.repeat(99)}`,
    });
    const lines: string[] = [];
    await mineQuietly({ repo: root, test: SH }, (line) => void lines.push(line));
    expect(lines).toContain("looked at 100 commits, kept 0/8");
  });

  test("a test that fails only the first time is not kept", async () => {
    const { root, commit } = shellRepo();
    const mark = shellQuote(join(folderWith(), "ran"));
    commit("Flaky", {
      "greet.sh": FIX,
      "tests/test_greet.sh": `test -e ${mark} || { touch ${mark}; exit 1; }`,
    });
    const { skipped, out } = await mineQuietly({ repo: root, test: SH });
    expect([skipped[0].reason, existsSync(out)]).toEqual([expect.stringContaining("flaky"), false]);
  });

  test("tests that load the code from the checkout are noticed", async () => {
    const { root, commit } = shellRepo();
    commit("Fix", {
      ...fixGreeting,
      "tests/test_greet.sh": expects(shellQuote(join(root, "greet.sh")), "fixed"),
    });
    expect((await mineQuietly({ repo: root, test: SH })).shortfall).toMatch(/does not run the copy/);
  });

  test("an interrupt keeps the steps found so far, and a shallow clone says what it lacks", async () => {
    const { root, git, commit } = shellRepo();
    commit("Fix", fixGreeting);
    commit("Add", { "bye.sh": "echo bye\n", "tests/test_bye.sh": expects("bye.sh", "bye") });
    const stopped = await mineQuietly(
      { repo: root, test: SH },
      (line, stop) => line.startsWith("kept") && stop.abort(),
    );
    expect(loadScenario(stopped.out).steps.map(({ id }) => id)).toEqual(["add"]);

    const shallow = folderWith();
    git("clone", "--depth=2", `file://${root}`, shallow);
    const { steps, shortfall } = await mineQuietly({ repo: shallow, test: SH });
    expect([steps.length, shortfall]).toEqual([1, expect.stringContaining("--unshallow")]);
  });

  test("a scenario that it wrote before is kept beside the new one", async () => {
    const { root, commit } = shellRepo();
    commit("Fix the greeting", fixGreeting);
    const { out } = await mineQuietly({ repo: root, test: SH });
    appendFileSync(out, "# My edit\n");
    await mineQuietly({ repo: root, test: SH, out });
    expect(readFileSync(join(dirname(out), "previous-mined.yaml"), "utf8")).toContain("# My edit");
  });

  test("it runs no guess, and nothing without consent, and replaces no other file", async () => {
    const { root } = gitRepo({ "go.mod": "module m\n" });
    await expect(mineQuietly({ repo: root })).rejects.toThrow("--test 'go test {tests}'");
    await expect(mineQuietly({ repo: root, test: SH, allowCommands: false })).rejects.toThrow(
      "--allow-commands",
    );
    await expect(mineQuietly({ repo: root, test: SH, out: join(root, "go.mod") })).rejects.toThrow(
      "already exists",
    );
    await expect(mineQuietly({ repo: folderWith(), test: SH })).rejects.toThrow("not a git repo");
  });
});

test("a command is split as a shell would split it, and what needs a shell is refused", () => {
  fc.assert(
    fc.property(fc.array(fc.string()), (words) => {
      expect(commandWords(["run", ...words].map(shellQuote).join(" "))).toEqual(["run", ...words]);
    }),
    { seed: 1 },
  );
  expect(commandWords('A=b pytest -k "x or y"')).toEqual(["A=b", "pytest", "-k", "x or y"]);
  expect(() => commandWords("make && pytest")).toThrow("no shell");
  expect(() => commandWords("pytest 'x")).toThrow("not closed");
});

test("a message loses its trailers and addresses, but not a URL that its tests use", () => {
  const message =
    "Parse http://a.test:80\n\nFrom <x@example.com>, see https://example.com/pull/1\n\nCo-authored-by: B <b@example.com>\nFixes: #12\n";
  expect(cleanMessage(message, 'parse("http://a.test:80")', [])).toBe("Parse http://a.test:80\n\nFrom , see");
});
