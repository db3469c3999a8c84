import { describe, expect, test } from "vitest";
import { edited, fence } from "./edited.ts";

/** What it shows, the reply's code, then pairs of old and new text in the file. */
type Case = readonly [name: string, code: string, ...changes: (readonly [string | RegExp, string])[]];

const END = /\n$/;
const FILES: Record<string, { text: string; cases: readonly Case[] }> = {
  "cart.py": {
    text: `#!/usr/bin/env python
"""Carts."""

import os
from typing import List

RATE: float = 0.2  # VAT
LOW, HIGH = 1, 9


class Cart(Base):
    """A cart."""

    def __init__(self):
        self.lines = []

    @property
    def size(self):
        return 0

    @size.setter
    def size(self, n):
        pass

    def total(self):
        return 1

    def clear(self):
        pass


# Cached.
@cache
def load(path):
    return path


if __name__ == "__main__":
    load("x")
`,
    cases: [
      ["a constant keeps its comment", "RATE = 0.1", ["RATE: float = 0.2", "RATE = 0.1"]],
      ["a constant takes a new comment", "RATE: float = 0.1  # less", ["0.2  # VAT", "0.1  # less"]],
      ["one name of a tuple is overridden", "HIGH = 5", ["1, 9", "1, 9\nHIGH = 5"]],
      [
        "decorators are part of a definition",
        "@lru_cache(2)\ndef load(path):\n    return 2",
        ["@cache", "@lru_cache(2)"],
        ["return path", "return 2"],
      ],
      ["a lone method", "def total(self):\n    return 2", ["return 1", "return 2"]],
      [
        "an indented method below an import",
        "import math\n\n    def total(self):\n        return math.pi",
        ["return 1", "return math.pi"],
        ["List\n", "List\nimport math\n"],
      ],
      [
        "a setter, not its getter",
        "@size.setter\ndef size(self, n):\n    self.n = n",
        ["n):\n        pass", "n):\n        self.n = n"],
      ],
      [
        "a new method",
        "def add(self):\n    return '''a\n b'''",
        [
          "clear(self):\n        pass",
          "clear(self):\n        pass\n\n    def add(self):\n        return '''a\n b'''",
        ],
      ],
      [
        "a function named like a method",
        "def total(cart):\n    return 2",
        ["if __name__", "def total(cart):\n    return 2\n\n\nif __name__"],
      ],
      [
        "a class with only one method",
        "class Cart:\n  def total(self):\n    return 2",
        ["        return 1", "      return 2"],
      ],
      [
        "a class with placeholders",
        "class Cart(Base):\n    # ... other methods unchanged ...\n\n    def __init__(self): ...\n\n    def total(self):\n        return 2\n\n    # ... rest unchanged",
        ["return 1", "return 2"],
      ],
      [
        "a placeholder that trails a method",
        "class Cart(Base):\n    def total(self):\n        return 2\n    ...",
        ["return 1", "return 2"],
      ],
      [
        "a whole class may lose a method",
        "class Cart(Base):\n    def __init__(self):\n        self.lines = []\n\n    def total(self):\n        return 1",
        [/ {4}"""A cart."""\n\n/, ""],
        [/ {4}@property.*?pass\n\n/s, ""],
        [/\n {4}def clear.*\n.*\n/, ""],
      ],
      [
        "imports are merged",
        "from __future__ import annotations\nimport os, re\nfrom typing import Dict, List",
        ["import os", "from __future__ import annotations\n\nimport os"],
        ["List\n", "List, Dict\nimport re\n"],
      ],
      ["an import moves to another module", "from other import List", ["from typing", "from other"]],
      [
        "a helper goes above the constant that needs it",
        "RATE = rate()\n\ndef rate():\n    return BASE\n\nBASE = 3",
        ["RATE: float = 0.2", "def rate():\n    return BASE\n\n\nBASE = 3\nRATE = rate()"],
      ],
      [
        "real constants stay",
        "LIMIT = 5\nlog = getLogger()\nprint(load(LIMIT))",
        ["if __name__", "LIMIT = 5\n\n\nlog = getLogger()\n\n\nif __name__"],
      ],
      [
        "a demo does not replace the file's guard",
        'def f():\n    pass\n\nif __name__ == "__main__":\n    print(f())',
        ["if __name__", "def f():\n    pass\n\n\nif __name__"],
      ],
      ["the guard can be changed", 'if __name__ == "__main__":\n    load("y")', ['"x"', '"y"']],
    ],
  },
  "overloads.py": {
    text: "@overload\ndef f(x: int): ...\n@overload\ndef f(x: str): ...\ndef f(x):\n    return x\n",
    cases: [
      ["overloads outlive a new body", "def f(x):\n    return 1", ["return x", "return 1"]],
      [
        "overloads are replaced together",
        "@overload\ndef f(x: bytes): ...\ndef f(x):\n    return x",
        [/int.*str/s, "bytes"],
      ],
      [
        "a new function is appended",
        "import re\n\ndef g():\n    return re",
        [/^/, "import re\n\n"],
        [END, "\n\n\ndef g():\n    return re\n"],
      ],
    ],
  },
  "cart.ts": {
    text: `import { a } from "./a.ts";

export const RATE = 0.2,
  MAX = 9;

/** Old. */
export function price(n: number): number {
  return n;
}

export interface Line {
  count: number;
}

export class Cart {
  private lines = [];

  @logged
  total(): number {
    return 1;
  }

  clear(): void {}
}
`,
    cases: [
      [
        "a function stays exported and documented",
        "function price(n: number): number {\n  return 2;\n}\nconsole.log(price(1));",
        ["return n", "return 2"],
      ],
      [
        "new documentation replaces the old",
        "/** New. */\nexport const price = (n: number) => 2;",
        [/\/\*\* Old.*?\n}/s, "/** New. */\nexport const price = (n: number) => 2;"],
      ],
      ["one of two constants", "export const MAX = 5;", ["9", "5"]],
      ["a lone method", "@logged\ntotal(): number {\n  return 2;\n}", ["return 1", "return 2"]],
      [
        "a lone method with no types",
        "clear() {\n  this.lines = [];\n}",
        ["clear(): void {}", "clear() {\n    this.lines = [];\n  }"],
      ],
      [
        "a partial class",
        "export class Cart {\n  ...\n  name = 'x';\n  add(): void {}\n}",
        ["[];", "[];\n  name = 'x';"],
        ["clear(): void {}", "clear(): void {}\n\n  add(): void {}"],
      ],
      [
        "an interface",
        "export interface Line {\n  count: number;\n  price: number;\n}",
        ["count: number;", "count: number;\n  price: number;"],
      ],
      [
        "imports are merged",
        "import { a, b } from './a.ts';\nimport c from 'c';\nimport { price } from './cart';",
        ["{ a }", "{ a, b }"],
        ['.ts";', ".ts\";\nimport c from 'c';"],
      ],
      [
        "examples are dropped",
        "export function f() {}\nconst out = f();\nconsole.log(out);",
        [END, "\n\nexport function f() {}\n"],
      ],
    ],
  },
  "cart.js": {
    text: 'const { a } = require("a");\n\nfunction f() {}\n\nmodule.exports = { f };\n',
    cases: [
      [
        "CommonJS exports grow",
        'const { b } = require("a");\nfunction g() {}\nmodule.exports = { g };',
        ["{ a }", "{ a, b }"],
        ["module.exports = { f }", "function g() {}\n\nmodule.exports = { f, g }"],
      ],
    ],
  },
  "cart.test.js": {
    text: 'test("a", () => {\n  one();\n});\n',
    cases: [
      [
        "tests are known by their names",
        'test("a", () => {\n  two();\n});\ntest("b", () => {});',
        ["one", "two"],
        [END, '\n\ntest("b", () => {});\n'],
      ],
    ],
  },
  "cart.go": {
    text: `package cart

import (
\t"fmt"
\t"os"
)

const (
\tRate = 2
\tMax  = 9
)

// Total sums.
func (c *Cart) Total() int { return os.Getpid() }

func (o Order) Total() int { return 1 }

func Show() { fmt.Println() }
`,
    cases: [
      [
        "a method is known by its receiver",
        "func (o *Order) Total() int { return 2 }",
        ["Order) Total() int { return 1", "*Order) Total() int { return 2"],
      ],
      ["a constant in a group", "const Max = 5", ["Max  = 9", "Max = 5"]],
      [
        "imports come and go with their uses",
        'package cart\n\nimport "math"\n\nfunc (c *Cart) Total() int { return math.MaxInt }',
        ['"os"', '"math"'],
        ["os.Getpid()", "math.MaxInt"],
      ],
      [
        "a demo main is dropped with its imports",
        'package main\n\nimport "log"\n\nfunc New() {}\n\nfunc main() { log.Print(New) }',
        [END, "\n\nfunc New() {}\n"],
      ],
    ],
  },
  "lib.rs": {
    text: `use std::{fmt, io};

/// A cart.
#[derive(Debug)]
pub struct Cart(u32);

impl Cart {
    pub fn new() -> Self {
        Cart(0)
    }

    pub fn total(&self) -> u32 {
        1
    }
}

impl fmt::Display for Cart {
    fn fmt(&self) {}
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a() {}
}
`,
    cases: [
      [
        "attributes are replaced",
        "#[derive(Clone)]\nstruct Cart(u64);",
        ["Debug", "Clone"],
        ["(u32)", "(u64)"],
      ],
      ["a lone method", "fn total(&self) -> u32 {\n    2\n}", ["  1", "  2"]],
      ["a lone associated function", "pub fn new() -> Self {\n    Cart(1)\n}", ["Cart(0)", "Cart(1)"]],
      [
        "a new method goes in the inherent impl",
        "fn add(&mut self) {}",
        ["1\n    }", "1\n    }\n\n    fn add(&mut self) {}"],
      ],
      [
        "a partial impl",
        "impl Cart {\n    pub fn total(&self) -> u32 {\n        2\n    }\n}",
        ["  1", "  2"],
      ],
      [
        "uses are merged, and functions go above the tests",
        "use std::{fmt, fs};\nfn f() {}",
        ["io};", "io};\nuse std::fs;"],
        ["#[cfg", "fn f() {}\n\n#[cfg"],
      ],
      [
        "a test joins its module",
        "#[cfg(test)]\nmod tests {\n    use super::*;\n    #[test]\n    fn b() {}\n}",
        ["fn a() {}", "fn a() {}\n\n    #[test]\n    fn b() {}"],
      ],
    ],
  },
  "Cart.java": {
    text: `package shop;

public class Cart {
    private static final int MAX = 9;

    public Cart() {}

    int add(int n) { return 1; }

    int add(String s) { return 2; }

    /** Sums. */
    int total() { return 3; }
}
`,
    cases: [
      ["one overload", "int add(String text) { return 5; }", ["s) { return 2", "text) { return 5"]],
      ["a field", "private static final int MAX = 5;", ["9", "5"]],
      ["a constructor", "public Cart() { init(); }", ["Cart() {}", "Cart() { init(); }"]],
      [
        "a changed signature",
        "int total(int tax) { return tax; }",
        ["total() { return 3", "total(int tax) { return tax"],
      ],
      [
        "a new overload and its import",
        "import java.util.List;\n\nint total(List<A> a) { return total(); }",
        ["shop;", "shop;\n\nimport java.util.List;"],
        ["3; }", "3; }\n\n    int total(List<A> a) { return total(); }"],
      ],
      [
        "a partial class",
        "public class Cart {\n    // ...\n    @Override\n    int total() { return 4; }\n}",
        ["int total() { return 3", "@Override\n    int total() { return 4"],
      ],
    ],
  },
};

