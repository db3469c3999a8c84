import fc from "fast-check";
import { expect, test } from "vitest";
import { outlineOfCall } from "../../src/analysis/session/call-outline.ts";
import { analyzeOne, claudeLines, words } from "./synthetic-logs.ts";

const outline = (given: object) => outlineOfCall(JSON.stringify(given));

const COMMANDS = [
  "vault kv put app/db pass=@",
  "mysql -uroot -p@ shop",
  "printf %s @ | helm registry login --password-stdin",
  "TOKEN=@ make deploy",
  "wget --header='X-Key: @' https://me:@@host/@/a.json",
  "curl hooks.example.org/@/a.json",
  'ssh box "echo a; @"',
  "ftp -n <<END\n@\nEND",
  "mysql -p\n@",
  'echo "$(echo "a; @")"',
  "keys=(\n@\n)",
  "ls # ; @",
  "login --pin=@ -k @ > @",
];

test("no value is shown, wherever it stands in a command", () => {
  const secret = fc.stringMatching(/^[a-z][a-zA-Z\d/+_-]{5,30}\d$/);
  const property = fc.property(fc.constantFrom(...COMMANDS), secret, (template, value) => {
    const command = template.replaceAll("@", value);
    for (const given of [{ command }, { cmd: command }, { command: ["bash", "-lc", command] }])
      expect(outline(given)).not.toContain(value.slice(1));
    expect(outline({ command: ["login", `a; ${value}`], url: value, path: value })).toBe("login …");
  });
  fc.assert(property, { seed: 1, numRuns: 500 });
});

test.each([
  [
    { command: "git diff --stat main src/cart.py 2>&1 | head -n 40" },
    "git diff --stat … src/cart.py 2>&1 | head -n …",
  ],
  [
    { command: 'CI=1 go test ./... && grep -rn "a|b" "docs/a.md"' },
    "CI=… go test ./... && grep -rn … docs/a.md",
  ],
  [{ file_path: "C:\\My Shop\\cart.py", old_string: "x" }, "C:\\My Shop\\cart.py"],
  [{ query: "what is my password" }, "…"],
])("programs, flags and files are shown: %j", (given, expected) => expect(outline(given)).toBe(expected));

test("a result's own text is never shown", async () => {
  const rounds = [{ input: 900, call: ["Bash", ""], result: `hunter2${words(500)}` }, { input: 1600 }];
  expect((await analyzeOne(claudeLines(rounds), { showText: true })).dearestOutputs[0].text).toBe("…");
});
