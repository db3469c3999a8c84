import { describe, expect, test } from "vitest";
import { applyReply } from "../../../../src/agents/one-shot/edits/apply-reply.ts";
import { edited, fence, repoWith } from "./edited.ts";

const CONFIG = { "config.py": "TIMEOUT = 30\nRETRIES = 3\n" };
const [RIGHT, WRONG] = ["TIMEOUT = 15", "TIMEOUT = 150"];
const patch = (body: string) => `*** Begin Patch\n${body}\n*** End Patch`;
const PATCH = patch(`*** Update File: config.py\n@@\n-TIMEOUT = 30\n+${RIGHT}`);

test.each([
  `<file path="config.py">\n${RIGHT}\n</file>`,
  `<file path="config.py">\n${fence(RIGHT)}\n</file>`,
  `<file path="config.py">${RIGHT}</file>`,
  PATCH,
  `Here it is:\n${fence(PATCH, "diff")}`,
  `Use this:\n${fence(RIGHT).replace(/^/gm, "> ")}\nDone.`,
  fence(`- TIMEOUT = 30\n+ ${RIGHT}`),
  fence(RIGHT, "ini"),
  fence(`${RIGHT}\nRETRIES = ...`),
  ...["This replaces:", "A common mistake is to write:", "**Wrong:**", "Don't do this:"].map(
    (lead) => `${fence(RIGHT)}\n${lead}\n${fence(WRONG)}`,
  ),
  ...["Sorry, that was a mistake. Use:", "That is wrong, it should be:", "This replaces `config.py`:"].map(
    (lead) => `${fence(WRONG)}\n${lead}\n${fence(RIGHT)}`,
  ),
  `${fence(RIGHT)}\n${fence("[tool]\nTIMEOUT = 1", "ini")}`,
])("the edit is read from %j", async (reply) => {
  expect(await edited(CONFIG, reply, "config.py")).toEqual({ "config.py": `${RIGHT}\nRETRIES = 3\n` });
});

describe("OpenAI's patch format", () => {
  test("adds files, and finds a repeated line by the line above it", async () => {
    const text = "def a():\n    return 1\n\ndef b():\n    return 1\n";
    const body =
      "*** Update File: m.py\n@@ def b():\n-    return 1\n+    return 2\n*** Add File: n.py\n+N = 1";
    expect(await edited({ "m.py": text }, patch(body))).toEqual({
      "m.py": text.replace(/1\n$/, "2\n"),
      "n.py": "N = 1\n",
    });
  });

  test.each([
    [patch("*** Delete File: config.py"), "cannot delete"],
    [patch("*** Add File: ../x.py\n+X = 1"), "leaves the repo"],
    [PATCH.replace("*** End Patch", ""), "no *** End Patch"],
  ])("refuses %j", async (reply, reason) => {
    expect(await edited(CONFIG, reply)).toContain(reason);
  });
});

describe("code that looks like an example", () => {
  const DOUBLE = "def double(start_at):\n    return start_at * 2";
  const MAIN = 'def main():\n    print(double(2))\n\n\nif __name__ == "__main__":\n    main()';
  const withDouble = (code: string, task: string) =>
    edited({ "m.py": "A = 1\n" }, fence(`${DOUBLE}\n\n\n${code}`), "m.py", task);

  test.each([
    ["default_size = double(4)", "Add double, and default_size, which is double(4)."],
    ["size = double(4)", "Add double and a constant size."],
    [MAIN, "Add double and a main() that prints it."],
  ])("%j is kept for the task %j", async (code, task) => {
    expect(await withDouble(code, task)).toEqual({ "m.py": `A = 1\n\n\n${DOUBLE}\n\n\n${code}\n` });
  });

  test.each([
    ["result = double(4)", "Add double, which returns the result."],
    ["start_at = 4\nprint(double(start_at))", "Add double(start_at)."],
    [MAIN, "Add double, for use in `main.py`."],
  ])("%j is dropped for the task %j", async (code, task) => {
    expect(await withDouble(code, task)).toEqual({ "m.py": `A = 1\n\n\n${DOUBLE}\n` });
  });

  test("is listed when it is dropped", async () => {
    const result = await applyReply(repoWith(CONFIG), fence(`${DOUBLE}\n\ndouble(3)`), "config.py");
    expect(result).toMatchObject({ ok: true, dropped: ["double(3)"] });
  });
});

test.each([
  ["fmt::Display", "std::fmt::Display", 1],
  ["std::fmt::Display", "Display", 1],
  ["fmt::Write", "io::Write", 2],
])("a Rust impl of %s and one of %s leave %i", async (had, given, count) => {
  const impl = (trait: string, value: number) =>
    `impl ${trait} for P {\n    fn f(&self) -> u8 { ${value} }\n}`;
  const result = await edited(
    { "p.rs": `struct P;\n\n${impl(had, 1)}\n` },
    fence(impl(given, 2), "rust"),
    "p.rs",
  );
  expect(JSON.stringify(result).match(/impl /g)).toHaveLength(count);
  expect(JSON.stringify(result)).toContain("{ 2 }");
});

describe("a block that only shows a file", () => {
  const FILES = {
    "rate.py": "RATE = 1\n",
    "app.yaml": "host: a\nport: 1\nmode: b\nuser: c\n",
    "b.py": "def b():\n    x = 1\n    return x\n",
  };
  const beside = (block) => edited(FILES, `rate.py\n${fence("RATE = 2")}\n\n${block}`, "rate.py");

  test.each([
    `app.yaml (no changes needed)\n${fence("host: a\n# ... rest of the file ...", "yaml")}`,
    `app.yaml (unchanged)\n${fence("host: a\nport: 1\nmode: b", "yaml")}`,
    `\`app.yaml\` does not need to change:\n${fence("port: 1", "yaml")}`,
    `app.yaml\n${fence("# Nothing to change here", "yaml")}`,
    `app.yaml\n${fence("# 无需修改", "yaml")}`,
    `app.yaml\n${fence("(unchanged)", "")}`,
    `app.yaml\n${fence("...", "yaml")}`,
    `b.py\n${fence("def b():\n    # ... same as before ...")}`,
  ])("leaves it as it was: %j", async (block) => {
    expect(await beside(block)).toEqual({ "rate.py": "RATE = 2\n" });
  });

  test("is told from one that changes it", async () => {
    const commented = "host: a\n# port: 1\nmode: b\nuser: c";
    expect(await beside(`app.yaml (the rest is unchanged)\n${fence(commented, "yaml")}`)).toEqual({
      "rate.py": "RATE = 2\n",
      "app.yaml": `${commented}\n`,
    });
    expect(await beside(`app.yaml\n${fence("port: 2\n# ... rest of the file ...", "yaml")}`)).toMatch(
      /leaves out/,
    );
  });
});
