import type { Sweep } from "../accounting/results/sweep.ts";
import { formatCount, usdColumn } from "../core/format.ts";
import { oneLine } from "../core/text.ts";
import { renderRun } from "./run-text.ts";
import { splitAdvice } from "./shared-text.ts";
import { type Column, renderTable, wrapText } from "./table.ts";

const COLUMNS: readonly Column[] = [
  { header: "strategy", align: "left" },
  { header: "tokens" },
  { header: "cost with\ncache" },
  { header: "steps" },
  { header: "outcome", align: "left" },
];

export function renderSweep({ screened, results, recommendations, calls }: Sweep, width: number): string {
  const formatUsd = usdColumn(screened.map(({ costsUsd }) => costsUsd[0] ?? 0));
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
    `${heading}\n${renderTable(COLUMNS, rows, width)}`,
    renderRun(results, width, [wrapText(calls.summary, width), ...advice].join("\n")),
  ].join("\n\n");
}
