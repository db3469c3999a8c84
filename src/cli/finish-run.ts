import type { SavedRun } from "../library/run.ts";
import { notify } from "./print.ts";

/** Prints a run, between where it was saved and, if it stopped early, how to go on. */
export function finishRun({ results, folder, stoppedBecause }: SavedRun, show: () => void): void {
  notify(`Saved in ${folder}\n`);
  show();
  if (results.run.complete) return;
  notify(
    `\nThe run stopped: ${stoppedBecause}\nWhat was finished is saved. Once the cause is gone, add --resume to the same command to go on.`,
  );
  process.exitCode = 3;
}
