import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readFileSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { setTimeout } from "node:timers/promises";
import fc from "fast-check";
import { afterAll, afterEach, describe, expect, it, vi } from "vitest";
import { InputError } from "../../src/core/errors.ts";
import { PLAIN_TEXT } from "../../src/core/file-text.ts";
import { capOutput } from "../../src/workspace/check-result.ts";
import { type CommandCheck, runCommandCheck } from "../../src/workspace/commands/command-check.ts";
import { withoutBatchFile } from "../../src/workspace/commands/windows-command.ts";

const folder = mkdtempSync(join(tmpdir(), "command-test-"));
afterAll(() => rmSync(folder, { recursive: true }));
afterEach(() => vi.unstubAllEnvs());

function makeRepo(files: Record<string, string> = {}): string {
  const root = mkdtempSync(join(folder, "my repo-"));
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), text.replaceAll("ROOT", root), { mode: 0o755 });
  }
  return root;
}
const edit = (path: string, text: string) => ({ path, text, format: PLAIN_TEXT });
const node = (script: string, ...args: string[]) => [process.execPath, "-e", script, ...args];
const run = (command: string[], more: Partial<CommandCheck> = {}) =>
  runCommandCheck({
    command,
    timeoutSeconds: 60,
    root: makeRepo(),
    edited: [],
    exclude: [],
    hiddenEnv: [],
    ...more,
  });

describe("a command check", () => {
  it("runs npm test against the edits, with installed packages", async () => {
    const root = makeRepo({
      "package.json": '{ "scripts": { "test": "node test.js" } }',
      "test.js": "assert = require('assert'); assert.equal(require('./a'), require('two'))",
      "a.js": "module.exports = 1",
      "node_modules/two/index.js": "module.exports = 2",
    });
    expect(await run(["npm", "test"], { root })).toMatchObject({
      passed: false,
      reason: "`npm test` exited with code 1",
      output: expect.stringContaining("1 == 2"),
    });
    expect((await run(["npm", "test"], { root, edited: [edit("a.js", "module.exports = 2")] })).passed).toBe(
      true,
    );
    expect(readFileSync(join(root, "a.js"), "utf8")).toBe("module.exports = 1");
  });

  it("passes arguments as they are, and saves an edit in its file's format", async () => {
    const edited = [
      { path: "new/a.txt", text: "é\n", format: { encoding: "utf-16le", bom: true, eol: "\r\n" } as const },
    ];
    const script = "console.log(process.argv[1], fs.readFileSync('new/a.txt', 'hex'))";
    expect((await run(node(script, "$HOME; *"), { edited })).output).toBe("$HOME; * fffee9000d000a00\n");
  });

  it("leaves out history, secrets and excluded folders, and removes the copy", async () => {
    const left = [".git/HEAD", ".env", "app/.env.local", "id_rsa", "tls.key", "results/r.json"];
    const kept = [".env.example", "a.py", ".venv/lib/site-packages/certifi/cacert.pem"];
    const root = makeRepo(Object.fromEntries([...left, ...kept].map((path) => [path, "x"])));
    const script =
      "console.log(JSON.stringify([btoa(process.cwd()), process.argv.slice(1).filter(fs.existsSync)]))";
    const { output } = await run(node(script, ...left, ...kept), { root, exclude: [join(root, "results")] });
    const [copy, found] = JSON.parse(output);
    expect(found).toEqual(kept);
    expect(existsSync(dirname(atob(copy)))).toBe(false);
  });

  it("hides keys and secret-looking variables", async () => {
    const hidden = [
      "GROQ_API_KEY",
      "GEMINI_API_KEY",
      "GH_TOKEN",
      "PGPASSWORD",
      "AWS_SECRET_ACCESS_KEY",
      "MINE",
    ];
    for (const name of hidden) vi.stubEnv(name, "marker-hidden");
    vi.stubEnv("DATABASE_URL", "postgres://me:marker-hidden@db/shop");
    vi.stubEnv("TOKENIZERS_PARALLELISM", "marker-kept");
    const script =
      "console.log(Object.values(process.env).filter((value) => value.includes('marker-')).join())";
    expect((await run(node(script), { hiddenEnv: ["MINE"] })).output).toBe("marker-kept\n");
  });

  it("caps its output", async () => {
    const { passed, output } = await run(node("console.log('first', 'x'.repeat(5e6), 'last')"));
    expect(passed).toBe(true);
    expect(output).toMatch(/^first x{1,4000}\n.*\nx{1,4000} last\n$/);
  });

  it("refuses a program that is not installed, with the fix", async () => {
    await expect(run(["no-such-program"])).rejects.toThrow(InputError);
    await expect(run(["no-such-program"])).rejects.toThrow(/"no-such-program" was not found. Install it/);
    await expect(run(["npm test"])).rejects.toThrow(/No shell is used/);
  });
});

