import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { onTestFinished } from "vitest";
import { stringify } from "yaml";
import { readJournal } from "../../src/journal/read.ts";
import { derive } from "../../src/library/publish.ts";
import { runAndPublish, type SavedRun } from "../../src/library/run.ts";
import { executeRun } from "../../src/run/execute.ts";
import { checkOptions, type Host, type RunOptions } from "../../src/run/options.ts";
import { prepareRun } from "../../src/run/setup.ts";
import { type ModelServerOptions, startModelServer } from "./model-server.ts";

/** A folder with these files, removed when the test ends. */
export function folderWith(files: Record<string, string | Buffer> = {}): string {
  const folder = mkdtempSync(join(tmpdir(), "token-bench-test-"));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), content);
  }
  return folder;
}

export const QUIZ_VALUES = { ALPHA: 11, BRAVO: 22, DELTA: 33, HOTEL: 44 };

export const QUIZ = {
  name: "quiz",
  repo: "./repo",
  steps: Object.entries(QUIZ_VALUES).map(([name, value]) => ({
    id: name.toLowerCase(),
    task: `What is ${name}?`,
    check: { equals: value },
    needs: [`${name} = ${value}`],
    reference: `ANSWER: ${value}`,
  })),
};

/** The path of a scenario of four questions. It needs no sandbox, so tests of the run itself stay quick. */
export function quizScenario(changes: object = {}, files: Record<string, string | Buffer> = {}): string {
  const repo = Object.entries(QUIZ_VALUES).map(([name, value]) => [
    `repo/${name.toLowerCase()}.py`,
    `${name} = ${value}\n`,
  ]);
  const scenario = stringify({ ...QUIZ, ...changes });
  return join(
    folderWith({ ...Object.fromEntries(repo), "scenario.yaml": scenario, ...files }),
    "scenario.yaml",
  );
}

/** A loopback model that is closed when the test ends, with the options that reach it. */
export async function serve(respond: ModelServerOptions["respond"], models?: string[]) {
  const server = await startModelServer({ respond, models });
  onTestFinished(() => server.close());
  return { ...server, options: { provider: "openai-compatible", baseUrl: `${server.url}/v1` } };
}

async function quietly(run: typeof runAndPublish, options: RunOptions, host: Partial<Host>) {
  const said: string[] = [];
  const resultsDir = options.resultsDir ?? folderWith();
  const saved = await run(
    { ...(options.resume ? {} : { provider: "offline" }), ...options, resultsDir },
    { env: {}, notify: (line) => said.push(line), progress: () => ({ update() {}, finish() {} }), ...host },
  );
  return { ...saved, resultsDir, said: said.join("\n") };
}

async function runUnpublished(given: RunOptions, host: Host): Promise<SavedRun> {
  const options = checkOptions(given);
  const folder = await executeRun(await prepareRun(options), options, host);
  const { record, results } = await derive(readJournal(folder));
  return { results, folder, stoppedBecause: results.run.complete ? undefined : record.end?.detail };
}

/** Runs in this process, offline unless told otherwise, with none of the machine's keys. It saves only the journal. */
export const runQuietly = (options: RunOptions, host: Partial<Host> = {}) =>
  quietly(runUnpublished, options, host);

/** The same, and writes the page, the JSON and the CSV files, which takes several times as long. */
export const runWithReports = (options: RunOptions, host: Partial<Host> = {}) =>
  quietly(runAndPublish, options, host);

/** One edit, and a smoke test that the same reply can break. `editReply(22)` keeps it whole. */
export const SMOKED = {
  steps: [
    {
      id: "set",
      task: "Set ALPHA to 12.",
      file: "alpha.py",
      check: { python: "import alpha; assert alpha.ALPHA == 12" },
      reference: editReply(22),
    },
  ],
  smoke: { python: "import bravo; assert bravo.BRAVO == 22" },
};

export function editReply(bravo: number): string {
  return `alpha.py\n\`\`\`python\nALPHA = 12\n\`\`\`\nbravo.py\n\`\`\`python\nBRAVO = ${bravo}\n\`\`\``;
}
