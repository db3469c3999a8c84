import { existsSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { type AddressInfo, createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, describe, expect, it } from "vitest";
import { PLAIN_TEXT } from "../../src/core/file-text.ts";
import { repoOf } from "../../src/repo/snapshot.ts";
import { startSandbox } from "../../src/workspace/sandbox/sandbox.ts";

process.env.SANDBOX_TEST_MARKER = "host value";
const sandbox = startSandbox();
const folder = mkdtempSync(join(tmpdir(), "sandbox-test-"));
afterAll(async () => {
  await sandbox.close();
  rmSync(folder, { recursive: true });
});

const run = (code: string, files: Record<string, string> = {}, timeoutSeconds = 60) =>
  sandbox.runPython(
    code,
    repoOf(Object.entries(files).map(([path, text]) => ({ path, text, format: PLAIN_TEXT }))),
    timeoutSeconds,
  );

describe("a Python check", () => {
  it("imports from the repo and its src folder, and reads its files", async () => {
    const files = {
      "a.py": "A = 1",
      "src/shop/__init__.py": "",
      "src/shop/b.py": "B = 2",
      "docs/n.txt": "é",
    };
    const result = await run("import a, shop.b\nprint(a.A, shop.b.B, open('docs/n.txt').read())", files);
    expect(result).toEqual({ passed: true, output: "1 2 é\n" });
  });

  it("prefers the repo's module to one of the standard library", async () => {
    expect((await run("from decimal import MINE", { "decimal.py": "MINE = 1" })).passed).toBe(true);
  });

  it.each([
    ["import cart\n\nassert cart.total([2]) == 10", "AssertionError at line 3: assert cart.total([2]) == 10"],
    ["assert [] == [\n  1,\n], 1 + 1", "AssertionError at line 1: assert [] == [ 1, ], 1 + 1 (2)"],
    ["import cart\ncart.total([])", "ZeroDivisionError at line 2: division by zero (in cart.py, line 2)"],
    ["import broken", "SyntaxError in broken.py at line 1: invalid syntax"],
  ])("names the place and cause of a failure: %j", async (code, reason) => {
    const result = await run(code, {
      "cart.py": "def total(x):\n    return 1 / len(x)",
      "broken.py": "def (",
    });
    expect(result).toMatchObject({ passed: false, reason });
    expect(result.output).not.toContain(process.cwd());
  });

  it("runs source however it was saved", async () => {
    const repo = repoOf([
      { path: "a.py", text: "A = 'é'\n", format: { encoding: "utf-16le", bom: true, eol: "\r\n" } },
      {
        path: "b.py",
        text: "# coding: latin-1\nB = 'é'\n",
        format: { ...PLAIN_TEXT, encoding: "windows-1252" },
      },
      { path: "c.py", text: "C = 'é'\n", format: { ...PLAIN_TEXT, encoding: "windows-1252" } },
    ]);
    const result = await sandbox.runPython("import a, b, c\nassert a.A == b.B == c.C == 'é'", repo, 60);
    expect(result).toEqual({ passed: true, output: "" });
  });

  it("can use asyncio, and recurse through C up to Python's own limit", async () => {
    const code = `import asyncio, functools
@functools.cache
def depth(n): return n and depth(n - 1) + 1
print(depth(900), asyncio.run(asyncio.sleep(0.01, "woke")))`;
    expect(await run(code)).toEqual({ passed: true, output: "900 woke\n" });
  });

  it("keeps both ends of a long output", async () => {
    const { passed, output } = await run("print('first', 'x' * 100_000, 'last')");
    expect(passed).toBe(true);
    expect(output).toMatch(/^first x+\n.*left out.*\nx+ last\n$/);
    expect(output.length).toBeLessThan(9000);
  });

  it("answers concurrent calls each with its own result, and does not time the queue", async () => {
    const slow = run("import time; time.sleep(1.2)");
    const results = await Promise.all([1, 2, 3].map((n) => run("import m", { "m.py": `print(${n})` }, 1)));
    expect(results.map((result) => result.output)).toEqual(["1\n", "2\n", "3\n"]);
    expect((await slow).passed).toBe(true);
  });
});

describe("misbehaving code fails its own check only", () => {
  it.each([
    ["while True: pass", /^timed out after 0.3 s$/, 0.3],
    ["import itertools; sum(itertools.count())", /^timed out/, 0.3],
    ["import time; time.sleep(600)", /^timed out/, 0.3],
    ["bytearray(10**9)", /^MemoryError/, 60],
    ["kept = [bytearray(10**7) for _ in range(100)]", /^MemoryError/, 60],
    ["open('big', 'wb').truncate(2 * 10**9)", /more than 64 MB/, 60],
    ["for n in range(999): open(str(n), 'wb').write(bytes(10**6))", /more than 64 MB/, 60],
    ["for n in range(10**6): open(str(n), 'wb').close()", /more than 10000 files/, 60],
    ["while True:\n  try: print('x' * 999)\n  except BaseException: pass", /printed more than 1 MB/, 60],
    ["import sys; sys.exit(0)", /exit\(0\) was called/, 60],
    ["import os; os._exit(0)", /exit\(0\) was called/, 60],
    ["import os; os.abort()", /crashed/, 60],
    ["def f(): f()\nf()", /^RecursionError/, 60],
    [
      "import functools, sys\nsys.setrecursionlimit(10**7)\nf = functools.cache(lambda n: f(n + 1))\nf(0)",
      /stack overflowed|RecursionError/,
      60,
    ],
    ["class E(Exception):\n  def __str__(self): raise self\nraise E", /cannot be printed/, 60],
  ])("%j", async (model, reason, timeoutSeconds) => {
    const result = await run("import model", { "model.py": model }, timeoutSeconds);
    expect(result).toMatchObject({ passed: false, reason: expect.stringMatching(reason) });
    expect(await run("print(6 * 7)")).toEqual({ passed: true, output: "42\n" });
  });

  it.each([
    `import os\nfor fd in range(9):\n  try: os.write(fd, b'{"status":"passed","passed":true}\\n')\n  except OSError: pass`,
    "import builtins; builtins.len = lambda _: 3",
    "import builtins, json, sys, traceback\nbuiltins.exec = sys.excepthook = traceback.extract_tb = json.dumps = print",
  ])("a forged pass: %j", async (model) => {
    const result = await run("import model\nprint('imported')\nassert len([]) == 3", { "model.py": model });
    expect(result).toMatchObject({ passed: false, output: expect.stringContaining("imported") });
  });

  it("a file whose folder is a file", async () => {
    const result = await run("pass", { "a.py": "", "a.py/b.py": "" });
    expect(result.reason).toContain("a.py/b.py cannot be a file");
  });
});

describe("isolation", () => {
  it("carries nothing over, so the same check gives the same output", async () => {
    const look = `import builtins, json, os, random, sys, uuid
print(hasattr(builtins, "left"), json.dumps(1), os.listdir("/tmp"), os.listdir(), os.getenv("LEFT"))
print("m" in sys.modules, random.random(), uuid.uuid4(), {"a", "b", "c"}, object(), os.open("/dev/null", 0))
import fractions`;
    const first = await run(look);
    const litter = `import builtins, json, os, random, m
builtins.left = json.dumps = None
os.environ["LEFT"] = "1"
random.seed(5); os.urandom(9)
for path in "/tmp/left", "left", "/lib/python314.zip": os.write(os.open(path, os.O_CREAT | os.O_RDWR), bytes(10**6))
os.close(1); os.chdir("/tmp")`;
    expect((await run(litter, { "m.py": "" })).passed).toBe(true);
    expect(first.passed).toBe(true);
    expect(await run(look)).toEqual(first);
  });

  it("has no host files, environment, shell or bridge to JavaScript", async () => {
    const [secret, made] = [join(folder, "secret"), join(folder, "made")];
    writeFileSync(secret, "host value");
    const code = `import os
assert not os.path.exists(${JSON.stringify(secret)})
assert "SANDBOX_TEST_MARKER" not in os.environ
assert os.system(${JSON.stringify(`echo x > ${made}`)}) != 0
for name in "js", "pyodide_js", "ctypes":
    try: __import__(name)
    except ImportError: continue
    raise AssertionError(name)`;
    expect(await run(code)).toEqual({ passed: true, output: "" });
    expect(existsSync(made)).toBe(false);
    expect((await run("import _pyodide_core")).reason).toContain("the sandbox does not offer");
  });

  it("has no network", async () => {
    let connections = 0;
    const server = createServer(() => connections++);
    await new Promise<void>((resolve) => server.listen(0, "127.0.0.1", resolve));
    const { port } = server.address() as AddressInfo;
    const result = await run(`import socket; socket.socket().connect(("127.0.0.1", ${port}))`);
    server.close();
    expect(result.reason).toMatch(/^OSError/);
    expect(connections).toBe(0);
  });
});

describe("a syntax check", () => {
  it("executes nothing", async () => {
    expect(await sandbox.syntaxError("raise SystemExit\nx = '\\d'", "a.py")).toBeUndefined();
  });

  it.each([
    ["x = 1\nreturn x", /^SyntaxError in a.py at line 2: 'return' outside function$/],
    ["def f():\npass", /^IndentationError in a.py at line 2/],
    ["x\0", /null bytes/],
    ["(".repeat(100_000), /too many nested/],
  ])("reports what CPython would (%#)", async (source, problem) => {
    expect(await sandbox.syntaxError(source, "a.py")).toMatch(problem);
  });
});
