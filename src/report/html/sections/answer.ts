import { contributionsOf } from "../../../accounting/results/ablation.ts";
import { OFFLINE_NOTE } from "../../../accounting/results/notes.ts";
import type { Cheapest, Results, Saving } from "../../../accounting/results/types.ts";
import { hasLoops, toolCallsOf } from "../../../accounting/results/variant.ts";
import { formatCount, formatMean, formatPercent, formatUsd } from "../../../core/format.ts";
import { plural } from "../../../core/text.ts";
import { type Arm, armName } from "../arms.ts";
import { card, caveat, list, table, wrappable } from "../elements.ts";
import { type Content, type Html, html } from "../markup.ts";

/** A saving never stands without the warning that it was not earned at equal correctness. */
export const savingCell = (saving: Saving | undefined, percent: number | undefined): Content =>
  saving &&
  percent !== undefined && [formatPercent(percent), !saving.parity && html` <small>not at parity</small>`];

export const passOrFail = (passed: boolean): Html =>
  passed ? html`<span class="pass">✓ pass</span>` : html`<span class="fail">✗ fail</span>`;

function winnerCard(cheapest: Cheapest, price: number, arms: readonly Arm[], { run }: Results): Content {
  const winner = arms.find(({ variant }) => variant.name === cheapest.variant);
  if (!winner) return undefined;
  const { variant, saving, overflowed } = winner;
  const passed = `${formatMean(variant.stepsPassed)} of ${variant.stepsTotal} steps passed`;
  const percent = formatPercent(saving?.byPrice[price]?.costWithCachePct ?? 0);
  const isPartial = saving && saving.stepsCompared < variant.stepsTotal;
  const scope = isPartial ? `, over the first ${formatMean(saving.stepsCompared)} steps` : "";
  const certainty = run.measuresModel ? saving && `verdict: ${saving.verdict}` : "no model measured";
  return card(`Cheapest on ${cheapest.model}`, armName(winner), [
    saving
      ? html`<b>${percent} less</b> than ${wrappable(saving.baseline)}${scope}`
      : `The baseline${arms.some((arm) => arm.overflowed) ? ", over the steps before an overflow" : ""}`,
    !overflowed && `${formatUsd(variant.costs[price]?.withCacheUsd ?? 0)} a trial, projected with cache`,
    saving?.parity === false
      ? html`<span class="fail">✗ Not at parity: ${wrappable(saving.parityNote ?? "")}</span>`
      : [passed, certainty && `; ${certainty}`],
    cheapest.overAllSteps && [
      "Cheapest over all steps, with no overflow: ",
      wrappable(cheapest.overAllSteps),
    ],
    cheapest.atParity !== variant.name &&
      cheapest.atParity !== saving?.baseline && ["Cheapest at parity: ", wrappable(cheapest.atParity)],
  ]);
}

function summaryTable(arms: readonly Arm[], { run, prices, variants }: Results): Html {
  const showsWork = hasLoops(variants);
  const caption = `${run.trials > 1 ? `Means of ${plural(run.trials, "trial")}` : "One trial"}, with cost projected at ${prices[0]?.name}`;
  return table(caption, arms, [
    { header: "Strategy", cell: armName },
    { header: "Total tokens", cell: ({ variant }) => formatCount(variant.totalTokens) },
    arms.length > 1 && {
      header: "Token saving",
      cell: ({ saving, index }) =>
        index === 0 ? "baseline" : (savingCell(saving, saving?.totalPct) ?? "n/a"),
    },
    {
      header: "Steps passed",
      cell: ({ variant, overflowed }) => [
        `${formatMean(variant.stepsPassed)}/${variant.stepsTotal}`,
        overflowed && html` <small>overflow</small>`,
      ],
    },
    arms.some(({ variant }) => variant.smokePassed !== null) && {
      header: "Smoke test",
      cell: ({ variant }) => passOrFail(variant.smokePassed === true),
    },
    showsWork && { header: "Requests", cell: ({ variant }) => formatMean(variant.calls) },
    showsWork && { header: "Tool calls", cell: ({ variant }) => formatMean(toolCallsOf(variant)) },
    showsWork && { header: "Re-reads", cell: ({ variant }) => formatMean(variant.rereads) },
    { header: "Input tokens", cell: ({ variant }) => formatCount(variant.inputTokens) },
    {
      header: "Output tokens",
      cell: ({ variant }) => formatCount(variant.outputTokens) + (variant.outputCountedLocally ? "*" : ""),
    },
    { header: "Cost, no cache", cell: ({ variant }) => formatUsd(variant.costs[0]?.noCacheUsd ?? 0) },
    { header: "Cost with cache", cell: ({ variant }) => formatUsd(variant.costs[0]?.withCacheUsd ?? 0) },
  ]);
}

function ablationTable(results: Results): Html {
  const caption = `What each technique contributes, against ${results.variants[0]?.name}`;
  return table(caption, contributionsOf(results), [
    {
      header: "Technique",
      cell: ({ technique }) => technique,
    },
    { header: "Token saving", cell: ({ saving }) => savingCell(saving, saving.totalPct) },
    { header: "Saving, no cache", cell: ({ saving }) => savingCell(saving, saving.costNoCachePct) },
    { header: "Saving with cache", cell: ({ saving }) => savingCell(saving, saving.costWithCachePct) },
    {
      header: "Change in steps passed",
      cell: ({ stepsChange }) => stepsChange,
    },
  ]);
}

/** `advice` is a sweep's, and stands right under the sentence. */
export function answerSection(results: Results, arms: readonly Arm[], advice: Content): Html {
  const { run, conclusion, cheapest, notes } = results;
  const cards = cheapest.map((each, price) => winnerCard(each, price, arms, results));
  return html`<section id="answer" aria-label="The answer">
<p class="lead">${wrappable(conclusion)}</p>
${!run.measuresModel && caveat(OFFLINE_NOTE)}
${advice}
${!advice && arms.some(({ saving }) => saving) && html`<div class="cards">${cards}</div>`}
${arms.length > 0 && summaryTable(arms, results)}
${arms.length > 0 && run.ablation && ablationTable(results)}
${list(notes.filter((note) => note !== OFFLINE_NOTE).map(wrappable))}
</section>\n`;
}
