import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { loadTokenizer } from "../../src/conversation/tokenizer.ts";
import { InputError } from "../../src/core/errors.ts";
import { encodeText } from "../../src/core/file-text.ts";
import { packagePath } from "../../src/core/package-path.ts";
import { loadScenario } from "../../src/scenarios/load.ts";
import { scenarioJsonSchema } from "../../src/scenarios/schema.ts";
import { folderWith } from "../support/workspace.ts";

const GOOD = `name: shop
repo: ./repo
steps:
  - id: vat
    task: |
      What is
      VAT?
    check: { equals: 21 }
    reference: 21
`;

const load = (yaml: string | Buffer) =>
  loadScenario(join(folderWith({ "s.yaml": yaml, "repo/a.py": "VAT = 21\n" }), "s.yaml"));

describe("a scenario file", () => {
  test.each([
    { encoding: "utf-8", bom: true, eol: "\r\n" },
    { encoding: "utf-16le", bom: true, eol: "\r\n" },
    { encoding: "utf-16be", bom: true, eol: "\n" },
  ] as const)("saved as %j reads like a clean one", (format) => {
    expect(load(encodeText(`\n${GOOD}\n\n`, format)).steps).toEqual(load(GOOD).steps);
  });

  test("saved as UTF-16 with no mark is refused, with the fix", () => {
    const saved = encodeText(GOOD, { encoding: "utf-16be", bom: false, eol: "\n" });
    expect(() => load(saved)).toThrow("Save it as UTF-8");
  });

  test.each([null, false, 0, ""])("may expect %j", (value) => {
    expect(load(GOOD.replace("21 }", `${JSON.stringify(value)} }`)).steps[0].key.check).toEqual({
      kind: "equals",
      value,
    });
  });

  test.each([
    [
      "an unknown key",
      GOOD.replace("reference", "refrence"),
      /s\.yaml:9: steps\[0\]\.refrence is an unknown key.*reference/,
    ],
    [
      "a duplicate id",
      `${GOOD}  - { id: vat, task: x, check: { equals: 1 } }\n`,
      /s\.yaml:10: steps\[1\]\.id "vat" is a duplicate/,
    ],
    ["a missing repo", GOOD.replace("./repo", "./gone"), /s\.yaml:2: repo "\.\/gone" does not exist/],
    ["broken YAML", GOOD.replace("21 }", "21"), /s\.yaml:9:\d+: broken YAML/],
    ["a missing key", GOOD.replace("name: shop\n", ""), /s\.yaml:1: name is missing/],
    [
      "two kinds of check",
      GOOD.replace("21 }", "21, python: pass }"),
      /s\.yaml:8: steps\[0\]\.check must have exactly one/,
    ],
    ["a command in one string", GOOD.replace("equals: 21", "command: npm test"), /must be a list of words/],
    ["a file outside the repo", `${GOOD}    file: ../x.py\n`, /s\.yaml:10: .*outside the repo/],
    [
      "missing conventions",
      `${GOOD}conventions: STYLE.md\n`,
      /s\.yaml:10: conventions "STYLE.md" is not among/,
    ],
    ["an alias that holds itself", GOOD.replace("21 }", "&a [*a] }"), /broken YAML/],
    ["text that a # would cut", `${GOOD}    file: item #2.py\n`, /s\.yaml:10: YAML cuts this text/],
    [
      "a number that would be rounded",
      GOOD.replace("21 }", "9007199254740993 }"),
      /s\.yaml:8: 9007199254740993 is too large/,
    ],
    ["nothing in it", "", /the file must be a mapping/],
  ])("with %s is refused, naming the place and the cause", (_, yaml, message) => {
    expect(() => load(yaml)).toThrow(message);
    expect(() => load(yaml)).toThrow(InputError);
  });

  test("is kept out of a repo that holds it, as are the results", () => {
    const folder = folderWith({
      "s.yaml": GOOD.replace("./repo", "."),
      "a.py": "",
      "out/results.json": "{}",
    });
    expect([
      ...loadScenario(join(folder, "s.yaml"), { resultsDir: join(folder, "out") }).repo.keys(),
    ]).toEqual(["a.py"]);
  });
});

describe("the built-in scenarios", async () => {
  const tokenizer = await loadTokenizer("o200k_base");
  const sizeOf = ({ repo }) => [...repo.values()].reduce((sum, { text }) => sum + tokenizer.count(text), 0);

  test("six-step has a repo of 600 to 900 tokens", () => {
    expect(sizeOf(loadScenario("six-step"))).toSatisfy((tokens: number) => tokens >= 600 && tokens <= 900);
  });

  test("long-session has at least 25 files, 15,000 tokens and 20 steps, and starts from append-only", () => {
    const scenario = loadScenario("long-session");
    expect(scenario.repo.size).toBeGreaterThanOrEqual(25);
    expect(sizeOf(scenario)).toBeGreaterThanOrEqual(15_000);
    expect(scenario.steps.length).toBeGreaterThanOrEqual(20);
    expect(scenario.strategies?.[0]).toBe("append-only");
  });
});

test("the published JSON Schema is the one that the loader enforces", () => {
  expect(JSON.parse(readFileSync(packagePath("schema/scenario.schema.json"), "utf8"))).toEqual(
    scenarioJsonSchema(),
  );
});
