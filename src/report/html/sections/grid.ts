import type { Results } from "../../../accounting/results/types.ts";
import { formatCount, formatUsd } from "../../../core/format.ts";
import { oneLine, plural } from "../../../core/text.ts";
import type { Arm } from "../arms.ts";
import { type Cell, cellRows, firstFailure } from "../cells/cells.ts";
import { failureOf } from "../cells/detail.ts";
import { type GridSources, viewerData } from "../cells/viewer-data.ts";
import { caveat, firstRows, folded, paragraph, section, table, wrappable } from "../elements.ts";
import { type Content, type Html, html } from "../markup.ts";

const MAX_REASON_LENGTH = 280;
const MAX_LISTED_FAILURES = 300;

const DIALOG = html`<dialog aria-labelledby="cell-title">
<header><h3 id="cell-title"></h3><select aria-label="Trial"></select><form method="dialog"><button>Close</button></form></header>
<div id="cell-body" tabindex="0" autofocus></div>
</dialog>
<noscript><p>Opening a cell needs JavaScript.</p></noscript>\n`;

const passesOf = ({ outcomes }: Cell): number => outcomes.filter((outcome) => outcome === "pass").length;

const rereadsOf = ({ arm, stepIndex, stepName }: Cell) =>
  arm.variant.steps
    .filter(({ id }) => stepIndex !== undefined && id === stepName)
    .flatMap(({ trial, rereadFiles }) => rereadFiles.map((reread) => ({ ...reread, arm, stepName, trial })));

function rereadTable(cells: readonly Cell[], { prices, run }: Results): Content {
  const rereads = cells.flatMap(rereadsOf);
  if (rereads.length === 0) return undefined;
  return [
    html`<h3>Files read again</h3>`,
    paragraph(
      "The strategy had dropped these, so the model read them again. The cost is that of the request which brought each back.",
    ),
    table(...firstRows(`Re-reads, at ${prices[0]?.name} prices`, rereads, MAX_LISTED_FAILURES), [
      { header: "Step", cell: ({ stepName }) => stepName },
      { header: "Strategy", prose: true, cell: ({ arm }) => wrappable(arm.variant.name) },
      run.trials > 1 && { header: "Trial", cell: ({ trial }) => trial },
      { header: "File", prose: true, cell: ({ file }) => file },
      { header: "First read in", cell: ({ firstReadIn }) => firstReadIn },
      { header: "Cost", cell: ({ usd }) => formatUsd(usd) },
    ]),
  ];
}

function cellButton(cell: Cell, index: number): Html {
  const { arm, stepName, outcomes } = cell;
  const [passes, trials] = [passesOf(cell), outcomes.length];
  const overflows = outcomes.filter((outcome) => outcome === "overflow").length;
  const [kind, symbol] =
    passes === trials
      ? ["pass", "✓"]
      : passes > 0
        ? ["mixed", "◐"]
        : overflows === trials
          ? ["overflow", "⊘"]
          : ["fail", "✗"];
  const text = trials === 1 ? kind : `${passes}/${trials}`;
  const hasReread = rereadsOf(cell).length > 0;
  const spoken = trials === 1 ? kind : `${text} passed${overflows > 0 ? `, ${overflows} overflowed` : ""}`;
  return html`<button type="button" class="cell ${kind}" data-cell="${index}" aria-haspopup="dialog" aria-label="${stepName}, ${arm.variant.name}: ${spoken}${hasReread && ", with a re-read"}">${symbol} ${text}${hasReread && html`<small>↻ re-read</small>`}</button>`;
}

function failureTable(cells: readonly Cell[], results: Results): Content {
  const failed = cells.filter((cell) => firstFailure(cell) >= 0);
  if (failed.length === 0) return undefined;
  return folded(
    "Why steps failed",
    table(...firstRows("The first failure of each cell", failed, MAX_LISTED_FAILURES), [
      { header: "Step", cell: ({ stepName }) => stepName },
      { header: "Strategy", prose: true, cell: ({ arm }) => wrappable(arm.variant.name) },
      {
        header: "Reason",
        prose: true,
        cell: (cell) => oneLine(failureOf(cell, firstFailure(cell), results) ?? "failed", MAX_REASON_LENGTH),
      },
    ]),
  );
}

export function gridSection(arms: readonly Arm[], sources: GridSources): Html {
  const { results, trials, content } = sources;
  const rows = cellRows(arms, results.run.stepIds, trials);
  const cells = rows.flat();
  const { markup, kept, leftOut } = viewerData(cells, sources);
  const caption =
    trials.length > 1
      ? `Passes in ${plural(trials.length, "trial")}: ✓ all, ◐ some, ✗ none, ⊘ all overflowed`
      : "Outcome of each step";
  const grid = table(
    caption,
    [...rows.entries()],
    [
      { header: "Step", cell: ([, [first]]) => first?.stepName },
      ...arms.map(({ variant, index }) => ({
        header: wrappable(variant.name),
        cell: ([row, ofRow]: [number, Cell[]]) => cellButton(ofRow[index] as Cell, row * arms.length + index),
      })),
    ],
  );
  return section("grid", "What passed and what failed", [
    paragraph(
      content
        ? "Open a cell for what was sent, the reply, the diff and the check's output."
        : "This page was written with --no-content, so it holds no prompts, replies or code. Only this page is safe to share, not the files beside it. Open a cell for its token counts.",
    ),
    leftOut > 0 &&
      caveat(
        `To keep this file small, details are kept for ${formatCount(kept)} of ${formatCount(kept + leftOut)} outcomes: ` +
          "the first trials and the failures come first. The grid counts every trial, and the run's journal holds them all.",
      ),
    html`<div class="grid">${grid}</div>`,
    content && failureTable(cells, results),
    rereadTable(cells, results),
    DIALOG,
    markup,
  ]);
}
