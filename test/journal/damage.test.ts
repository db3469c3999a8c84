import { cpSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { buildResults } from "../../src/accounting/results/build.ts";
import { loadTokenizer } from "../../src/conversation/tokenizer.ts";
import { InputError } from "../../src/core/errors.ts";
import { packagePath } from "../../src/core/package-path.ts";
import { journalPath } from "../../src/journal/folders.ts";
import { readJournal } from "../../src/journal/read.ts";
import { folderWith, quizScenario, runQuietly } from "../support/workspace.ts";

const tokenizer = await loadTokenizer("o200k_base");
const RELEASED_RUN = packagePath("test/fixtures/formats/v1/published-run");
const linesOf = (folder: string) => readFileSync(journalPath(folder), "utf8").trimEnd().split("\n");

function figuresOf(lines: string[]) {
  try {
    return buildResults(readJournal(folderWith({ "journal.jsonl": `${lines.join("\n")}\n` })), tokenizer)
      .variants;
  } catch (error) {
    return error.message;
  }
}

test("in version 2, any changed or missing line is named, but for a missing last one", async () => {
  const { folder } = await runQuietly({
    scenario: quizScenario(),
    strategy: ["optimized", "native"],
    summaryThreshold: 30,
  });
  const lines = linesOf(folder);
  for (const [at, line] of lines.entries()) {
    const named = new RegExp(`journal\\.jsonl:${at + 1}: the journal is damaged`);
    expect(figuresOf(lines.with(at, line.replace(/"(?=,"\w+":)/, 'x"')))).toMatch(named);
    if (at < lines.length - 1) expect(figuresOf(lines.toSpliced(at, 1))).toMatch(named);
  }
  expect(figuresOf(lines.slice(0, -1))).toEqual(figuresOf(lines));
});

test("in version 1, a missing line or a changed text is named, or changes no figure", () => {
  const lines = linesOf(RELEASED_RUN);
  const whole = figuresOf(lines);
  for (const [at, line] of lines.entries()) {
    const without = figuresOf(lines.toSpliced(at, 1));
    expect(without, line).toEqual(
      typeof without === "string" ? expect.stringContaining("is damaged") : whole,
    );
    if (line.startsWith('{"type":"text"'))
      expect(figuresOf(lines.with(at, line.replace('"text":"', '"text":"more ')))).toContain(
        `journal.jsonl:${at + 1}:`,
      );
  }
});

test("a prompt that this release builds otherwise is replayed as it was recorded", async () => {
  const lines = linesOf(RELEASED_RUN).map((line) => JSON.parse(line));
  const call = lines.findLast(({ type, purpose }) => type === "call" && purpose === "step");
  call.messages.push(call.messages[0]);
  const from = folderWith();
  writeFileSync(journalPath(from), lines.map((line) => JSON.stringify(line)).join("\n"));
  const { results } = await runQuietly({ provider: "replay", from });
  const tokensOf = (variants) => variants.map(({ inputTokens }) => inputTokens);
  expect(tokensOf(results.variants)).toEqual(tokensOf(figuresOf(linesOf(from))));
});

test("a version 1 run replays on a repo that is read otherwise today, and is never resumed with new prompts", async () => {
  // It holds a notebook with outputs, Windows-1252 text, and a file that only the checkout around it ignores.
  const folder = folderWith({ ".git/info/exclude": "scratch.py\n" });
  cpSync(packagePath("test/fixtures/formats/v1/notebook-run"), folder, { recursive: true });
  const [first, ...rest] = linesOf(folder);
  const journal = `${[JSON.stringify({ ...JSON.parse(first), folder }), ...rest].join("\n")}\n`;
  const resultsDir = folderWith({ "runs/1/journal.jsonl": journal });
  const { results } = await runQuietly({ provider: "replay", from: join(resultsDir, "runs/1") });
  expect(results.variants).toMatchObject([{ stepsPassed: 2 }]);
  await expect(runQuietly({ resume: true, resultsDir, trials: 2 })).rejects.toThrow(/^Cannot resume/);
});

test.each([undefined, 2])(
  "a run with older prompts is refused by --resume, with %s trials, and left as it is",
  async (trials) => {
    const journal = readFileSync(packagePath("test/fixtures/formats/v1/published-run/journal.jsonl"), "utf8");
    const resultsDir = folderWith({ "runs/1/journal.jsonl": journal });
    const refusal = await runQuietly({ resume: true, resultsDir, trials }).catch((error) => error);
    expect(refusal).toBeInstanceOf(InputError);
    expect(refusal.message).toContain("never mixes two prompts");
    expect(readdirSync(resultsDir, { recursive: true })).toEqual(["runs", "runs/1", "runs/1/journal.jsonl"]);
    expect(readFileSync(join(resultsDir, "runs/1/journal.jsonl"), "utf8")).toBe(journal);
  },
);
