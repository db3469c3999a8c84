import type { Recommendation, Screened, Sweep } from "../../../accounting/results/sweep.ts";
import type { Results } from "../../../accounting/results/types.ts";
import { formatCount, formatUsd } from "../../../core/format.ts";
import { splitAdvice } from "../../shared-text.ts";
import { command, paragraph, section, table, wrappable } from "../elements.ts";
import { type Html, html } from "../markup.ts";

function adviceCard(recommendation: Recommendation): Html {
  const { sentence, flag } = splitAdvice(recommendation);
  return html`<div class="card"><p class="label">Recommendation</p>
<p>${wrappable(sentence)}</p>${command(flag)}</div>`;
}

export const sweepAdvice = ({ recommendations, calls }: Omit<Sweep, "results">): Html =>
  html`<div class="cards">${recommendations.map(adviceCard)}</div>${paragraph(calls.summary)}`;

export function screenSection(screened: readonly Screened[], { run, prices }: Results): Html {
  const rows = screened.toSorted((a, b) => Number(b.kept) - Number(a.kept));
  return section("screen", "The offline screen", [
    paragraph(
      "Every strategy of the sweep first ran offline, which measures no model. Only those kept are in the figures above.",
    ),
    table("One offline trial, with cost projected with cache", rows, [
      { header: "Strategy", cell: ({ name }) => wrappable(name) },
      {
        header: "Outcome",
        prose: true,
        cell: ({ kept, reason }) => html`${kept ? html`<b>kept</b>` : "dropped"}: ${wrappable(reason)}`,
      },
      { header: "Steps passed", cell: ({ stepsPassed }) => `${stepsPassed}/${run.stepIds.length}` },
      { header: "Total tokens", cell: ({ totalTokens }) => formatCount(totalTokens) },
      ...prices.map(({ name }, price) => ({
        header: name,
        cell: ({ costsUsd }: Screened) => formatUsd(costsUsd[price] ?? 0),
      })),
    ]),
  ]);
}
