import { describe, expect, test } from "vitest";
import { applyReply } from "../../../../src/agents/one-shot/edits/apply-reply.ts";
import { decodeText, encodeText } from "../../../../src/core/file-text.ts";
import { repoOf } from "../../../../src/repo/snapshot.ts";
import { edited, fence, swap } from "./edited.ts";

/** The file's new text, or the reason for failing. */
async function editOf(path: string, text: string, reply: string, task?: string): Promise<string> {
  const result = await edited({ [path]: text }, reply, path, task);
  return typeof result === "string" ? `REFUSED ${result}` : (result[path] ?? text);
}

const ADD = "int add(int a, int b) { return a - b; }";
const NEG = "int neg(int a) { return -a; }";
const C = `#include <stdio.h>\n\nint add(int a, int b)\n{\n    int sum = a;\n    sum -= b;\n    return sum;\n}\n\n${NEG}\n`;
const YAML = "server:\n  host: a\n  port: 1\ndb:\n  name: b\n";
const RUBY = "class Calc\n  def add(a, b)\n    a - b\n  end\n\n  def neg(a)\n    -a\n  end\nend\n";

describe("a file that is not merged", () => {
  test.each([
    ["calc.c", `${ADD}\n\n${NEG}\n`, ADD.replace("-", "+")],
    ["calc.c", `${ADD}\n\n${NEG}\n`, `${ADD.replace("-", "+")}\n\nint twice(int a) { return 2 * a; }`],
    ["calc.c", `${ADD}\n`, NEG],
    ["calc.c", C, `#include <stdio.h>\n\n${ADD}`],
    [
      "calc.c",
      C,
      `#include <stdio.h>\n\nint add(int a, int b)\n{\n    // 其余不变\n    return sum + 1;\n}\n\n${NEG}`,
    ],
    [
      "Calc.cs",
      `class Calc\n{\n    ${ADD}\n    ${NEG}\n}\n`,
      `class Calc\n{\n    ${ADD.replace("-", "+")}\n}`,
    ],
    ["calc.rb", RUBY, "class Calc\n  def add(a, b)\n    a + b\n  end\nend"],
    [
      "calc.php",
      "<?php\nfunction a() { return 1; }\nfunction b() { return 2; }\n",
      "<?php\nfunction a() { return 3; }",
    ],
    ["app.yaml", YAML, "server:\n  host: a\n  port: 2"],
    ["app.json", '{\n  "a": 1,\n  "b": 2\n}\n', '{\n  "a": 3\n}'],
    ["list.txt", "red\ngreen\nblue\n", "pink"],
    ["notes.md", "# A\n\nOne.\n\n## B\n\nTwo.\n", "## B\n\nThree."],
  ])("%s, holding %j, is not replaced by the part %j", async (path, text, block) => {
    expect(await editOf(path, text, fence(block, ""))).toMatch(/^REFUSED the edit leaves out/);
  });

  test.each([
    ["calc.c", `${ADD}\n\n${NEG}\n`, `${ADD.replace("-", "+")}\n\n${NEG}\n`],
    ["calc.c", `${ADD}\n`, `${ADD.replace("-", "+")}\n`],
    ["calc.c", C, `#include <stdio.h>\n\n${ADD}\n\n${NEG}\n`],
    ["calc.c", C, C.replace("neg", "negate")],
    ["calc.c", C, C.replace("#include <stdio.h>\n\n", "")],
    ["calc.rb", RUBY, RUBY.replace("a - b", "# Sum.\n    a + b")],
    ["app.yaml", YAML, "server:\n  host: x\n  port: 2\ndb:\n  name: y\n  user: z\n"],
    ["app.yaml", YAML, YAML.replace("  port: 1\n", "")],
    ["app.yaml", "a: 1\nb: 2\n", "a: 1\n"],
    ["app.json", '{"a": 1, "b": 2}\n', '{\n  "a": 3,\n  "b": 2\n}\n'],
    ["VERSION", "1.0\n", "1.1\n"],
    ["list.txt", "red\ngreen\nblue\n", "red\npink\nblue\n"],
  ])("%s, holding %j, is replaced by the whole %j", async (path, text, whole) => {
    expect(await editOf(path, text, fence(whole.trimEnd(), ""), "Fix it, and remove b.")).toBe(whole);
  });
});

describe("a comment in a function", () => {
  const TOTAL = "def total(xs):\n    n = 0\n    for x in xs:\n        n += x\n    return n\n";
  const totalOf = (body: string) => `def total(xs):\n${body.replace(/^/gm, "    ")}\n`;

  test.each([
    "n = 1\n# 其余代码保持不变\nreturn n",
    "n = 1\n#el resto no cambia\nreturn n",
    "# 前面不变\nreturn n + 1",
    "if not xs:\n    return None\n# Rest wie bisher",
    "if not xs:\n    return None\n# без изменений\nreturn n",
    "# 不变\npass",
  ])("stands for lost code in %j", async (body) => {
    expect(await editOf("t.py", TOTAL, fence(totalOf(body)))).toMatch(/^REFUSED .*leaves out part of total/);
  });

  test.each([
    "# 求和\nreturn sum(xs)",
    "n = sum(xs)\n# 返回结果\nreturn n",
    "# 从一开始\nn = 1\nfor x in xs:\n    # 累加\n    n += x\nreturn n",
    "n = 0\n# Removed the loop\nreturn n",
  ])("is only a comment in %j", async (body) => {
    expect(await editOf("t.py", TOTAL, fence(totalOf(body)))).toBe(totalOf(body));
  });
});

