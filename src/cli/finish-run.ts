import { formatUsd } from "../core/format.ts";
import type { SavedRun } from "../library/run.ts";
import { notify } from "./print.ts";

export function notifySaved(folder: string, { content }: { content?: boolean }): void {
  const sharing =
    content === false
      ? "\nOnly report.html is safe to share: the other files hold paths, and the journal your code."
      : "";
  notify(`Saved in ${folder}\nOpen report.html there for the charts and every step.${sharing}\n`);
}

/** Prints a run, between where it was saved and, if it stopped early, how to go on. */
export function finishRun(
  { results, folder, stoppedBecause }: SavedRun,
  options: { content?: boolean },
  show: () => void,
): void {
  if (results.variants.length > 0) notifySaved(folder, options);
  show();
  const { spentUsd, maxUsd, complete } = results.run;
  if (spentUsd !== null) notify(`\nSpent ${formatUsd(spentUsd)} of ${formatUsd(maxUsd ?? 0)}.`);
  if (complete) return;
  notify(
    `\nThe run stopped: ${stoppedBecause}\nWhat was finished is saved in ${folder}. Once the cause is gone, add --resume to the same command to go on.`,
  );
  process.exitCode = 3;
}
