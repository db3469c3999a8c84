import { contributionsOf } from "../../../accounting/results/ablation.ts";
import { OFFLINE_NOTE } from "../../../accounting/results/notes.ts";
import { atPrices, choiceOf } from "../../../accounting/results/recommendation.ts";
import type { Recommended, Results, Saving } from "../../../accounting/results/types.ts";
import { hasLoops, toolCallsOf } from "../../../accounting/results/variant.ts";
import { formatCount, formatMean, formatPercent } from "../../../core/format.ts";
import { plural } from "../../../core/text.ts";
import { describeVariant, termsOf, usdFormatOf } from "../../terms.ts";
import { type Arm, armName } from "../arms.ts";
import { caveat, command, facts, list, paragraph, table, wrappable } from "../elements.ts";
import { type Content, type Html, html } from "../markup.ts";

/** A saving never stands without the warning that it was not earned at equal correctness. */
export const savingCell = (saving: Saving | undefined, percent: number | undefined): Content =>
  saving &&
  percent !== undefined && [formatPercent(percent), saving.mark && html` <small>${saving.mark}</small>`];

export const passOrFail = (passed: boolean): Html =>
  passed ? html`<span class="pass">✓ pass</span>` : html`<span class="fail">✗ fail</span>`;

function adviceCard(advice: Recommended, results: Results): Content {
  const variant = results.variants.find(({ name }) => name === advice.variant);
  if (!variant) return undefined;
  const choice = choiceOf(advice, results);
  return html`<div class="card"><p class="label">${atPrices([advice.model], results)}</p>
<p class="headline">${wrappable(choice.charAt(0).toUpperCase() + choice.slice(1))}</p>
<p class="muted">${describeVariant(variant)}</p>${paragraph(wrappable(advice.reason))}${advice.flags && command(advice.flags)}</div>`;
}

/** Cost and steps come first, where a phone shows them. */
function summaryTable(arms: readonly Arm[], results: Results): Html {
  const { run, prices, variants } = results;
  const [showsWork, usd] = [hasLoops(variants), usdFormatOf(results)];
  const caption = `${run.trials > 1 ? `Means of ${plural(run.trials, "trial")}` : "One trial"}, with cost projected at ${prices[0]?.name}`;
  return table(caption, arms, [
    { header: "Strategy", cell: armName },
    { header: "Cost with cache", cell: ({ variant }) => usd(variant.costs[0]?.withCacheUsd ?? 0) },
    {
      header: "Steps passed",
      cell: ({ variant, overflowed, saving }) => [
        `${formatMean(variant.stepsPassed)}/${variant.stepsTotal}`,
        overflowed
          ? html` <small>overflow</small>`
          : saving?.didWorse && html` <small>${saving.mark}</small>`,
      ],
    },
    arms.some(({ variant }) => variant.smokePassed !== null) && {
      header: "Smoke test",
      cell: ({ variant }) => passOrFail(variant.smokePassed === true),
    },
    { header: "Total tokens", cell: ({ variant }) => formatCount(variant.totalTokens) },
    arms.length > 1 && {
      header: "Token saving",
      cell: ({ saving, index }) =>
        index === 0 ? "baseline" : (savingCell(saving, saving?.totalPct) ?? "n/a"),
    },
    showsWork && { header: "Requests", cell: ({ variant }) => formatMean(variant.calls) },
    showsWork && { header: "Tool calls", cell: ({ variant }) => formatMean(toolCallsOf(variant)) },
    showsWork && { header: "Re-reads", cell: ({ variant }) => formatMean(variant.rereads) },
    { header: "Input tokens", cell: ({ variant }) => formatCount(variant.inputTokens) },
    {
      header: "Output tokens",
      cell: ({ variant }) => formatCount(variant.outputTokens) + (variant.outputCountedLocally ? "*" : ""),
    },
    { header: "Cost, no cache", cell: ({ variant }) => usd(variant.costs[0]?.noCacheUsd ?? 0) },
  ]);
}

function ablationTable(results: Results): Html {
  const caption = `What each technique contributes, against ${results.variants[0]?.name}`;
  return table(caption, contributionsOf(results), [
    { header: "Technique", cell: ({ technique }) => technique },
    { header: "Saving with cache", cell: ({ saving }) => savingCell(saving, saving.costWithCachePct) },
    { header: "Change in steps passed", cell: ({ stepsChange }) => stepsChange },
    { header: "Token saving", cell: ({ saving }) => savingCell(saving, saving.totalPct) },
    { header: "Saving, no cache", cell: ({ saving }) => savingCell(saving, saving.costNoCachePct) },
  ]);
}

/** `sweepAdvice` asks for more evidence than a run's own, and takes its place. */
export function answerSection(results: Results, arms: readonly Arm[], sweepAdvice: Content): Html {
  const { run, conclusion, recommendation, variants, notes } = results;
  const advice = html`<p class="lead">${wrappable(conclusion)}</p>
<div class="cards">${recommendation.map((each) => adviceCard(each, results))}</div>`;
  const glossary = [
    ...variants.map((variant) => [variant.name, describeVariant(variant)] as const),
    ...termsOf(results),
  ];
  return html`<section id="answer" aria-label="The answer">
${sweepAdvice || advice}
${!run.measuresModel && caveat(OFFLINE_NOTE)}
${arms.length > 0 && [summaryTable(arms, results), run.ablation && ablationTable(results), facts(glossary)]}
${list(notes.filter((note) => note !== OFFLINE_NOTE).map(wrappable))}
</section>\n`;
}
