import { expect, test } from "vitest";
import { messagesOf } from "../../src/conversation/exchange.ts";
import { readJournal } from "../../src/journal/read.ts";
import { standIn } from "../support/stand-in.ts";
import { quizScenario, runQuietly } from "../support/workspace.ts";

const lineOf = (number: number) => `limit_${number} = "the ${number}th"`;
const LINES = Array.from({ length: 60 }, (_, at) => lineOf(at + 1));

function scenarioWith(lines = LINES, needs = ["limit_30 ="]) {
  const step = {
    id: "raise",
    task: "Set the thirtieth limit to 0.",
    needs,
    check: {
      command: [process.execPath, "-e", 'assert.match(fs.readFileSync("limits.txt", "utf8"), /_30 = 0/)'],
    },
    reference: `limits.txt\n<<<<<<< SEARCH\n${lineOf(30)}\n=======\nlimit_30 = 0\n>>>>>>> REPLACE`,
  };
  return quizScenario({ steps: [step] }, { "repo/limits.txt": `${lines.join("\n")}\n` });
}

async function run(strategy: string[], options = {}) {
  const given = { agent: "tools", strategy, scenario: scenarioWith(), allowCommands: true, content: false };
  const { results, folder } = await runQuietly({ ...given, ...options });
  const lastShown = (arm: string) =>
    messagesOf(readJournal(folder).attempts[0].calls.findLast((call) => call.arm === arm))
      .filter(({ role }) => role === "tool")
      .map(({ content }) => content.replaceAll('\\"', '"'))
      .join("\n");
  return { ...results, lastShown };
}

test("however results are cut, the script pages on to the lines around its change, and pays", async () => {
  const cutting = ["", "head", "tail", "middle", "json", "refuse"].map(
    (CUT) => `agent=${standIn("chat", { CUT })}`,
  );
  for (const strategy of [["native", "history=cap:50"], cutting]) {
    const { variants, lastShown } = await run(strategy);
    const [uncut, ...cut] = variants;
    expect(uncut).toMatchObject({ passed: true, calls: 4 });
    for (const { name, passed, costs } of cut) {
      expect(passed, name).toBe(true);
      expect(LINES.slice(19, 40).filter((line) => !lastShown(name).includes(line))).toEqual([]);
      for (const [at, cost] of costs.entries())
        expect(cost.withCacheUsd).toBeGreaterThan(uncut.costs[at].withCacheUsd);
    }
  }
});

test("it fails at --max-requests, without an edit", async () => {
  const [uncut, cut] = (await run(["native", "history=cap:50"], { maxRequests: 6 })).variants;
  expect(uncut.passed).toBe(true);
  expect(cut.steps).toMatchObject([{ passed: false, hitRequestLimit: true }]);
  expect(cut.toolCalls.edit).toBeUndefined();
});

test("a line that no page can hold fails the step only if it is near the change", async () => {
  const passesWithLongLineAt = async (number: number) => {
    const scenario = scenarioWith(LINES.with(number - 1, `long = "${"word ".repeat(80)}"`));
    return (await run(["history=cap:50"], { scenario, maxRequests: 100 })).variants[0].passed;
  };
  expect([await passesWithLongLineAt(40), await passesWithLongLineAt(41)]).toEqual([false, true]);
});

test("it reads what it changes even in a step with no needs, unless the file came with the task", async () => {
  const { variants } = await run(["native", "select=all"], { scenario: scenarioWith(LINES, []) });
  expect(variants.map(({ toolCalls }) => toolCalls)).toEqual([{ read: 1, edit: 1 }, { edit: 1 }]);
});

test("it uses the program's own tools where they are on offer and do their job, else the shell", async () => {
  const tools = {
    read: { tool: "view", arguments: { file: "{path}", start: "{from}", count: "{lines}" } },
    edit: { tool: "swap", arguments: { file: "{path}", pair: ["{old}", "{new}"] } },
  };
  const strategy = [{ TOOLS: "view,swap" }, { TOOLS: "view" }, { TOOLS: "view,swap", MISHAP: "refuse" }].map(
    (env) => `agent=${standIn("chat", env, { tools })}`,
  );
  const long = Array.from({ length: 400 }, (_, at) => lineOf(at + 1));
  const { variants } = await run(strategy, {
    scenario: scenarioWith(long, [`${lineOf(200)}\n${lineOf(201)}`]),
  });
  expect(variants.map(({ passed, toolCalls }) => [passed, toolCalls])).toEqual([
    [true, { sh: 1, view: 2, swap: 1 }],
    [true, { sh: 2, view: 2 }],
    [true, { sh: 2, view: 2, swap: 1 }],
  ]);
});

test("a cut that saves only because the script ignores test output is ruled out if tiny, and else called out", async () => {
  const step = {
    id: "raise",
    task: "Set the limit to 0.",
    needs: ["limit ="],
    check: { command: [process.execPath, "-e", ""] },
    reference: "limits.txt\n<<<<<<< SEARCH\nlimit = 1\n=======\nlimit = 0\n>>>>>>> REPLACE",
  };
  const noisy = [process.execPath, "-e", "for (let n = 0; n < 400; n++) console.log('passed test', n)"];
  const scenario = quizScenario({ steps: [step], test: noisy }, { "repo/limits.txt": "limit = 1\n" });

  const tiny = await run(["native", "history=cap:50"], { scenario });
  expect(tiny.savings[0].costWithCachePct).toBeGreaterThan(2);
  expect(tiny.recommendation.map(({ variant }) => variant)).toEqual(["native", "native"]);
  expect(tiny.recommendation[0].why).toContain("only the script can work from");

  expect((await run(["native", "history=cap:500"], { scenario })).recommendation[0]).toMatchObject({
    variant: "history=cap:500",
    reason: expect.stringContaining("never asks again for cut test or search output"),
  });
});