describe.each(Object.entries(FILES))("in %s", (path, { text, cases }) => {
  test.each(cases)("%s", async (_name, code, ...changes) => {
    const expected = changes.reduce((result, [from, to]) => result.replace(from, to), text);
    expect(await edited({ [path]: text }, `${path}\n${fence(code, "")}`)).toEqual({ [path]: expected });
  });

  test("the file given back whole changes nothing", async () => {
    expect(await edited({ [path]: text }, `${path}\n${fence(text, "")}`)).toEqual({});
  });
});

test("a method that two classes have goes to the one that the prose names, or fails", async () => {
  const files = {
    "a.py": "class A:\n    def f(self):\n        return 1\n\nclass B:\n    def f(self):\n        return 1\n",
  };
  const code = fence("def f(self):\n    return 2");
  expect(await edited(files, `In class B:\n${code}`)).toEqual({
    "a.py": files["a.py"].replace(/1\n$/, "2\n"),
  });
  expect(await edited(files, code)).toMatch(/could belong to A or B/);
});

const editOf = (path: string, text: string, code: string) =>
  edited({ [path]: text }, `${path}\n${fence(code, "")}`);

describe.each([
  ["a.py", "OPTS = {", '"a": 1,', '"b": 2,', '"b": 5,', "}", "# ... existing options ..."],
  ["a.py", "OPTS = [", '"a",', '"b",', '"c",', "]", "...,"],
  ["a.ts", "export const OPTS = {", "a: 1,", "b: 2,", "b: 5,", "};", "// ... existing fields"],
  ["a.ts", "type OPTS = {", "a: number;", "b: number;", "b: string;", "};", "// other fields unchanged"],
  ["a.go", "type OPTS struct {", "A int", "B int", "B string", "}", "// ..."],
  ["a.rs", "pub struct OPTS {", "pub a: u8,", "pub b: u8,", "pub b: u16,", "}", "// ... existing fields"],
  ["a.rs", "enum OPTS {", "A,", "B,", "C,", "}", "// ... existing variants"],
])("a placeholder in %s's %s", (path, opening, first, second, changed, closing, gap) => {
  const of = (...lines: string[]) =>
    `${opening}\n${lines.map((line) => `    ${line}\n`).join("")}${closing}\n`;

  test("fails the edit where entries would be lost", async () => {
    expect(await editOf(path, of(first, second), of(gap, changed))).toMatch(/leaves out part of OPTS/);
  });

  test("keeps the definition where nothing in it is new", async () => {
    expect(await editOf(path, of(first, second), of(gap, second))).toEqual({});
  });
});

test("a literal with every entry is applied, whatever its comments say", async () => {
  const code = 'OPTS = {\n    "a": 1,  # unchanged\n    "b": 5,\n}\n';
  expect(await editOf("a.py", 'OPTS = {"a": 1, "b": 2}\n', code)).toEqual({ "a.py": code });
});

test.each(["// ... existing members\n  Blue,", "Red,\n  Green,\n  Blue, // the rest are unchanged"])(
  "a TypeScript enum gains a member that has no value: %j",
  async (members) => {
    const enumOf = (text: string) => `export enum Color {\n  ${text}\n}\n`;
    expect(await editOf("a.ts", enumOf("Red,\n  Green,"), enumOf(members))).toEqual({
      "a.ts": enumOf("Red,\n  Green,\n  Blue,"),
    });
  },
);

test("a name is exported once, where the file and the reply export it in different ways", async () => {
  const inline = (value: number) => `export function a() { return ${value}; }\n`;
  const listed = (value: number) => `function a() { return ${value}; }\n\nexport { a };\n`;
  expect(await editOf("a.ts", inline(1), listed(2))).toEqual({ "a.ts": listed(2) });
  expect(await editOf("a.ts", listed(1), inline(2))).toEqual({ "a.ts": listed(2) });
});
