import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { describe, expect, test } from "vitest";
import { encodeText } from "../../src/core/file-text.ts";
import { loadRepo } from "../../src/repo/load.ts";
import { cli, closedAddress, startCli } from "../support/cli.ts";
import { perfectModel } from "../support/perfect-model.ts";
import { folderWith, quizScenario, runQuietly, serve } from "../support/workspace.ts";

const flagsOf = ({ provider, baseUrl }) => ["--provider", provider, "--base-url", baseUrl];
const OUTPUTS = ["report.html", "results.csv", "results.json", "results_steps.csv"];

test("with no flags and no backend, the offline demo runs and saves every output", async () => {
  const cwd = folderWith();
  const { code, stdout, stderr } = await cli([], cwd, { OLLAMA_HOST: await closedAddress() });
  expect(code).toBe(0);
  expect(stderr).toContain("Running the offline demo");
  expect(stdout).toMatch(/^optimized +6\/6 .* PASS +PASS$/m);
  expect(readdirSync(join(cwd, "results")).sort()).toEqual([...OUTPUTS, "runs"]);
  const [id] = readdirSync(join(cwd, "results/runs"));
  expect(readdirSync(join(cwd, "results/runs", id)).sort()).toEqual(["journal.jsonl", ...OUTPUTS]);
});

test.each([
  [["--trials", "0"], /--trials.*whole number/],
  [["--provder", "offline"], /--provder.*--provider/s],
  [["--provider", "opnai"], /"opnai"/],
  [["--provider", "openai", "--base-url", "http://127.0.0.1:9/v1"], /billed.*--max-usd/],
  [["--provider", "replay"], /--from/],
  [["--scenario", "gone.yaml"], /gone\.yaml does not exist/],
  [["--price", "gpt-4o-mimi"], /gpt-4o-mini/],
  [["--resume"], /no run in results/],
  [["reprot"], /report/],
])("%j exits 2 with its cause, no trace and nothing written", async (args, cause) => {
  const cwd = folderWith();
  const { code, stdout, stderr } = await cli(args, cwd);
  expect([code, stdout, readdirSync(cwd)]).toEqual([2, "", []]);
  expect(stderr).toMatch(cause);
  expect(stderr).not.toMatch(/\n\s+at /);
});

test("a named backend that is not there exits 3 with its instructions", async () => {
  const { code, stderr } = await cli(
    ["--provider", "ollama", "--base-url", await closedAddress()],
    folderWith(),
  );
  expect(code).toBe(3);
  expect(stderr).toContain("ollama serve");
});

test("an unwritable results folder is found before the first call", async () => {
  const { options, requests } = await serve(() => "");
  const { code, stderr } = await cli(
    [...flagsOf(options), "--results-dir", "file/out"],
    folderWith({ file: "" }),
  );
  expect([code, requests.length]).toEqual([2, 0]);
  expect(stderr).toContain("file/out");
});

test("a .env file works, also as Windows saves it", async () => {
  const { url, requests } = await serve(() => "ANSWER: 11");
  const settings = encodeText(`GROQ_API_KEY="gsk_from_file"\nGROQ_BASE_URL=${url}\n`, {
    encoding: "utf-16le",
    bom: true,
    eol: "\r\n",
  });
  const { code } = await cli(
    ["--provider", "groq", "--scenario", quizScenario()],
    folderWith({ ".env": settings }),
  );
  expect([code, requests[0].headers.authorization]).toEqual([0, "Bearer gsk_from_file"]);
});

test("--dry-run prints the prompts that a run sends, and calls and saves nothing", async () => {
  const [scenario, cwd] = [quizScenario(), folderWith()];
  const { options, requests } = await serve(perfectModel(scenario));
  const { stdout } = await cli([...flagsOf(options), "--scenario", scenario, "--dry-run", "--json"], cwd);
  expect([requests.length, readdirSync(cwd)]).toEqual([0, []]);
  await runQuietly({ ...options, scenario });
  expect(JSON.parse(stdout).requests.map(({ messages }) => messages)).toEqual(
    requests.map(({ messages }) => messages),
  );
});

describe.skipIf(process.platform === "win32")("an interrupted run", () => {
  test.each([
    ["SIGKILL", null, 1],
    ["SIGINT", 130, 1],
    ["SIGKILL", null, 3],
  ] as const)(
    "resumes after %s (exit %s, %i in flight) with no finished call lost or repeated",
    async (signal, exitCode, concurrency) => {
      const [scenario, cwd] = [quizScenario(), folderWith()];
      const perfect = perfectModel(scenario);
      const answeredFirst = 10;
      const { options, requests } = await serve((request, index) => {
        if (index < answeredFirst || index >= answeredFirst + concurrency) return perfect(request);
        // Every trial in flight is now waiting, so each answer so far is journalled.
        if (index === answeredFirst + concurrency - 1) running.child.kill(signal);
        return { hang: true };
      });
      const running = startCli(
        [...flagsOf(options), "--scenario", scenario, "--trials", "4", "--concurrency", `${concurrency}`],
        cwd,
      );
      expect((await running.finished).code).toBe(exitCode);

      const resumed = await cli(["--resume", "--json"], cwd);
      expect([resumed.code, requests.length]).toEqual([0, 4 * 8 + concurrency]);
      const unbroken = await runQuietly({ ...options, scenario, trials: 4 });
      expect(JSON.parse(resumed.stdout).variants).toEqual(unbroken.results.variants);
    },
  );

  test("cannot be resumed while it is still going", async () => {
    const cwd = folderWith();
    let resolve = () => {};
    const called = new Promise<void>((done) => {
      resolve = done;
    });
    const { options } = await serve(() => {
      resolve();
      return { hang: true };
    });
    const running = startCli([...flagsOf(options), "--scenario", quizScenario()], cwd);
    await called;
    const second = await cli(["--resume"], cwd);
    running.child.kill("SIGKILL");
    expect([second.code, second.stderr]).toEqual([2, expect.stringContaining("still writing")]);
  });
});