test.each([
  [
    "p.py",
    "def price(n):\n    n = n * 2\n    return n\n",
    "```python\ndef price(n):\n    n = n * 3\n    n = n",
  ],
  ["a.ini", "a = 1\nb = 2\n", "```diff\n-a = 1\n-b = 2\n+a = 3"],
])("a block for %s that is cut off is refused", async (path, text, reply) => {
  expect(await editOf(path, text, reply)).toMatch(/^REFUSED .*cut off/);
});

describe("SEARCH/REPLACE", () => {
  const INI = "[app]\nsize = 1\nname = demo\n";
  const marked = ([search, divider, replace]: string[]) =>
    fence(`${search}\nsize = 1\n${divider}\nsize = 2\n${replace}`, "");

  test.each([
    ["------- SEARCH>", "=======", "+++++++ REPLACE>"],
    ["--- SEARCH", "===", "+++ REPLACE"],
  ])("is read with the markers %j", async (...markers) => {
    expect(await editOf("a.ini", INI, marked(markers))).toBe(INI.replace("1", "2"));
  });

  test.each([
    ["<<<<<<< ORIGINAL", "=======", ">>>>>>> UPDATED"],
    ["<<<<<<< HEAD", "=======", ">>>>>>> fix"],
    ["[SEARCH]", "[REPLACE]", "[END]"],
  ])("is refused with the markers %j", async (...markers) => {
    expect(await editOf("a.ini", "size = 1\n", marked(markers))).toMatch(/^REFUSED .*not understood/);
  });

  const GUIDE = "Options\n=======\n\nOld text.\n";
  test.each([
    ["Options\n=======\n\nOld text.", "Options\n=======\n\nNew text."],
    ["Options\n=======", "Settings\n========"],
    ["Old text.", "Old text.\n\nMore on\n======="],
    ["Options", "Choices"],
  ])("tells an underline from the divider in %j", async (search, replace) => {
    expect(await editOf("g.rst", GUIDE, swap(search, replace))).toBe(GUIDE.replace(search, replace));
  });

  test("does not fall back on the underline where the text below it is misquoted", async () => {
    const reply = swap("Options\n=======\n\nOdd text.", "Options\n=======\n\nNew text.");
    expect(await editOf("g.rst", GUIDE, reply)).toMatch(/^REFUSED .*is not in/);
  });

  test("finds text in another style of quotes, and lines that it only repeats keep theirs", async () => {
    const reply = swap("a = “x”\nsay = “hi”", 'a = “x”\nsay = "bye"');
    expect(await editOf("h.ini", 'a = "x"  \nsay = "hi"\nb = “y”\n', reply)).toBe(
      'a = "x"  \nsay = "bye"\nb = “y”\n',
    );
  });

  test.each([
    ["red\r\ngreen\nold\r\ngrey\n", "pink", "red\r\ngreen\npink\r\ngrey\n"],
    ["; caf\xe9\nold\n", "€", "; caf\xe9\n\x80\n"],
    ["; \xb2\xcb\xb5\xa5\nold\n", "new", "; \xb2\xcb\xb5\xa5\nnew\n"],
    ["; \xb2\xcb\xb5\xa5\nold\n", "首页", expect.stringContaining("its encoding is not UTF-8")],
  ])("keeps the other bytes of %j, given %j", async (bytes, given, outcome) => {
    const file = { path: "a.ini", ...(decodeText(Buffer.from(bytes, "latin1")) ?? expect.unreachable()) };
    const result = await applyReply(repoOf([file]), swap("old", given), "a.ini");
    const saved = result.ok ? result.changed.map(({ text, format }) => encodeText(text, format)) : [];
    expect(result.ok ? Buffer.concat(saved).toString("latin1") : result.reason).toEqual(outcome);
  });
});

test.each([
  [115, "old", "new"],
  [70, "new", "old"],
])("a hunk said to be at line %i changes the nearer copy", async (line, first, second) => {
  const filler = (name: string) => Array.from({ length: 60 }, (_, row) => `${name}${row}\n`).join("");
  const rows = (one: string, two: string) =>
    `${filler("x")}a\n${one}\nb\n${filler("y")}a\n${two}\nb\n${filler("z")}`;
  const reply = fence(`--- a/r.txt\n+++ b/r.txt\n@@ -${line},3 +${line},3 @@\n a\n-old\n+new\n b`, "diff");
  expect(await editOf("r.txt", rows("old", "old"), reply)).toBe(rows(first, second));
});

test.each([
  "<|channel>thought\nMaybe:\nDRAFT\nNo.\n<channel|>\nFINAL",
  "<|channel|>analysis<|message|>Maybe:\nDRAFT\nNo.<|end|><|start|>assistant<|channel|>final<|message|>\nFINAL<|return|>",
  "Maybe:\nDRAFT\nNo.<|end|><|start|>assistant<|channel|>final<|message|>FINAL",
  "[THINK]\nDRAFT\n[/THINK]FINAL",
  "<seed:think>\nDRAFT\n</seed:think>\nFINAL",
])("a draft in reasoning is not applied: %j", async (form) => {
  const levels = (high: number) => `def low():\n    return 1\n\n\ndef high():\n    return ${high}\n`;
  const reply = form
    .replace("DRAFT", fence("def low():\n    return 0"))
    .replace("FINAL", fence("def high():\n    return 9"));
  expect(await editOf("l.py", levels(2), reply)).toBe(levels(9));
});
