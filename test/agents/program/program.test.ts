import { execSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { hasBubblewrap } from "../../../src/agents/program/confine.ts";
import { messagesOf } from "../../../src/conversation/exchange.ts";
import { report } from "../../../src/index.ts";
import { readJournal } from "../../../src/journal/read.ts";
import { startCli } from "../../support/cli.ts";
import { gitRepo } from "../../support/git-repo.ts";
import { STAND_IN, standIn } from "../../support/stand-in.ts";
import { expectValid, resultsInStep } from "../../support/tool-model.ts";
import { folderWith, QUIZ, quizScenario, runQuietly, SMOKED, serve } from "../../support/workspace.ts";

const ONE_STEP = { steps: QUIZ.steps.slice(0, 1) };
const TWO_STEPS = { steps: QUIZ.steps.slice(0, 2) };

const run = (agent: string, options = {}) =>
  runQuietly({
    agent,
    strategy: ["native"],
    scenario: quizScenario(ONE_STEP),
    allowCommands: true,
    content: false,
    ...options,
  });

/** Runs these commands, then answers. */
const commanding = (...commands: string[]) =>
  serve(({ messages }) =>
    resultsInStep(messages).length > 0
      ? "ANSWER: 11"
      : { calls: commands.map((command) => ["sh", { command }]), thinking: "hm" },
  );

const isRunning = (mark: string) => execSync("ps -eo args", { encoding: "utf8" }).includes(mark);

describe.each(["messages", "responses", "chat"])("over %s", (protocol) => {
  test.each(["", "1"])(
    "the backend gets the journal's requests, one for one (streamed: %j)",
    async (STREAM) => {
      const { options, requests } = await commanding("cat alpha.py", "echo é");
      const { results, folder } = await run(standIn(protocol, { STREAM }), options);
      expect(results.variants[0]).toMatchObject({ passed: true, calls: 2, toolCalls: { sh: 2 } });
      const said = (messages) => messages.map(({ role, content }) => [role, content]);
      expect(readJournal(folder).attempts[0].calls.map((call) => said(messagesOf(call)))).toEqual(
        requests.map(({ messages }) => said(messages)),
      );
      expectValid(requests[1].messages);
      expect(requests[1].messages.slice(-3)).toMatchObject([
        { reasoning_content: "hm" },
        { content: "ALPHA = 11\n" },
        { content: "é\n" },
      ]);
    },
  );
});

test("offline, the scripted model edits through the shell, and the run replays with no program", async () => {
  const scenario = quizScenario(SMOKED, { "repo/alpha.py": "# é\r\nALPHA = 11\r\n" });
  const { results, folder } = await run(standIn(), { scenario });
  expect(results.variants[0].passed).toBe(true);
  expect(readFileSync(join(dirname(scenario), "repo/alpha.py"), "utf8")).toContain("= 11");
  expect((await runQuietly({ provider: "replay", from: folder })).results.variants).toEqual(results.variants);
});

test("session and history parts act on a program, and one that cannot resume is said to start afresh", async () => {
  const steps = [
    { ...QUIZ.steps[0], task: "Remember zebra. What is ALPHA?" },
    { ...QUIZ.steps[0], id: "again", needs: ["zebra", "ALPHA = 11"] },
  ];
  const strategy = [
    "native",
    "history=mask:1",
    "history=none",
    "bounded",
    `agent=${standIn("chat", {}, { resume: undefined })}`,
  ];
  const padding = "# a line that is long enough to be worth masking\n";
  const scenario = quizScenario({ steps }, { "repo/alpha.py": `${padding}ALPHA = 11\n` });
  const { results } = await run(standIn(), { scenario, strategy });
  expect(results.variants.map(({ stepsPassed, rereads }) => [stepsPassed, rereads > 0])).toEqual([
    [2, false],
    [2, true],
    [1, true],
    [2, true],
    [1, true],
  ]);
  expect(results.notes.join()).toContain("each of its steps starts afresh");
});

test("costs follow the breakpoints and lifetimes that the program sent", async () => {
  const strategy = ["", "5m", "1h"].map((CACHE) => `agent=${standIn("messages", { CACHE })}`);
  const options = {
    strategy,
    scenario: quizScenario(TWO_STEPS),
    price: ["claude-haiku-4.5"],
    cacheMinPrefix: 100,
    thinkTime: 600,
  };
  const { results } = await run("tools", options);
  const [none, short, hour] = results.variants.map(({ costs }) => costs[0]);
  expect(none.withCacheUsd).toBeCloseTo(none.noCacheUsd, 12);
  // Six requests share one marked prefix. At $1 a million it is written twice at 1.25, or once at 2.
  const prefixUsd = hour.breakdown.cacheWriteUsd / 2;
  expect(prefixUsd).toBeGreaterThan(0);
  expect([short.breakdown.cacheWriteUsd, short.breakdown.cacheReadUsd, hour.breakdown.cacheReadUsd]).toEqual(
    [2.5, 0.4, 0.5].map((factor) => expect.closeTo(factor * prefixUsd, 12)),
  );
});

test("the user's variables and files reach neither the program's environment nor its home", async () => {
  const home = folderWith({ ".claude/settings.json": "PLANTED", "notes.txt": "x" });
  for (const [name, value] of Object.entries({
    HOME: home,
    ANTHROPIC_API_KEY: "PLANTED",
    HARMLESS: "PLANTED",
  }))
    vi.stubEnv(name, value);
  onTestFinished(() => vi.unstubAllEnvs());
  const { options, requests } = await commanding("env", "cd; find . -type f; cat .tool/config");
  await run(standIn("chat", {}, { files: { ".tool/config": "{model} {other}" } }), options);
  const [variables, files] = resultsInStep(requests[1].messages).map(({ content }) => content);
  expect(variables).toContain("KEY=sk-bridge-");
  expect(variables).not.toContain("PLANTED");
  expect(files).toBe("./.tool/config\ngpt-6.3-astra {other}");
});

test.skipIf(!hasBubblewrap())(
  "the scenario and the user's repo are out of the program's reach (needs bubblewrap)",
  async () => {
    const scenario = quizScenario(ONE_STEP);
    const original = join(dirname(scenario), "repo/alpha.py");
    const { options, requests } = await commanding(`cat ${scenario} ${original}; echo x > ${original}`);
    await run(standIn(), { ...options, scenario });
    expect(requests[1].messages.at(-1).content).not.toContain("11");
    expect(readFileSync(original, "utf8")).toBe("ALPHA = 11\n");
  },
);

describe.skipIf(!hasBubblewrap())("under bubblewrap", () => {
  const seenBy = async (repo: string, commands: string[], agent = standIn()) => {
    const { options, requests } = await commanding(commands.join("; "));
    const { results } = await run(agent, { ...options, scenario: quizScenario({ ...ONE_STEP, repo }) });
    return { seen: requests[1].messages.at(-1).content, notes: results.notes.join() };
  };

  test("the history around the repo is hidden, and so is its twin in another worktree", async () => {
    const { root, git } = gitRepo({ "lib/alpha.py": "ALPHA = 11 # SECRET\n", "other.txt": "OPEN" });
    const twin = join(folderWith(), "twin");
    git("worktree", "add", twin);
    const commands = [root, twin].flatMap((top) => [
      `git -C ${top} show HEAD`,
      `cat ${top}/lib/* ${top}/other.txt`,
    ]);
    for (const repo of [join(root, "lib"), join(twin, "lib")]) {
      const { seen } = await seenBy(repo, commands);
      expect([seen.includes("SECRET"), seen.includes("OPEN")]).toEqual([false, true]);
    }
  });

  test("where the program lies in the repo, the history is still hidden, and the results say what is not", async () => {
    const { root } = gitRepo({ "alpha.py": "ALPHA = 11 # SECRET\n", "agent.sh": 'exec "$@"\n' });
    const start = ["sh", join(root, "agent.sh"), process.execPath, STAND_IN, "chat", "{task}"];
    const { seen, notes } = await seenBy(root, [`git -C ${root} show HEAD`], standIn("chat", {}, { start }));
    expect(seen).not.toContain("SECRET");
    expect(notes).toContain("your checkout was not hidden");
    expect((await seenBy(root, ["true"])).notes).not.toContain("not hidden");
  });
});

test("the journal holds the model that each request named", async () => {
  const { folder } = await run(standIn("messages", { MODEL: "my-model" }));
  expect(new Set(readJournal(folder).attempts[0].calls.map(({ namedModel }) => namedModel))).toEqual(
    new Set(["my-model"]),
  );
});

test("a setting that changed no request is said to be untested", async () => {
  const strategy = [{}, { CUT: "head" }, { MODEL: "other" }].map((env) => `agent=${standIn("chat", env)}`);
  const { results } = await run("tools", { strategy });
  expect(results.notes.filter((note) => note.includes("never came into play"))).toEqual([
    expect.stringContaining(`${strategy[1]} sent the same requests as ${strategy[0]}`),
  ]);
});

test("on Ollama, a program gets a window that holds a large first request", async () => {
  const { url } = await serve(() => "ANSWER: 11");
  const steps = [{ ...QUIZ.steps[0], task: `${"word ".repeat(19_000)}What is ALPHA?` }];
  const { results } = await run(standIn(), {
    provider: "ollama",
    baseUrl: url,
    scenario: quizScenario({ steps }),
  });
  expect(results.variants[0]).toMatchObject({
    passed: true,
    largestRequestTokens: expect.toSatisfy((n) => n > 19_000),
  });
});

test.each([
  ["crash", 1, { passed: false, reason: expect.stringMatching(/stand-in exited with code 1/) }],
  ["hang", 1, { passed: false, reason: expect.stringContaining("timed out after 8 s") }],
  ["loop", 3, { hitRequestLimit: true }],
])("a program that does %s loses no call and leaves no process", async (MISHAP, calls, step) => {
  const MARK = randomUUID();
  const { options, requests } = await commanding("true");
  const { results } = await run(standIn("chat", { MISHAP, MARK }, { timeout: MISHAP === "hang" ? 8 : 100 }), {
    ...options,
    maxRequests: 3,
  });
  expect(results.variants[0].steps).toMatchObject([{ ...step, calls }]);
  expect([requests.length, isRunning(MARK)]).toEqual([calls, false]);
});

test("a program with the wrong key is refused by the bridge, which stops the run and says why", async () => {
  const { stoppedBecause } = await run(standIn("chat", { KEY: "wrong" }));
  expect(stoppedBecause).toMatch(/sent the bridge no request.*lacks the bridge's \{key\}/);
});

test("a program that exits well without a request is quoted", async () => {
  const { stoppedBecause } = await run(
    standIn("chat", {}, { start: ["sh", "-c", "echo Please log in", "{task}"] }),
  );
  expect(stoppedBecause).toContain('printed "Please log in", and sent the bridge no request');
});

test.each([
  [{ tool: "Sh", argument: "command" }, 'names the tool "Sh", but the program offers sh'],
  [{ tool: "sh", argument: "cmd" }, 'names the argument "cmd", but sh takes command'],
])("offline, a shell of %j gets one warning", async (shell, warning) => {
  expect((await run(standIn("chat", {}, { shell }))).said.split(warning)).toHaveLength(2);
});

test.each([
  [{ start: ["no-such-agent", "{task}"] }, /needs the program "no-such-agent"/],
  [{ start: ["sh", { task: null }] }, /start\.1: must be text; put it in quotes/],
  [{ start: ["sh"] }, /never given the task/],
  [{ extends: "codex" }, /either start, a command, or extends/],
  [{ files: { "../x": "" } }, /inside it/],
  [{ evn: {} }, /"evn"/],
])("an agent file with %j is refused before any call", async (more, message) => {
  await expect(run(standIn("chat", {}, more))).rejects.toThrow(message);
});

test("a program needs --allow-commands", async () => {
  await expect(run("codex", { allowCommands: false })).rejects.toThrow("Add --allow-commands");
});

test("Ctrl-C ends the program; --resume starts its arm again, and keeps the earlier calls out of the figures", async () => {
  const [mark, scenario, cwd] = [randomUUID(), quizScenario(TWO_STEPS), folderWith()];
  const { options, requests } = await serve(({ messages }, index) => {
    if (index === 1)
      return { calls: [["sh", { command: `${process.execPath} -e "setInterval(() => {}, 1000)" ${mark}` }]] };
    return messages.at(-1).content.includes("ALPHA") ? "11" : "22";
  });
  const flags = ["--provider", options.provider, "--base-url", options.baseUrl, "--scenario", scenario];
  const { child, finished } = startCli(
    [...flags, "--agent", standIn(), "--strategy", "native", "--allow-commands"],
    cwd,
  );
  await vi.waitFor(() => expect(isRunning(mark)).toBe(true), { timeout: 120_000, interval: 200 });
  child.kill("SIGINT");
  expect([(await finished).code, isRunning(mark)]).toEqual([130, false]);

  const { results, said, folder } = await runQuietly({ resume: true, resultsDir: join(cwd, "results") });
  expect(said).toContain("starts again from its first step");
  expect([
    results.variants[0].passed,
    results.variants[0].calls,
    results.run.callsMade,
    requests.length,
  ]).toEqual([true, 2, 4, 4]);
  expect(await report(folder, { resultsDir: folderWith() })).toEqual(results);
});
