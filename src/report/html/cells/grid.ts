import { formatCount } from "../../../core/format.ts";
import { plural } from "../../../core/text.ts";
import { type Blocks, inBands, markup, text } from "../../document/document.ts";
import type { Arm } from "../arms.ts";
import { table, wrappable } from "../elements.ts";
import { type Html, html } from "../markup.ts";
import { type Cell, cellRows } from "./cells.ts";
import { type GridSources, viewerData } from "./viewer-data.ts";

const ARMS_IN_A_GRID = 7;

const DIALOG = html`<dialog aria-labelledby="cell-title">
<header><h3 id="cell-title"></h3><select aria-label="Trial"></select><form method="dialog"><button>Close</button></form></header>
<div id="cell-body" tabindex="0" autofocus></div>
</dialog>
<noscript><p>Opening a cell needs JavaScript.</p></noscript>\n`;

const passesOf = ({ outcomes }: Cell): number => outcomes.filter((outcome) => outcome === "pass").length;

const hasOwnReread = ({ arm, stepIndex, stepName }: Cell): boolean =>
  stepIndex !== undefined &&
  arm.variant.steps.some(
    ({ id, rereadFiles }) => id === stepName && rereadFiles.some(({ alsoInBaseline }) => !alsoInBaseline),
  );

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
  const label = trials === 1 ? kind : `${passes}/${trials}`;
  const hasReread = hasOwnReread(cell);
  const spoken = trials === 1 ? kind : `${label} passed${overflows > 0 ? `, ${overflows} overflowed` : ""}`;
  return html`<button type="button" class="cell ${kind}" data-cell="${index}" aria-haspopup="dialog" aria-label="${stepName}, ${arm.variant.name}: ${spoken}${hasReread && ", with a re-read"}">${symbol} ${label}${hasReread && html`<small>↻ re-read</small>`}</button>`;
}

/** The step viewer: a button for each step of each arm, and the dialog that it opens. */
export function gridBlocks(arms: readonly Arm[], sources: GridSources): Blocks {
  const { results, trials, content } = sources;
  const rows = cellRows(arms, results.run.stepIds, trials);
  const { markup: data, kept, leftOut } = viewerData(rows.flat(), sources);
  const caption =
    trials.length > 1
      ? `Passes in ${plural(trials.length, "trial")}: ✓ all, ◐ some, ✗ none, ⊘ all overflowed`
      : "Outcome of each step";
  const grids = inBands(arms, ARMS_IN_A_GRID).map((band) =>
    table(
      caption,
      [...rows.entries()],
      [
        { header: "Step", cell: ([, [first]]) => first?.stepName },
        ...band.map(({ variant, index }) => ({
          header: wrappable(variant.name),
          cell: ([row, ofRow]: [number, Cell[]]) =>
            cellButton(ofRow[index] as Cell, row * arms.length + index),
        })),
      ],
    ),
  );
  return [
    text(
      content
        ? "Open a cell for what was sent, the reply, the diff and the check's output."
        : "This page was written with --no-content, so it holds no prompts, replies or code. Only this page is safe to share, not the files beside it. Open a cell for its token counts.",
    ),
    leftOut > 0 &&
      text(
        `To keep this file small, details are kept for ${formatCount(kept)} of ${formatCount(kept + leftOut)} outcomes: ` +
          "the first trials and the failures come first. The grid counts every trial, and the run's journal holds them all.",
        { tone: "caveat" },
      ),
    markup(() => html`<div class="grid">${grids}</div>${DIALOG}${data}`),
  ];
}
