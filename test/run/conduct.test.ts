import { join } from "node:path";
import { expect, test } from "vitest";
import { compareRuns } from "../../src/accounting/results/compare.ts";
import { loadTokenizer } from "../../src/conversation/tokenizer.ts";
import { report } from "../../src/index.ts";
import { readJournal } from "../../src/journal/read.ts";
import { perturbation } from "../../src/run/perturb.ts";
import { folderWith, quizScenario, runQuietly, serve } from "../support/workspace.ts";

const holds = (text: string, path: string) => ({ command: ["grep", "-q", text, path] });
const replace = (path: string, old: string, text: string): string =>
  `${path}\n\`\`\`\n<<<<<<< SEARCH\n${old}\n=======\n${text}\n>>>>>>> REPLACE\n\`\`\``;
const FILES = { "repo/a.txt": "a = 1\n", "repo/b.txt": "b = 1\n" };
const SET_A = {
  id: "set-a",
  task: "Set a.",
  check: holds("a = 2", "a.txt"),
  needs: ["a = 1"],
  reference: replace("a.txt", "a = 1", "a = 2"),
};
const TOOLS = { strategy: ["native"], allowCommands: true };

test("rules are judged from the journal, and report applies new ones", async () => {
  const rules = { maxRequests: 5, neverEdit: ["b.*"], testAfterEdit: true };
  const { results, folder } = await runQuietly({
    ...TOOLS,
    scenario: quizScenario({ steps: [SET_A], test: ["true"], rules }, FILES),
  });
  expect(results.variants[0]).toMatchObject({
    steps: [{ broke: [] }],
    unusedTools: ["list", "write", "python"],
  });

  const stricter = join(
    folderWith({ "rules.yaml": "rules: { maxRequests: 4, neverEdit: [a.*] }" }),
    "rules.yaml",
  );
  const { variants, notes } = await report(folder, { rules: stricter, resultsDir: folderWith() });
  expect(variants[0].steps[0].broke).toEqual(["maxRequests", "neverEdit"]);
  expect(notes).toContain("Rules broken by native: maxRequests in set-a; neverEdit in set-a.");
});

test("compare fails on a rule that is newly broken, and not on one that already was", async () => {
  const scenario = quizScenario({ steps: [SET_A], test: ["true"], rules: { testAfterEdit: true } }, FILES);
  const run = async (maxRequests: number) =>
    readJournal((await runQuietly({ ...TOOLS, scenario, maxRequests })).folder);
  const [tested, untested] = [await run(30), await run(3)];
  const gate = { maxCostIncreasePct: 5, margin: 0.1, alpha: 0.05 };
  const tokenizer = await loadTokenizer("o200k_base");
  expect(await compareRuns(tested, untested, gate, tokenizer)).toMatchObject({
    verdict: "fail",
    variants: [
      { correctness: { verdict: "pass" }, newlyBroken: [{ rule: "testAfterEdit", steps: ["set-a"] }] },
    ],
  });
  expect((await compareRuns(untested, untested, gate, tokenizer)).verdict).toBe("pass");
});

test("a call repeated in a loop is named", async () => {
  const { options } = await serve(() => '<tool_call>{"name": "list", "arguments": {}}</tool_call>');
  const { results } = await runQuietly({
    ...options,
    ...TOOLS,
    scenario: quizScenario({ steps: [SET_A] }, FILES),
    maxRequests: 3,
  });
  expect(results.notes.join()).toMatch(/native repeated a call in a loop.*list in set-a/);
});

test.each([
  ["b = 2", ["set-a"]],
  ["b = 3", []],
])("after a failed step, writing %s is blamed on %j", async (written, blockedBy) => {
  const both = { command: ["sh", "-c", "grep -q 'a = 2' a.txt && grep -q 'b = 2' b.txt"] };
  const steps = [SET_A, { id: "set-b", task: "Set b.", check: both, needs: ["b = 1"] }];
  const { options } = await serve(({ messages }) =>
    JSON.stringify(messages).includes("Set b.") ? replace("b.txt", "b = 1", written) : "No.",
  );
  const { results } = await runQuietly({
    ...options,
    scenario: quizScenario({ steps }, FILES),
    strategy: ["naive"],
    allowCommands: true,
  });
  expect(results.variants[0].steps[1]).toMatchObject({ passed: false, blockedBy });
});

test("--perturb varies every arm alike, and names the step that flips", async () => {
  const { options, requests } = await serve(({ messages }) =>
    /fern|noodles|novel/.test(JSON.stringify(messages)) ? "No." : SET_A.reference,
  );
  const strategy = ["naive", "select=all,history=none"];
  const { results } = await runQuietly({
    ...options,
    strategy,
    scenario: quizScenario({ steps: [SET_A] }, FILES),
    perturb: true,
    allowCommands: true,
  });
  const prompts = requests.map(({ messages }) => JSON.stringify(messages));
  expect([prompts.length, new Set(prompts).size]).toEqual([8, 4]);
  expect(results.variants.map(({ flippedSteps }) => flippedSteps)).toEqual([["set-a"], ["set-a"]]);
  expect(results.notes.join()).toContain("flipped between pass and fail: set-a in naive");
});

test("spacing is varied only outside code and quotes", () => {
  const kept = ['"one two three four five six"', "`a b c d e f g h`", "```\nif a and b or c and d\n```"];
  const task = `Make the list of words in the file say ${kept.join(" and then\n")}`;
  const varied = [2, 3, 4].map((seed) => perturbation(seed).task(task));
  expect(varied.join()).toContain("  ");
  for (const text of varied) for (const part of kept) expect(text).toContain(part);
});
