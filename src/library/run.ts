import type { Results } from "../accounting/results/types.ts";
import { InputError, StoppedError } from "../core/errors.ts";
import { newestRun } from "../journal/folders.ts";
import { readJournal } from "../journal/read.ts";
import { executeRun } from "../run/execute.ts";
import { checkOptions, type Host, type RunOptions } from "../run/options.ts";
import { prepareRun } from "../run/setup.ts";
import { preloadCharts, publish } from "./publish.ts";

export interface SavedRun {
  readonly results: Results;
  readonly folder: string;
  /** Why the run is not complete. */
  readonly stoppedBecause: string | undefined;
}

export async function runAndPublish(given: RunOptions, host: Host, screenFolder?: string): Promise<SavedRun> {
  const options = checkOptions(given);
  const setup = { ...(await prepareRun(options)), screenFolder };
  const running = executeRun(setup, options, host);
  // The first check waits for the sandbox to start, which leaves this process time to spare.
  const [folder] = await Promise.all([running, preloadCharts()]);
  const record = readJournal(folder);
  const isNewest = newestRun(setup.resultsDir) === folder;
  const results = await publish(record, isNewest ? [folder, setup.resultsDir] : [folder], options).catch(
    (error) => {
      if (!(error instanceof InputError || error instanceof StoppedError)) throw error;
      throw new StoppedError(
        `${error.message}\nThe journal is saved in ${folder}. The report command writes the reports from it.`,
      );
    },
  );
  return { results, folder, stoppedBecause: results.run.complete ? undefined : record.end?.detail };
}
