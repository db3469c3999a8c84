import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { applyReply } from "../../../../src/agents/one-shot/edits/apply-reply.ts";
import { repoOf } from "../../../../src/repo/snapshot.ts";
import { edited, fence, repoWith, swap } from "./edited.ts";

const OLD = "def uniq(items):\n    return list(set(items))";
const NEW = "def uniq(items):\n    return list(dict.fromkeys(items))";
const UTILS = `"""Helpers."""\n\nimport os\n\n\n${OLD}\n\n\ndef clamp(x):   # odd  spacing\n    return max(x, 0)\n`;
const CONFIG = "TIMEOUT = 30  # seconds\nDELAY_MS = 500\n";
const FILES = {
  "pkg/utils.py": UTILS,
  "config.py": CONFIG,
  "main.py": "from pkg.utils import uniq\n",
  "README.md": "# Shop\n\nOld text.\n",
};
const FIXED = { "pkg/utils.py": UTILS.replace(OLD, NEW) };
const indented = (text: string, margin: string) => text.replace(/^/gm, margin);
const SWAP = swap("    return list(set(items))", "    return list(dict.fromkeys(items))");

describe.each([["pkg/utils.py"], [undefined]])("with the default path %s", (defaultPath) => {
  test.each([
    fence(NEW),
    fence(NEW, ""),
    fence(NEW, "Python"),
    fence(NEW, "py"),
    fence(NEW, "text"),
    NEW,
    `Here is the fix:\n\n${NEW}\n\nThis keeps the order of items.`,
    `utils.py\n${NEW}`,
    `Fixed:\n\n${indented(NEW, "    ")}\n\nThat is all there is.`,
    `\`\`\`python\n${NEW}`,
    `\`\`\`python\n${NEW}\`\`\``,
    `Here it is: ${fence(NEW)}`,
    `~~~python\n${NEW}\n~~~`,
    `${NEW}\n\`\`\``,
    `\`\`\`python\n${NEW}\n\nThis keeps the order of the items.`,
    `\`\`\`\`python\n${NEW}\n\`\`\`\``,
    `1. Replace it:\n${indented(fence(NEW), "   ")}\n2. Done.`,
    fence(NEW).replaceAll("\n", "\r\n"),
    fence(indented(NEW, "    ")),
    fence(`pkg/utils.py\n${fence(NEW)}`, "markdown"),
    `\`\`\`\`\n${fence(NEW)}\n\`\`\`\``,
    `${fence("pkg/utils.py", "")}\n${fence(NEW)}`,
    `<think>${fence("def uniq(x): pass")}</think>${fence(NEW)}`,
    fence(UTILS.replace(OLD, NEW)),
    fence(`# ...\n\n${NEW}\n\n# ... rest unchanged ...`),
    fence(`...\n${NEW}\n... rest of the file ...`),
    fence(`${NEW}\n\ndef clamp(x):\n    ...`),
    fence(`${NEW}\n\ndef clamp(x):\n    # unchanged\n    pass`),
    fence(`${NEW}\n\ndef clamp(x):\n    # ... existing code ...`),
    fence(`${NEW}\n\nprint(uniq([1, 1]))\nassert uniq([]) == []`),
    fence(`${NEW}\n\nitems = [1, 1]\nresult = uniq(items)\nprint(result)`),
    fence(`${NEW}\n\n# Example usage\nDATA = [1]\nprint(uniq(DATA))`),
    fence(`import sys\n${NEW}\n\nif __name__ == "__main__":\n    print(uniq(sys.argv))`),
    fence(`${NEW}\n\nfor case in [[], [1]]:\n    print(uniq(case))`),
    fence(`${NEW}\n\n>>> uniq([1, 1])\n[1]`),
    fence(`${NEW}\n\ntry:\n    uniq(None)\nexcept TypeError as e:\n    print(e)`),
    fence(`${NEW}\n\ndef main():\n    print(uniq([1]))\n\nif __name__ == "__main__":\n    main()`),
    `Before:\n${fence(OLD)}\nAfter:\n${fence(NEW)}`,
    `${fence(NEW)}\nIt replaces:\n${fence(OLD)}`,
    fence(`# Before\n${OLD}\n\n# After\n${NEW}`),
    `The bug is here:\n${fence("return list(set(items))")}\nFix:\n${fence(NEW)}`,
    `The original code:\n${fence("def uniq(items):\n    broken (")}\nThe corrected code:\n${fence(NEW)}`,
    `Here's an example of how to fix it:\n${fence(NEW)}`,
    `${fence(NEW)}\nAlternatively:\n${fence("def uniq(items):\n    return 0")}`,
    `${fence(NEW)}\n${fence("from utils import uniq\nprint(uniq([1]))")}\n${fence("[1]", "")}\n${fence("python -m pytest", "bash")}`,
    `${fence(NEW)}\nExample usage in main.py:\n${fence("x = uniq([1])")}`,
    `${fence(NEW)}\nYou can test it like this:\n${fence("def test_it():\n    assert uniq([]) == []")}`,
    fence(`from pkg.utils import uniq\n\n${NEW}`),
    `${fence(NEW)}\nANSWER: done`,
    `This is what main.py calls:\n${fence(NEW)}`,
    `It follows the style in README.md:\n${fence(NEW)}`,
    `Here is the version that is used by main.py:\n${fence(NEW)}`,
    `This fixes the crash in main.py:\n${fence(NEW)}`,
    SWAP,
    fence(SWAP),
    `pkg/utils.py\n${fence(SWAP)}`,
    fence(`pkg/utils.py\n${SWAP}`),
    swap("return list(set(items))", "return list(dict.fromkeys(items))"),
    swap("set(items)", "dict.fromkeys(items)"),
    fence(
      "--- a/pkg/utils.py\n+++ b/pkg/utils.py\n@@ -90,2 +90,2 @@\n def uniq(items):\n-    return list(set(items))\n+    return list(dict.fromkeys(items))",
      "diff",
    ),
    fence("-    return list(set(items))\n+    return list(dict.fromkeys(items))", "diff"),
  ])("%j changes the one function and no other byte", async (reply) => {
    expect(await edited(FILES, reply, defaultPath)).toEqual(FIXED);
  });
});