test("init writes a scenario that validates and runs, and never overwrites one", async () => {
  const cwd = folderWith({
    "index.js": "export const x = 1;\n",
    "package.json": "{}",
    "CONTRIBUTING.md": "Be kind.\n",
  });
  expect((await cli(["init"], cwd)).code).toBe(0);
  expect(readFileSync(join(cwd, "token-bench.yaml"), "utf8")).toContain("command: [npm, test]");
  expect((await cli(["validate", "token-bench.yaml"], cwd)).code).toBe(0);
  const { results } = await runQuietly({ scenario: join(cwd, "token-bench.yaml") });
  expect(results.variants.map(({ passed }) => passed)).toEqual([true, true, true]);
  expect((await cli(["init"], cwd)).code).toBe(2);
});

test("command checks need consent, then grade a TypeScript edit in a scratch copy", async () => {
  const check = 'process.exit(require("fs").readFileSync("sum.ts", "utf8").includes("a + b") ? 0 : 1)';
  const reference = "```ts\nexport function sum(a: number, b: number) {\n  return a + b;\n}\n```";
  const original = "export function sum(a: number, b: number) {\n  return a - b;\n}\n";
  const steps = [
    {
      id: "fix",
      task: "Fix sum.",
      file: "sum.ts",
      check: { command: [process.execPath, "-e", check] },
      reference,
    },
  ];
  const scenario = quizScenario({ steps }, { "repo/sum.ts": original });
  const cwd = dirname(scenario);
  expect(await cli(["--provider", "offline", "--scenario", scenario], cwd)).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("--allow-commands"),
  });
  expect(existsSync(join(cwd, "results"))).toBe(false);
  expect((await cli(["validate", scenario, "--allow-commands"], cwd)).code).toBe(0);
  expect(readFileSync(join(cwd, "repo/sum.ts"), "utf8")).toBe(original);
});

test("validate and compare exit 1 when their gate says no", async () => {
  const steps = [{ id: "a", task: "ALPHA?", check: { equals: 1 }, reference: "2" }];
  expect((await cli(["validate", quizScenario({ steps })], folderWith())).code).toBe(1);
  const scenario = quizScenario();
  const [base, dearer] = [
    await runQuietly({ scenario, cacheMinPrefix: 1 }),
    await runQuietly({ scenario, summaryThreshold: 0 }),
  ];
  const { code, stdout } = await cli(["compare", base.resultsDir, dearer.resultsDir, "--json"], folderWith());
  expect([code, JSON.parse(stdout).verdict]).toEqual([1, "fail"]);
});

test("doctor says what works, and how to fix the rest", async () => {
  const { url, requests } = await serve(() => "");
  const { checks } = JSON.parse((await cli(["doctor", "--json"], folderWith(), { OLLAMA_HOST: url })).stdout);
  expect(checks.filter(({ ok }) => ok).map(({ name }) => name)).toEqual(["sandbox", "ollama"]);
  expect([checks[1].fix, requests.length]).toEqual([expect.stringContaining("GROQ_API_KEY"), 0]);
});

test("a module can neither spoil the JSON on stdout nor end a run with success", async () => {
  const cwd = folderWith({
    "chatty.js": 'export default { history() { console.log("hello"); return []; } };',
    "quitter.js": "export default { history() { process.exit(0); } };",
  });
  const runWith = (module: string) =>
    cli(["--provider", "offline", "--scenario", quizScenario(), "--strategy", module, "--json"], cwd);
  expect(JSON.parse((await runWith("chatty.js")).stdout).run.complete).toBe(true);
  expect((await runWith("quitter.js")).code).toBe(3);
});

test("nothing that the tool writes or prints is later read as part of a repo", async () => {
  const [scenario, cwd] = [quizScenario(), folderWith()];
  const offline = ["--provider", "offline", "--scenario", scenario];
  const sweep = ["sweep", ...offline, "--select", "all", "--history", "none"];
  const printed: Record<string, string> = { "kept.py": "x = 1\n" };
  for (const [index, args] of [sweep, offline, [...offline, "--dry-run"]]
    .flatMap((each) => [each, [...each, "--json"]])
    .entries()) {
    printed[`printed-${index}.txt`] = (await cli(args, cwd)).stdout;
  }
  for (const name of OUTPUTS) printed[`copy-of-${name}`] = readFileSync(join(cwd, "results", name), "utf8");
  expect([...loadRepo(folderWith(printed), []).repo.keys()]).toEqual(["kept.py"]);
});
