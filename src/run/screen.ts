import { join } from "node:path";
import { withNamedPrices } from "../accounting/prices/own-price.ts";
import { buildResults } from "../accounting/results/build.ts";
import { type Screened, screen } from "../accounting/results/sweep.ts";
import { loadTokenizer } from "../conversation/tokenizer.ts";
import { StoppedError } from "../core/errors.ts";
import { hashText } from "../core/text.ts";
import { readJournal } from "../journal/read.ts";
import { deletedPaths, editedFiles } from "../scenarios/changes.ts";
import { type Grader, withCheckRunner } from "../scenarios/grader.ts";
import { commitOf, type Scenario } from "../scenarios/scenario.ts";
import type { CheckResult } from "../workspace/check-result.ts";
import { executeRun } from "./execute.ts";
import type { Host } from "./options.ts";
import { planOf } from "./settings.ts";
import type { Setup } from "./setup.ts";
import { offlineWarnings } from "./warnings.ts";

export type KnownChecks = Map<string, Promise<CheckResult>>;

/** Offline, most arms make the very same edits, so each check runs once for each state of the repo. */
function rememberingChecks(grader: Grader, scenario: Scenario, known: KnownChecks): Grader {
  return withCheckRunner(grader, (check, repo) => {
    const start = check.base ? commitOf(scenario, check.base.commit).start : scenario.repo;
    const key = hashText(JSON.stringify([check, editedFiles(start, repo), deletedPaths(start, repo)]));
    const result = known.get(key) ?? grader.runCheck(check, repo);
    known.set(key, result);
    return result;
  });
}

/** Runs the setup's strategies once offline, and returns that run's folder. */
export async function screenOffline(
  setup: Setup,
  host: Host,
  known: KnownChecks = new Map(),
): Promise<string> {
  const offline: Setup = {
    ...setup,
    // Apart from the other runs, so that the newest run stays the one that --resume continues.
    resultsDir: join(setup.resultsDir, "screens"),
    requested: { provider: "offline", allowCommands: setup.requested.allowCommands },
    plan: planOf({ allowNetwork: setup.plan.allowNetwork }),
    tariffs: undefined,
    trialNumbers: [1],
  };
  for (const warning of offlineWarnings(setup)) host.notify(warning);
  const bar = host.progress(`Screening ${setup.strategies.length} strategies offline`);
  let graded = 0;
  const onGrade = (): void => bar.update(++graded, setup.strategies.length * setup.scenario.steps.length);
  const folder = await executeRun(offline, {}, { ...host, notify() {}, onGrade }, (grader) =>
    rememberingChecks(grader, setup.scenario, known),
  );
  bar.finish();
  return folder;
}

/** Sorts an offline round's strategies into those to keep and those to drop. */
export async function readScreen(folder: string): Promise<Screened[]> {
  const record = readJournal(folder);
  if (record.end?.cause !== "done")
    throw new StoppedError(`The offline screen stopped: ${record.end?.detail}`);
  return screen(
    buildResults(await withNamedPrices(record), await loadTokenizer(record.header.settings.encoding)),
  );
}
