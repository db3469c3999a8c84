import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { journalPath } from "../../src/journal/folders.ts";
import { editOf } from "../../src/scenarios/grader.ts";
import { loadScenario } from "../../src/scenarios/load.ts";
import { gitRepo, mineQuietly } from "../support/git-repo.ts";
import { standIn } from "../support/stand-in.ts";
import { quizScenario, runWithReports, serve } from "../support/workspace.ts";

const TOKEN = `ghp_${"tEsT42".repeat(6)}`;
const config = (retries: number, token = TOKEN) => `TOKEN = "${token}"\nRETRIES = ${retries}\n`;
const FILES = { "repo/config.ini": config(1), "repo/prod.tfvars": 'password = "plum-7"\n' };
/** It prints the file, and passes only if that is whole. */
const CHECK = `const text = fs.readFileSync("config.ini", "utf8"); console.log(text); process.exit(+(text !== ${JSON.stringify(config(2))}))`;
const STEP = {
  id: "retry",
  task: "Keep TOKEN, and set RETRIES to 2.",
  check: { command: [process.execPath, "-e", CHECK] },
  needs: [TOKEN],
  reference: `config.ini\n\`\`\`\n<<<<<<< SEARCH\n${config(1)}=======\n${config(2)}>>>>>>> REPLACE\n\`\`\``,
};
const savedIn = ({ folder }: { folder: string }): string =>
  readFileSync(journalPath(folder), "utf8") + readFileSync(join(folder, "report.html"), "utf8");

test("whichever agent edits a file with a secret, the file stays whole and nothing saved holds the secret", async () => {
  const scenario = quizScenario({ steps: [STEP] }, FILES);
  const strategy = ["naive", "optimized", "agent=tools", `agent=${standIn()}`];
  const run = await runWithReports({ scenario, strategy, allowCommands: true });
  expect(run.results.variants.map(({ passed }) => passed)).toEqual([true, true, true, true]);
  expect(savedIn(run)).not.toMatch(/tEsT42|plum-7/);
  expect(run.said).toMatch(/secret: prod.tfvars\. Secrets are masked in config.ini\. .*notSecret/);

  const replayed = await runWithReports({ provider: "replay", from: run.folder, allowCommands: true });
  expect(replayed.results.variants.map(({ passed }) => passed)).toEqual([true, true, true, true]);
}, 60_000);

test.each([
  [
    "tools",
    () => "tools",
    (text: string) => ["write", { path: "config.ini", text }],
    ["read", { path: "config.ini" }],
  ],
  [
    "a program",
    standIn,
    (text: string) => ["sh", { command: `printf '${text}' > config.ini` }],
    ["sh", { command: "cat config.ini" }],
  ],
] as const)(
  "with %s, a model sees a mask, and writing it back keeps the value",
  async (_, agent, write, read) => {
    const { options, requests } = await serve(({ messages }, index) => {
      const mask = /MASKED_\d+_SECRET/.exec(messages.at(-1).content)?.[0];
      return [{ calls: [read] }, { calls: [write(config(2, mask ?? "lost"))] }][index] ?? "Done.";
    });
    const scenario = quizScenario({ steps: [STEP] }, FILES);
    const run = await runWithReports({
      ...options,
      scenario,
      strategy: [`agent=${agent()}`],
      allowCommands: true,
    });
    expect(run.results.variants[0].passed).toBe(true);
    expect(JSON.stringify(requests) + savedIn(run)).not.toContain("tEsT42");
  },
  60_000,
);

test("notSecret lets files in, to the model and to the checks", async () => {
  const check = { command: [process.execPath, "-e", 'fs.readFileSync("prod.tfvars")'] };
  const scenario = quizScenario(
    { steps: [{ ...STEP, check }], notSecret: ["config.ini", "*.tfvars"] },
    FILES,
  );
  const run = await runWithReports({ scenario, strategy: ["naive"], allowCommands: true });
  expect(run.results.variants[0].passed).toBe(true);
  expect(savedIn(run)).toMatch(/tEsT42.*plum-7/s);
});

test("a mined step whose fix and tests hold a secret passes, and saves none", async () => {
  const { root, commit } = gitRepo({ "config.ini": config(1) });
  commit("Retry", {
    "config.ini": config(2),
    "test_config.sh": `grep ${TOKEN} config.ini && grep '= 2' config.ini`,
  });
  const { out } = await mineQuietly({ repo: root, test: "sh {tests}", steps: 1 });
  const run = await runWithReports({ scenario: out, strategy: ["native", "naive"], allowCommands: true });
  expect(run.results.variants.map(({ passed }) => passed)).toEqual([true, true]);
  expect(savedIn(run)).not.toContain("tEsT42");
}, 60_000);

test("a recorded reply that quotes the real value still applies", async () => {
  const scenario = loadScenario(quizScenario({ steps: [STEP] }, FILES));
  const edit = await editOf(scenario, scenario.steps[0], STEP.reference, scenario.repo);
  expect(edit.ok && scenario.secrets.restored(edit.changed[0].text)).toBe(config(2));
});
