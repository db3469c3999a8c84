import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { readJournal } from "../../src/journal/read.ts";
import { addOnFile, proxyFile } from "../support/add-ons.ts";
import { standIn } from "../support/stand-in.ts";
import { folderWith, QUIZ, quizScenario, runQuietly, serve } from "../support/workspace.ts";

const twoSteps = () => quizScenario({ steps: QUIZ.steps.slice(0, 2) });

async function beside(agent: string, file: string, more = {}) {
  const strategy = [`agent=${agent}`, `agent=${agent},add-on=${file}`];
  const run = await runQuietly({ scenario: twoSteps(), strategy, allowCommands: true, ...more });
  const [straight, through] = run.results.variants;
  return { ...run, straight, through };
}

const callsOf = ({ steps }) => steps.reduce((total, { calls }) => total + calls, 0);

describe.skipIf(process.platform === "win32").each([
  ["the built-in loop", () => "tools"],
  ["a program", () => standIn("chat")],
])("with %s,", (_, agent) => {
  test("a proxy that changes nothing costs the same, and is told of a cache", async () => {
    const log = join(folderWith(), "requests");
    const { straight, through, said } = await beside(agent(), proxyFile("same", { env: { LOG: log } }));
    expect(through).toMatchObject({ passed: true, inputTokens: straight.inputTokens, costs: straight.costs });
    expect(said).toContain("made-up changed no message");
    expect(said).toContain("be given the scenario's code");
    expect(readFileSync(`${log}.answers`, "utf8")).toMatch(/"cached_tokens":[1-9]/);
  });

  test("a proxy's own calls are counted, and the run replays without it", async () => {
    const log = join(folderWith(), "requests");
    const file = proxyFile("twice", { env: { LOG: log } });
    const { through, folder, results } = await beside(agent(), file);
    expect(callsOf(through)).toBe(2 * readFileSync(log, "utf8").trim().split("\n").length);
    rmSync(file);
    const replayed = await runQuietly({ provider: "replay", from: folder });
    expect(replayed.results.variants).toEqual(results.variants);
    const resultsIn = (run) => readJournal(run).attempts[0].toolResults;
    expect(resultsIn(replayed.folder)).toEqual(resultsIn(folder));
  });

  test("a tool that a proxy adds is paid for", async () => {
    const { straight, through } = await beside(agent(), proxyFile("tool"));
    expect((through.inputTokens - straight.inputTokens) / callsOf(through) / 1000).toBeCloseTo(1, 1);
  });

  test("a proxy that crashes stops the run, and is named", async () => {
    const { results, folder } = await beside(agent(), proxyFile("crash"));
    expect(results.run.complete).toBe(false);
    expect(readJournal(folder).end.detail).toMatch(/^The add-on made-up exited with code 7\./);
  });

  test.each([
    ["drop-all", "dropped the conversation"],
    ["drop-task", "dropped the conversation"],
    ["drop-results", "dropped the conversation"],
    ["mute", "answered a request with nothing"],
  ])("a proxy that does %s has failed", async (mode, cause) => {
    const strategy = [`agent=${agent()},add-on=${proxyFile(mode)}`];
    const { results, stoppedBecause } = await runQuietly({
      scenario: twoSteps(),
      strategy,
      allowCommands: true,
    });
    expect([results.run.complete, stoppedBecause]).toEqual([false, expect.stringContaining(cause)]);
  });

  test("a filter gets each result once, and the model gets what it leaves", async () => {
    const log = join(folderWith(), "seen");
    const filter = ["sh", "-c", 'echo x >> "$LOG"; tr 0-9 "#"'];
    const { straight, through } = await beside(agent(), addOnFile({ filter, env: { LOG: log } }));
    expect([straight.stepsPassed, through.stepsPassed]).toEqual([2, 0]);
    const toolCalls = Object.values(through.toolCalls).reduce((a, b) => a + b);
    expect(readFileSync(log, "utf8")).toBe("x\n".repeat(toolCalls));
  });

  test.each([
    [["cat"], "made-up changed nothing"],
    [["sh", "-c", "echo short; exit 3"], "exited with code 3"],
    [["sh", "-c", "echo; echo Log in >&2"], "answered with nothing"],
  ])("the filter %j saves nothing, and is named", async (filter, warning) => {
    const { straight, through, said } = await beside(agent(), addOnFile({ filter }));
    expect(through.inputTokens).toBe(straight.inputTokens);
    expect(said).toContain(warning);
  });
});

test("a proxy that hangs stops the run, which resumes once its file is mended", async () => {
  const file = proxyFile("hang", { timeout: 2 });
  const { folder, resultsDir } = await beside("tools", file);
  expect(readJournal(folder).end.detail).toContain("gave no answer within 2 s");

  writeFileSync(file, readFileSync(proxyFile("same")));
  const { results } = await runQuietly({ resume: true, resultsDir });
  expect(results.variants.map(({ passed }) => passed)).toEqual([true, true]);
});

test("a proxy is not blamed for a slow model", async () => {
  const { options } = await serve(() => new Promise((settle) => setTimeout(settle, 3500, "ANSWER: 11")));
  const strategy = [`agent=tools,add-on=${proxyFile("same", { timeout: 3 })}`];
  const scenario = quizScenario({ steps: QUIZ.steps.slice(0, 1) });
  const { results } = await runQuietly({ ...options, scenario, strategy, allowCommands: true });
  expect(results.variants[0].passed).toBe(true);
});

test.each([
  [() => "add-on=sqz", true, "write agent=tools,add-on=sqz"],
  [() => "agent=tools,add-on=sqs", true, "Choose from: none, headroom"],
  [() => "agent=tools,add-on=rtk", true, "analyze --add-on rtk"],
  [() => "agent=tools,add-on=sqz", false, "--allow-commands"],
  [() => `agent=tools,add-on=${addOnFile({ filter: ["no-such-squeezer"] })}`, true, "was not found"],
])("an add-on that cannot run is refused before the run (%#)", (strategy, allowCommands, message) =>
  expect(runQuietly({ strategy: [strategy()], allowCommands })).rejects.toThrow(message),
);