describe("paths", () => {
  const TWINS = { "a/utils.py": `${OLD}\n`, "b/tools.py": `${OLD}\n` };
  test.each([
    ...[
      "b/tools.py",
      "**b/tools.py**",
      "`b/tools.py`:",
      "### b/tools.py",
      "File: b/tools.py",
      "**File:** `b/tools.py`",
      "b/tools.py (excerpt)",
      "./b/tools.py",
      "tools.py",
      "repo/b/tools.py",
      "B/Tools.py",
      "1. **Updated `b/tools.py`**\n",
      "[b/tools.py](b/tools.py)",
      "--- b/tools.py ---",
      "Here is the new version of `b/tools.py`:",
      "In b/tools.py, replace the function:",
      "## b/tools.py\nReplace it with this:",
      "Unlike a/utils.py, this goes in b/tools.py:",
    ].map((label) => `${label}\n${fence(NEW)}`),
    ...["python b/tools.py", "python:b/tools.py", "b/tools.py", 'python title="b/tools.py"'].map((info) =>
      fence(NEW, info),
    ),
    ...["# b/tools.py", "# File: b/tools.py", "b/tools.py", "b/tools.py (excerpt)"].map((line) =>
      fence(`${line}\n${NEW}`),
    ),
  ])("%j names its file over the default", async (reply) => {
    expect(await edited(TWINS, reply, "a/utils.py")).toEqual({ "b/tools.py": `${NEW}\n` });
  });

  test.each([
    "../x.py",
    "a/../../x.py",
    "/etc/x.py",
    "/etc/passwd",
    "~/x.py",
    "C:/x.py",
    "C:\\x.py",
    "c:x.py",
    "..\\x.py",
    "a\\utils.py",
    "\\\\host\\x.py",
    ".git/config",
    "a/.GIT/hooks/x.py",
    "a/utils.py/x.py",
    "nul.py",
    "a//x.py",
  ])("%s is refused however it is given", async (path) => {
    for (const reply of [
      `${path}\n${fence(NEW)}`,
      fence(NEW, `python ${path}`),
      fence(`# ${path}\n${NEW}`),
      `${path}\n${swap("", NEW)}`,
      `Save this as ${path}:\n${fence(NEW)}`,
    ]) {
      expect(await edited(TWINS, reply, "a/utils.py"), reply).toEqual(expect.stringContaining(path));
    }
  });

  test("code that two files could take is refused", async () => {
    expect(await edited(TWINS, fence(NEW))).toMatch(/could be for a\/utils.py or b\/tools.py/);
    expect(await edited(TWINS, fence("def other():\n    pass"))).toMatch(/does not say which file/);
  });
});

describe("several files", () => {
  test("each block goes to its own file, new ones included", async () => {
    const reply = `pkg/utils.py\n${fence(NEW)}\nconfig.py\n${swap("TIMEOUT = 30", "TIMEOUT = 15")}\n${swap("500", "9")}\nCreate \`tests/test_a.py\`:\n${fence("assert True")}\n.gitignore\n${fence("a.txt\nb.txt", "")}`;
    expect(await edited(FILES, reply)).toEqual({
      ...FIXED,
      "config.py": "TIMEOUT = 15  # seconds\nDELAY_MS = 9\n",
      "tests/test_a.py": "assert True\n",
      ".gitignore": "a.txt\nb.txt\n",
    });
  });

  test("one block may hold several files, each under a path comment", async () => {
    expect(await edited(FILES, fence(`# pkg/utils.py\n${NEW}\n\n# config.py\nDELAY_MS = 9`))).toEqual({
      ...FIXED,
      "config.py": CONFIG.replace("500", "9"),
    });
  });

  test("a Markdown file is replaced whole, with the fences inside it", async () => {
    const text = `# Shop\n\n${fence("npm i", "sh")}\n\nThen:\n\n${fence("npm test", "")}\n\nEnd.`;
    expect(await edited(FILES, `README.md\n${fence(text, "markdown")}\nDone.`)).toEqual({
      "README.md": `${text}\n`,
    });
  });

  test("a fence inside a docstring does not end the block", async () => {
    const code = `def uniq(items):\n    """Use:\n\n    \`\`\`python\n    uniq([])\n    \`\`\`\n\`\`\`\n    """\n    return items`;
    expect(await edited(FILES, fence(code))).toEqual({ "pkg/utils.py": UTILS.replace(OLD, code) });
  });

  test("a file keeps the format that it was saved in", async () => {
    const format = { encoding: "utf-16le", bom: true, eol: "\r\n" } as const;
    const result = await applyReply(
      repoOf([{ path: "c.py", text: "A = 1\n", format }]),
      fence("A = 2"),
      undefined,
    );
    expect(result).toEqual({ ok: true, changed: [{ path: "c.py", text: "A = 2\n", format }], dropped: [] });
  });
});