describe.skipIf(process.platform === "win32")("a command check, with links and process groups", () => {
  it("keeps writes through links, launchers and variables away from the original", async () => {
    const root = makeRepo({
      "node_modules/p/a": "original",
      ".venv/pyvenv.cfg": "",
      ".venv/bin/tool": '#!/bin/sh\necho launcher >> "ROOT/node_modules/p/a"',
      ".venv/lib/site-packages/shop.pth": "ROOT/node_modules/p\n",
    });
    symlinkSync(join(root, "node_modules/p"), join(root, "absolute"));
    symlinkSync("node_modules/p/a", join(root, "relative"));
    symlinkSync(join(root, "dangling-target"), join(root, "dangling"));
    symlinkSync("..", join(root, "up"));
    vi.stubEnv("PATH", `${root}/.venv/bin:${process.env.PATH}`);
    const script = `echo absolute > absolute/a; echo relative >> relative; echo x > dangling; tool
      echo editable >> "$(cat .venv/lib/site-packages/shop.pth)/a"; cat node_modules/p/a; test ! -e up`;
    expect(await run(["sh", "-c", script], { root })).toEqual({
      passed: true,
      output: "absolute\nrelative\nlauncher\neditable\n",
    });
    expect(readFileSync(join(root, "node_modules/p/a"), "utf8")).toBe("original");
    expect(existsSync(join(root, "dangling-target"))).toBe(false);
  });

  it("puts the copy first for a Python outside the repo that has the repo installed", async () => {
    const root = makeRepo({ "src/shop.py": "old", "lib/cart/a.py": "old" });
    const environment = makeRepo({
      "lib/python3.12/site-packages/shop.pth": `${root}/src\n/usr/share\n`,
      "lib/python3.12/site-packages/__editable___cart_finder.py": `MAPPING = {'cart': '${root}/lib/cart'}`,
      "bin/python": '#!/bin/sh\necho "$PYTHONPATH"',
    });
    const { output } = await run([join(environment, "bin/python")], { root });
    expect(output.trim().split(":").sort()).toEqual(["./lib", "./src"]);
  });

  it("writes no edit outside the copy", async () => {
    const [root, outside] = [makeRepo(), makeRepo({ a: "original" })];
    symlinkSync(outside, join(root, "folder"));
    symlinkSync(join(outside, "a"), join(root, "file"));
    for (const path of ["folder/a", "../a"]) {
      expect((await run(["true"], { root, edited: [edit(path, "x")] })).reason).toContain(
        "leads out of the repo",
      );
    }
    expect((await run(["cat", "file"], { root, edited: [edit("file", "new")] })).output).toBe("new");
    expect(readFileSync(join(outside, "a"), "utf8")).toBe("original");
  });

  it("keeps an edited script executable, and blames the edit if it cannot start", async () => {
    const root = makeRepo({ "t.sh": "#!/bin/sh\nexit 1" });
    expect((await run(["./t.sh"], { root, edited: [edit("t.sh", "#!/bin/sh\nexit 0")] })).passed).toBe(true);
    expect((await run(["./t.sh"], { root, edited: [edit("t.sh", "#!/none\n")] })).passed).toBe(false);
  });

  it.each([
    ["times out", "wait", 0.3, { passed: false, reason: "timed out after 0.3 s" }],
    ["exits", "exit 0", 60, { passed: true }],
  ])("kills what the command started when it %s", async (name, ending, timeoutSeconds, expected) => {
    const beats = join(folder, name);
    const script = `echo >> "$0"; (trap '' TERM; while sleep 0.02; do echo >> "$0"; done) & ${ending}`;
    expect(await run(["sh", "-c", script, beats], { timeoutSeconds })).toMatchObject(expected);
    const atEnd = readFileSync(beats, "utf8");
    await setTimeout(200);
    expect(readFileSync(beats, "utf8")).toBe(atEnd);
  });
});

it("starts what an npm batch file would, so that a text of several lines arrives whole", () => {
  const npm = (line: string) => `@ECHO off\r\nSET dp0=%~dp0\r\n${line} %*\r\n`;
  const bin = makeRepo({
    "pi.cmd": npm(
      'IF EXIST "%dp0%\\node.exe" (\r\n  SET "_prog=%dp0%\\node.exe"\r\n)\r\nendLocal & "%_prog%" --no-warnings "%dp0%\\node_modules\\pi\\cli.js"',
    ),
    "claude.CMD": npm('"%dp0%\\node_modules\\c\\claude.exe"  '),
    "pnpm/x.cmd": npm('"%~dp0\\node.exe"  "%~dp0\\..\\x.js"'),
    "pnpm/node.exe": "",
    "own.cmd": npm("python agent.py"),
  });
  const task = 'One & "two"\r\n%PATH%';
  expect(
    ["pi.cmd", "claude.CMD", "pnpm/x.cmd", "own.cmd"].map((name) =>
      withoutBatchFile([join(bin, name), task]),
    ),
  ).toEqual([
    ["node", "--no-warnings", join(bin, "node_modules/pi/cli.js"), task],
    [join(bin, "node_modules/c/claude.exe"), task],
    [join(bin, "pnpm/node.exe"), join(bin, "x.js"), task],
    [join(bin, "own.cmd"), task],
  ]);
});

it("caps output the same, however it arrives in pieces", () => {
  const piece = fc.tuple(fc.string(), fc.nat(900)).map(([text, times]) => text.repeat(times));
  fc.assert(
    fc.property(fc.array(piece), (pieces) => {
      expect(pieces.reduce((kept, next) => capOutput(kept + next), "")).toBe(capOutput(pieces.join("")));
    }),
    { seed: 1 },
  );
});
