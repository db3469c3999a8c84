import { readFileSync } from "node:fs";
import { join } from "node:path";
import { afterEach, describe, expect, test, vi } from "vitest";
import { hasBubblewrap } from "../../src/agents/program/confine.ts";
import { resultsInStep } from "../support/tool-model.ts";
import { folderWith, quizScenario, runQuietly, serve } from "../support/workspace.ts";

afterEach(() => vi.unstubAllEnvs());

const REFERENCE = "value.js\n```js\nmodule.exports = 2;\n```";
const ASSERT = 'require("assert").equal(require("./value.js"), 2);';

/** The model writes `code`, runs the tests, and is graded by them. */
async function graded(code: string, { suite = ASSERT, reference = REFERENCE } = {}) {
  const command = [process.execPath, "suite.js"];
  const step = { id: "two", task: "Make it 2.", check: { command }, ...(reference && { reference }) };
  const files = { "repo/value.js": "module.exports = 1;\n", "repo/suite.js": suite };
  const { options } = await serve(({ messages }) =>
    resultsInStep(messages).length > 0
      ? "Done."
      : {
          calls: [
            ["write", { path: "value.js", text: code }],
            ["test", {}],
          ],
        },
  );
  const scenario = quizScenario({ test: command, steps: [step] }, files);
  const run = await runQuietly({ ...options, scenario, strategy: ["agent=tools"], allowCommands: true });
  const journal = readFileSync(join(run.folder, "journal.jsonl"), "utf8");
  return { passed: run.results.variants[0].passed, said: run.said, journal };
}

function planted(): string {
  vi.stubEnv("HOME", folderWith({ notes: "PLANTED" }));
  return `try { console.log("got", require("fs").readFileSync("${process.env.HOME}/notes", "utf8")) } catch (e) { console.log("got", e.code) }`;
}

describe.skipIf(!hasBubblewrap())("a model's code in a command", () => {
  test.each([REFERENCE, ""])(
    "reaches neither the home folder nor a server, even if it fails (%#)",
    async (reference) => {
      const { url } = await serve(() => "");
      const fetching = `process.on("uncaughtException", () => process.exitCode = 1); fetch("${url}").catch((e) => console.log("got", e.cause.code))`;
      const { passed, said, journal } = await graded(`${planted()}; ${fetching}`, { reference });
      expect([passed, said.includes("Warning"), journal.includes("PLANTED")]).toEqual([false, false, false]);
      expect(journal).toMatch(/got ENOENT.*got ECONNREFUSED/);
    },
  );

  test("has the network where the suite needs it, and still no home folder", async () => {
    const suite = `${ASSERT} fetch("${(await serve(() => "")).url}");`;
    const { passed, said, journal } = await graded(`${planted()}; module.exports = 2`, { suite });
    expect([passed, journal.includes("PLANTED")]).toEqual([true, false]);
    expect(said).toContain("need the network");
  });

  test.each([REFERENCE, ""])(
    "is not failed for what the suite needs of the home folder (%#)",
    async (reference) => {
      planted();
      const suite = `require("fs").readFileSync(process.env.HOME + "/notes"); ${ASSERT}`;
      const { passed, said } = await graded("module.exports = 2", { suite, reference });
      expect([passed, said]).toEqual([true, expect.stringContaining("do not work confined")]);
    },
  );
});
