import type { Sweep } from "../accounting/results/sweep.ts";
import { formatCount, formatUsd } from "../core/format.ts";
import { oneLine } from "../core/text.ts";
import { type RunView, renderRun } from "./run-text.ts";
import { splitAdvice } from "./shared-text.ts";
import { type Column, renderTable, wrapText } from "./table.ts";

const COLUMNS: readonly Column[] = [
  { header: "strategy", align: "left" },
  { header: "tokens" },
  { header: "cost with\ncache" },
  { header: "steps" },
  { header: "outcome", align: "left" },
];

export function renderSweep(
  { screened, results, recommendations, calls }: Sweep,
  { width, all }: RunView,
): string {
  const rows = screened
    .toSorted((a, b) => Number(b.kept) - Number(a.kept))
    .map(({ name, totalTokens, costsUsd, stepsPassed, kept, reason }) => [
      name,
      formatCount(totalTokens),
      formatUsd(costsUsd[0] ?? 0),
      `${stepsPassed}/${results.run.stepIds.length}`,
      `${kept ? "kept" : "dropped"}: ${oneLine(reason, 100)}`,
    ]);
  const heading = wrapText(
    `Offline screen (no model is measured), projected at ${results.prices[0]?.name}`,
    width,
  );
  // The flag gets a line of its own and is never wrapped, so that it can be pasted.
  const advice = recommendations
    .map(splitAdvice)
    .map(({ sentence, flag }) => `${wrapText(sentence.trimEnd(), width)}\n  ${flag}`);
  return [
    all
      ? `${heading}\n${renderTable(COLUMNS, rows, width)}`
      : wrapText(
          `Screened ${screened.length} strategies offline, and kept those below. --all says why each other was dropped.`,
          width,
        ),
    renderRun(results, { width, all, advice: [wrapText(calls.summary, width), ...advice].join("\n") }),
  ].join("\n\n");
}
