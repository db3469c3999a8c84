import { contributionsOf } from "../../../accounting/results/ablation.ts";
import { atPrices, choiceOf, UNTESTED } from "../../../accounting/results/recommendation.ts";
import type { Recommended, Results, Saving, Variant } from "../../../accounting/results/types.ts";
import { hasLoops, toolCallsOf } from "../../../accounting/results/variant.ts";
import { formatCount, formatMean, formatPercent, formatUsd } from "../../../core/format.ts";
import { plural } from "../../../core/text.ts";
import { describeVariant, priceMark, termsOf } from "../../terms.ts";
import { type Arm, armName } from "../arms.ts";
import {
  type Column,
  caveat,
  command,
  facts,
  folded,
  list,
  paragraph,
  table,
  wrappable,
} from "../elements.ts";
import { type Content, type Html, html } from "../markup.ts";

/** A saving never stands without the warning that it was not earned at equal correctness. */
export const savingCell = (saving: Saving | undefined, percent: number | undefined): Content =>
  saving &&
  percent !== undefined && [formatPercent(percent), saving.mark && html` <small>${saving.mark}</small>`];

export function costCell(variant: Variant, price: number): Content {
  const mark = priceMark(variant, price);
  return [formatUsd(variant.costs[price]?.withCacheUsd ?? 0), mark && html` <small>${mark}</small>`];
}

export const passOrFail = (passed: boolean): Html =>
  passed ? html`<span class="pass">✓ pass</span>` : html`<span class="fail">✗ fail</span>`;

function adviceCard(advice: Recommended, results: Results): Content {
  const variant = results.variants.find(({ name }) => name === advice.variant);
  const choice = choiceOf(advice, results);
  return html`<div class="card"><p class="label">${atPrices([advice.model], results)}</p>
<p class="headline">${wrappable(choice.charAt(0).toUpperCase() + choice.slice(1))}</p>
${variant && html`<p class="muted">${describeVariant(variant)}</p>`}${paragraph(wrappable(advice.why))}${advice.flags && command(advice.flags)}</div>`;
}

/** Cost and steps come first, where a phone shows them. */
function summaryTable(arms: readonly Arm[], results: Results): Html {
  const { run, prices, variants } = results;
  const showsWork = hasLoops(variants);
  const caption = `${run.trials > 1 ? `Means of ${plural(run.trials, "trial")}` : "One trial"}, with dollars projected from counted tokens and a simulated cache`;
  const atEachPrice = prices.flatMap(({ name }, price): (Column<Arm> | false)[] => [
    { header: `Cost at ${name} prices`, cell: ({ variant }) => costCell(variant, price) },
    arms.length > 1 && {
      header: `Saving at ${name}`,
      cell: ({ saving, index }) =>
        index === 0 ? "baseline" : (savingCell(saving, saving?.byPrice[price]?.costWithCachePct) ?? "n/a"),
    },
  ]);
  return table(caption, arms, [
    { header: "Strategy", cell: armName },
    ...atEachPrice.slice(0, 1),
    {
      header: "Steps passed",
      cell: ({ variant, overflowed, saving }) => [
        `${formatMean(variant.stepsPassed)}/${variant.stepsTotal}`,
        overflowed
          ? html` <small>overflow</small>`
          : saving?.didWorse && html` <small>${saving.mark}</small>`,
      ],
    },
    ...atEachPrice.slice(1),
    arms.some(({ variant }) => variant.smokePassed !== null) && {
      header: "Smoke test",
      cell: ({ variant }) => passOrFail(variant.smokePassed === true),
    },
    { header: "First request, tokens", cell: ({ variant }) => formatCount(variant.firstRequestTokens) },
    { header: "Total tokens", cell: ({ variant }) => formatCount(variant.totalTokens) },
    arms.length > 1 && {
      header: "Token saving",
      cell: ({ saving, index }) =>
        index === 0 ? "baseline" : (savingCell(saving, saving?.totalPct) ?? "n/a"),
    },
    showsWork && { header: "Requests", cell: ({ variant }) => formatMean(variant.calls) },
    showsWork && { header: "Tool calls", cell: ({ variant }) => formatMean(toolCallsOf(variant)) },
    showsWork && { header: "Re-reads", cell: ({ variant }) => formatMean(variant.rereads) },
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
  const { run, conclusion, recommendation, variants, notes, warnings } = results;
  const caveats = sweepAdvice
    ? run.measuresModel
      ? []
      : [UNTESTED]
    : [...new Set(recommendation.flatMap((each) => each.caveats))];
  const advice =
    arms.length > 0
      ? html`<div class="cards">${recommendation.map((each) => adviceCard(each, results))}</div>`
      : html`<p class="lead">${wrappable(conclusion)}</p>`;
  const glossary = [
    ...variants.map((variant) => [variant.name, describeVariant(variant)] as const),
    ...termsOf(results, true).filter(([term]) => !term.startsWith("cache-")),
  ];
  const asides = notes.filter((note) => !warnings.includes(note));
  return html`<section id="answer" aria-label="The answer">
${sweepAdvice || advice}
${caveats.length > 0 && caveat(wrappable(caveats.join(" ")))}
${arms.length > 0 && [summaryTable(arms, results), run.ablation && ablationTable(results)]}
${list(warnings.map(wrappable))}
${arms.length > 0 && facts(glossary.filter(([term]) => term !== "*"))}
${folded("More notes", list(asides.map(wrappable)))}
</section>\n`;
}
