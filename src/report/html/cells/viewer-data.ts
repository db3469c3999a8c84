import { armTrialOf } from "../../../accounting/results/arm-trial.ts";
import type { Results } from "../../../accounting/results/types.ts";
import type { Tokenizer } from "../../../conversation/tokenizer.ts";
import type { Header } from "../../../journal/events.ts";
import type { Attempt } from "../../../journal/record.ts";
import { embeddedJson, type Html, html, shown } from "../markup.ts";
import { type Cell, visitsByInterest } from "./cells.ts";
import { type ArmInTrial, type Detail, detailOf } from "./detail.ts";
import { prefixFinder } from "./prefix.ts";
import { createTextStore } from "./text-store.ts";

export interface GridSources {
  readonly results: Results;
  readonly header: Header;
  readonly trials: readonly Attempt[];
  readonly tokenizer: Tokenizer;
  readonly content: boolean;
}

/** Leaves room under 10 MB for the charts, tables and grid of the largest sweep. */
const MAX_DETAIL_BYTES = 6_000_000;
const MAX_DETAIL_BYTES_WITHOUT_CONTENT = 1_000_000;
/** One huge prompt should not keep the others out, but a full page should not try them all. */
const MAX_MISFITS = 100;
const KEY_BYTES = 10;

/** What viewer.js opens the cells from, and how many cells of single trials had no room for their details. */
export function viewerData(
  cells: readonly Cell[],
  { results, header, trials, tokenizer, content }: GridSources,
): { markup: Html; kept: number; leftOut: number } {
  const store = createTextStore();
  const findPrefixEnd = prefixFinder(tokenizer);
  const sources = { results, findPrefixEnd, store: content ? store.add : undefined };
  const accounting = { header, prices: header.prices.slice(0, 1), tokenizer };
  const accounted = new Map<string, ArmInTrial>();
  const armInTrial = (arm: number, trial: number): ArmInTrial => {
    const [attempt, armKey] = [trials[trial] as Attempt, header.strategies[arm]?.name ?? ""];
    const key = `${arm} ${trial}`;
    const found = accounted.get(key) ?? {
      attempt,
      armKey,
      armTrial: armTrialOf(attempt, armKey, accounting),
    };
    accounted.set(key, found);
    return found;
  };

  const entries = cells.map((cell) => ({ cell, details: {} as Record<number, Detail> }));
  const visits = visitsByInterest(cells);
  let roomBytes = content ? MAX_DETAIL_BYTES : MAX_DETAIL_BYTES_WITHOUT_CONTENT;
  let kept = 0;
  for (const [tried, visit] of visits.entries()) {
    if (tried - kept >= MAX_MISFITS) break;
    const { cell, details } = entries[visit.cell] as (typeof entries)[number];
    const detail = detailOf(cell, visit.trial, armInTrial(cell.arm.index, visit.trial), sources);
    const detailBytes = Buffer.byteLength(embeddedJson(detail).markup) + KEY_BYTES;
    const textBytes = store.keepWithin(roomBytes - detailBytes);
    if (textBytes === undefined) continue;
    details[visit.trial] = detail;
    roomBytes -= detailBytes + textBytes;
    kept++;
  }

  const data = {
    content,
    trials: trials.map(({ trial }) => trial),
    texts: store.texts,
    cells: entries.map(({ cell: { arm, stepName, outcomes }, details }) => ({
      title: shown(`${stepName} · ${arm.variant.name}`),
      outcomes: outcomes.map((outcome) => outcome[0]).join(""),
      details,
    })),
  };
  const markup = html`<div id="pieces" hidden>${store.pieces}</div>
<script id="cells" type="application/json">${embeddedJson(data)}</script>\n`;
  return { markup, kept, leftOut: visits.length - kept };
}