test.each([
  ["", /no edit/],
  ["I would use a dict instead of a set.", /no edit/],
  [fence("print(uniq([1]))"), /no edit/],
  [fence("pip install x", "bash"), /no edit/],
  [`<think>${fence(NEW)}`, /no edit/],
  [fence("def uniq(items:\n    return 1"), /does not parse/],
  [fence("def uniq(items):\nreturn 1"), /does not parse/],
  [fence("def uniq(items):\n    a = 1\n  return a"), /does not parse/],
  ["```python\ndef uniq(items):\n    return list(", /does not parse/],
  [`config.py\n${fence("TIMEOUT = 1")}\npkg/utils.py\n${fence("def uniq(:")}`, /does not parse/],
  [swap("max(x, 0)", "max(x, 0"), /does not parse/],
  [
    fence("def uniq(items):\n    items = list(items)\n    # ... rest of the function"),
    /leaves out part of uniq/,
  ],
  [`README.md\n${fence("# New\n... rest unchanged", "md")}`, /leaves out/],
  [swap("nowhere", "x"), /is not in pkg\/utils.py/],
  [swap("items", "x"), /2 times/],
  [`config.py\n${swap("TIMEOUT = 3", "TIMEOUT = 1")}`, /is not in/],
  ["<<<<<<< SEARCH\nimport os\n=======\n", /no >>>>>>> REPLACE/],
  [`gone.py\n${SWAP}`, /does not exist/],
])("%j fails with a plain reason", async (reply, reason) => {
  expect(await edited(FILES, reply, "pkg/utils.py")).toMatch(reason);
});

test("a reply that repeats the file changes nothing", async () => {
  expect(await edited(FILES, fence(UTILS), "pkg/utils.py")).toEqual({});
});

test("a file that the grammar already misreads stays editable", async () => {
  const odd = `${OLD}\n\n\ndef odd():\n    return $ 1\n`;
  expect(await edited({ "a.py": odd }, fence(NEW))).toEqual({ "a.py": odd.replace(OLD, NEW) });
  expect(await edited({ "a.py": odd }, fence(odd.replace(OLD, NEW)))).toEqual({
    "a.py": odd.replace(OLD, NEW),
  });
});

test("no reply causes an internal error or a path outside the repo", async () => {
  const line = fc.oneof(
    fc.string(),
    fc.constantFrom(
      "```",
      "```python",
      "~~~",
      NEW,
      "class A:",
      "    x = 1",
      "import a",
      "../x.py",
      "new.py",
      "config.py",
      "README.md",
      "<<<<<<< SEARCH",
      "=======",
      ">>>>>>> REPLACE",
      "@@ -1 +1 @@",
      "+a",
      "...",
    ),
  );
  await fc.assert(
    fc.asyncProperty(fc.array(line, { maxLength: 12, size: "max" }), async (lines) => {
      const result = await applyReply(repoWith(FILES), lines.join("\n"), "config.py");
      if (result.ok) for (const { path } of result.changed) expect(path).not.toMatch(/^\/|(^|\/)\.\.\/|\\/);
      else expect(result.reason).not.toMatch(/could not be read/);
    }),
    { seed: 1, numRuns: 400 },
  );
});

test("replacing any of a file's functions, in any order, touches only those", async () => {
  const names = ["a", "b", "c", "d", "e"];
  const define = (name: string, value: number) => `def ${name}():\n    return ${value}`;
  const file = (changed: string[]) =>
    names.map((name) => `# About ${name}\n${define(name, Number(changed.includes(name)))}\n`).join("\n");
  await fc.assert(
    fc.asyncProperty(fc.shuffledSubarray(names, { minLength: 1 }), async (changed) => {
      const reply = fence(changed.map((name) => define(name, 1)).join("\n"));
      expect(await edited({ "m.py": file([]) }, reply)).toEqual({ "m.py": file(changed) });
    }),
    { seed: 1, numRuns: 40 },
  );
});

test("a line that never ends is refused before it is parsed", async () => {
  expect(await edited(FILES, fence(`x = ${"[1,".repeat(4000)}`), "config.py")).toMatch(/line of over 10,000/);
});
